import sys
from functools import partial

from capsmith.importer import import_openapi
from tests.bench.areas.agents import STRIPE
from tests.bench.depot import ITEM, depot, middle
from tests.bench.measuring import Row, medians, run
from tests.bench.peers import openapi_python_client
from tests.bench.secured import secured
from tests.clients.scripted import Scripted, answer
from tests.support.project import Project

PEER = "openapi-python-client"
COUNT = 200
GROUP = middle(COUNT)
CALLS = 500

OURS = f"""
from depot_api.client import Client
client = Client(sys.argv[1], token="secret")
call = lambda: client.{GROUP}.add(**{ITEM})
is_right = lambda item: item.name == "Oak shelf"
"""
THEIRS = f"""
from peer import AuthenticatedClient
from peer.api.{GROUP} import {GROUP}_add
from peer.models import Item{GROUP.removeprefix("aisle")} as Item
client = AuthenticatedClient(sys.argv[1], token="secret")
call = lambda: {GROUP}_add.sync(client=client, body=Item.from_dict({ITEM}))
is_right = lambda item: item.name == "Oak shelf"
"""
ON_STRIPE = """
from stripe_api.client import Client
client = Client(sys.argv[1], token="sk:")
call = lambda: client.{}
is_right = lambda found: found.object == "{}"
"""
STRIPE_CALLS = {
    "a balance": ("balance.get()", {"object": "balance", "available": [], "pending": [], "livemode": False}),
    "a customer": (
        "customers.create(name='Ada')",
        {"object": "customer", "id": "cus_1", "created": 1, "livemode": False},
    ),
}
TIMED = """
import sys, time
started = time.perf_counter()
{}
assert is_right(call())
first = time.perf_counter()
for _ in range(int(sys.argv[2])):
    call()
print((time.perf_counter() - first) / int(sys.argv[2]) if int(sys.argv[2]) else first - started)
"""


def rows(folder):
    project = depot(folder, COUNT)
    run(*openapi_python_client("generated/openapi.json", "peer"), cwd=project.folder)
    with project.serve() as plain, secured(plain, folder) as (secure, trust):

        def both(url, calls):
            return [partial(_seconds, one, url, calls, project.env | trust) for one in (OURS, THEIRS)]

        for scheme, url in (("https", secure), ("plain http", plain)):
            first = medians(*both(url, 0), repeat=2)
            yield Row(f"Client, import to first call, {COUNT} operations, {scheme}", PEER, first, "ms", 2)
        yield Row("Client calls", PEER, medians(*both(plain, CALLS)), "/s", 1)
        if STRIPE.exists():
            yield from _stripe(folder / "stripe", both(secure, 0)[0])
    lines = [
        sum(path.read_text().count("\n") for path in package.rglob("*.py"))
        for package in (project.generated, project.folder / "peer")
    ]
    yield Row(f"All generated Python, {COUNT} operations", PEER, lines, "lines", ceiling=0.25)


def _seconds(source, url, calls, env):
    return float(run(sys.executable, "-c", TIMED.format(source), url, calls, env=env).output)


def _stripe(folder, small):
    """A balance has few types. A customer leads to most that the API has."""
    project = Project(folder, import_openapi(STRIPE, "stripe").text)
    for what, (method, body) in STRIPE_CALLS.items():
        with Scripted(answer(body)) as stand_in, secured(stand_in.url, folder) as (url, trust):
            large = partial(_seconds, ON_STRIPE.format(method, body["object"]), url, 0, project.env | trust)
            work = f"Client, import to first call, Stripe's API, {what}, https"
            yield Row(work, f"Ours of {COUNT} operations", medians(large, small), "ms", ceiling=2)
