import contextlib
import itertools
import json
import subprocess
import sys
from functools import partial

from tests.bench.depot import ITEM, PER_GROUP, depot, middle
from tests.bench.load import request, seconds_per_request
from tests.bench.measuring import Row, medians, resident, seconds_of, sizes
from tests.bench.peers import add_peers, serve_peer

REVISION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
    "io.modelcontextprotocol/clientCapabilities": {},
}
STDIO = (("depot_api", "--token", "secret", "mcp", "--tools", "all"), ("peer.tools",))
CALLS = 500


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": META}}


def tool_request(name, arguments=ITEM, token="secret", headers=()):
    headers = (
        "Accept: application/json, text/event-stream",
        f"MCP-Protocol-Version: {REVISION}",
        "Mcp-Method: tools/call",
        f"Mcp-Name: {name}",
        *headers,
    )
    return request("POST", "/mcp", message("tools/call", name=name, arguments=arguments), token, headers)


@contextlib.contextmanager
def session(project, words):
    """Gives a function that sends one line and returns the answer's."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-m", *words], env=project.env, cwd=project.folder, **pipes
    ) as process:

        def ask(sent):
            process.stdin.write(json.dumps(sent).encode() + b"\n")
            process.stdin.flush()
            return process.stdout.readline()

        yield ask
        process.kill()


def rows(folder):
    yield from _calls(add_peers(depot(folder, 20)), f"{middle(20)}_add")
    for count in sizes(500, large=5000):
        project = add_peers(depot(folder, count))

        def listing(words, project=project, count=count):
            with session(project, words) as ask:
                assert len(json.loads(ask(message("tools/list")))["result"]["tools"]) == count

        costs = medians(*(partial(seconds_of, listing, words) for words in STDIO), slow=count > 500)
        yield Row(f"MCP start to tool list, {count:,} tools", "FastMCP", costs, "s", 3)
        yield from _memory(project, count)


def _calls(project, tool):
    sent = message("tools/call", name=tool, arguments=ITEM)

    def calling(ask):
        assert all(b'"structuredContent"' in ask(sent) for _ in range(CALLS))

    with session(project, STDIO[0]) as ours, session(project, STDIO[1]) as theirs:
        costs = medians(*(partial(seconds_of, calling, ask) for ask in (ours, theirs)))
    yield Row("MCP calls, stdio", "FastMCP", [cost / CALLS for cost in costs], "/s", 2)
    with project.serve() as ours, serve_peer(project, "peer.tools") as theirs:
        rates = (
            partial(seconds_per_request, url, tool_request(tool), b'"structuredContent"')
            for url in (ours, theirs)
        )
        yield Row("MCP calls, HTTP", "FastMCP", medians(*rates), "/s", 2)


def _memory(project, count):
    with project.serve() as ours, serve_peer(project, "peer.both") as theirs:

        def row(when, messages):
            for url, sent in itertools.product((ours, theirs), messages):
                seconds_per_request(url, sent, b"Oak shelf", connections=1, seconds=0)
            costs = [resident(url.process.pid) for url in (ours, theirs)]
            work = f"Server memory, {count:,} capabilities, {when}"
            return Row(work, "FastAPI with FastMCP", costs, "MB", ceiling=0.5)

        groups = [f"aisle{number}" for number in range(count // PER_GROUP)]
        yield row("one group used over HTTP", _uses(groups[0]))
        yield row("all used over HTTP", [sent for group in groups for sent in _uses(group)])
        yield row("all used over MCP too", [tool_request(f"{group}_add") for group in groups])


def _uses(group):
    items = f"/{group}/items"
    return [
        request("POST", items, ITEM),
        request("GET", items),
        request("GET", f"{items}/a1"),
        request("PATCH", f"{items}/a1", {"name": "x"}),
    ]
