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
EARLIER_REVISION = "2025-11-25"
STDIO = (("depot_api", "--token", "secret", "mcp"), ("peer.tools",))
# Our call log is on, and the peer writes none.
LOGGED = {"DEPOT_LOG": "info"}
TRACED = {"OTEL_PYTHON_TRACER_PROVIDER": "sdk_tracer_provider", "FASTMCP_TELEMETRY_MODE": "native"}
ACCEPT = "Accept: application/json, text/event-stream"


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": META}}


def tool_request(name, arguments=ITEM, token="secret", headers=()):
    headers = (
        ACCEPT,
        f"MCP-Protocol-Version: {REVISION}",
        "Mcp-Method: tools/call",
        f"Mcp-Name: {name}",
        *headers,
    )
    return request("POST", "/mcp", message("tools/call", name=name, arguments=arguments), token, headers)


def earlier_tool_request(name):
    sent = message("tools/call") | {"params": {"name": name, "arguments": ITEM}}
    return request("POST", "/mcp", sent, headers=(ACCEPT, f"MCP-Protocol-Version: {EARLIER_REVISION}"))


@contextlib.contextmanager
def session(project, words, env=LOGGED):
    """Gives a function that sends one line and returns the answer's."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-m", *words], env=project.env | env, cwd=project.folder, **pipes
    ) as process:

        def ask(sent):
            process.stdin.write(json.dumps(sent).encode() + b"\n")
            process.stdin.flush()
            return process.stdout.readline()

        yield ask
        process.kill()


def rows(folder):
    small = add_peers(depot(folder, 20))
    yield from _over_stdio(small, middle(20))
    yield from _over_http(small, f"{middle(20)}_add")
    yield _traced(small, f"{middle(20)}_add")
    for count in sizes(500, large=5000):
        project = add_peers(depot(folder, count))
        yield _start(project, count)
        yield _in_search_mode(project, count)
        yield from _memory(project, count)


def _seconds_per_call(ask, name, arguments, calls, items=1):
    sent = message("tools/call", name=name, arguments=arguments)
    answers = []
    seconds = seconds_of(lambda: answers.extend(ask(sent) for _ in range(calls)))
    assert all(answer.count(b'"Oak shelf"') == items for answer in answers), answers[0][:500]
    return seconds / calls


def _over_stdio(project, group):
    with session(project, STDIO[0]) as ours, session(project, STDIO[1]) as theirs:

        def costs(*call):
            return medians(*(partial(_seconds_per_call, ask, *call) for ask in (ours, theirs)))

        yield Row("MCP calls, stdio", "FastMCP", costs(f"{group}_add", ITEM, 500), "/s", 4)
        for count in sizes(1000, large=10_000):
            page = costs(f"{group}_list", {"cursor": str(count)}, 5, count)
            yield Row(f"MCP result of {count:,} rows, stdio", "FastMCP", page, "ms")


def _over_http(project, tool):
    with project.serve(env=LOGGED) as ours, serve_peer(project, "peer.tools") as theirs:
        for revision, sent, target in [
            (REVISION, tool_request(tool), 4),
            (EARLIER_REVISION, earlier_tool_request(tool), 2),
        ]:
            rates = (partial(seconds_per_request, url, sent, b'"Oak shelf"') for url in (ours, theirs))
            yield Row(f"MCP calls, HTTP, {revision}", "FastMCP", medians(*rates), "/s", target)


def _traced(project, tool):
    with session(project, STDIO[0], LOGGED | TRACED) as ours, session(project, STDIO[1], TRACED) as theirs:
        costs = medians(*(partial(_seconds_per_call, ask, tool, ITEM, 500) for ask in (ours, theirs)))
    return Row("MCP calls with spans, stdio", "FastMCP", costs, "/s", 4)


def _start(project, count):
    def listing(words):
        with session(project, words) as ask:
            assert len(json.loads(ask(message("tools/list")))["result"]["tools"]) == count

    commands = ((*STDIO[0], "--tools", "all"), STDIO[1])
    costs = medians(*(partial(seconds_of, listing, words) for words in commands), slow=count > 500)
    return Row(f"MCP start to tool list, {count:,} tools", "FastMCP", costs, "s", 3)


def _in_search_mode(project, count):
    """Each side's default: ours is called through `call_write`, and the peer's tool by its name."""
    tool = f"{middle(count)}_add"
    with session(project, STDIO[0]) as ours, session(project, STDIO[1]) as theirs:
        costs = medians(
            partial(_seconds_per_call, ours, "call_write", {"name": tool, "arguments": ITEM}, 1000),
            partial(_seconds_per_call, theirs, tool, ITEM, 1000),
        )
    return Row(f"MCP calls in search mode, stdio, {count:,} tools", "FastMCP", costs, "/s", 4)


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
