import sys
from functools import partial

from tests.bench.depot import ITEM, depot, middle
from tests.bench.measuring import Row, medians, run
from tests.bench.peers import openapi_python_client

PEER = "openapi-python-client"
COUNT = 200
GROUP = middle(COUNT)
CALLS = 500

OURS = f"""
from depot_api.client import Client
client = Client(sys.argv[1], token="secret")
call = lambda: client.{GROUP}.add(**{ITEM})
"""
THEIRS = f"""
from peer import AuthenticatedClient
from peer.api.{GROUP} import {GROUP}_add
from peer.models import Item{GROUP.removeprefix("aisle")} as Item
client = AuthenticatedClient(sys.argv[1], token="secret")
call = lambda: {GROUP}_add.sync(client=client, body=Item.from_dict({ITEM}))
"""
TIMED = """
import sys, time
started = time.perf_counter()
{}
assert call().name == "Oak shelf"
first = time.perf_counter()
for _ in range(int(sys.argv[2])):
    call()
print((time.perf_counter() - first) / int(sys.argv[2]) if int(sys.argv[2]) else first - started)
"""


def rows(folder):
    project = depot(folder, COUNT)
    run(*openapi_python_client("generated/openapi.json", "peer"), cwd=project.folder)
    with project.serve() as url:

        def seconds(source, calls):
            return float(run(sys.executable, "-c", TIMED.format(source), url, calls, env=project.env).output)

        first = medians(*(partial(seconds, source, 0) for source in (OURS, THEIRS)), repeat=2)
        yield Row(f"Client, import to first call, {COUNT} operations", PEER, first, "ms", 2)
        yield Row(
            "Client calls", PEER, medians(*(partial(seconds, one, CALLS) for one in (OURS, THEIRS))), "/s", 1
        )
    lines = [
        sum(path.read_text().count("\n") for path in package.rglob("*.py"))
        for package in (project.generated, project.folder / "peer")
    ]
    yield Row(f"All generated Python, {COUNT} operations", PEER, lines, "lines", ceiling=0.25)
