from functools import partial

from tests.bench.depot import ITEM, depot, middle
from tests.bench.load import request, seconds_per_request
from tests.bench.measuring import Row, medians, sizes
from tests.bench.peers import add_peers, serve_peer

TARGETS = {10: 2.5, 500: 3.5}
LINE_BYTES = 97


def rows(folder):
    for count in sizes(10, 500, large=5000):
        for kind in ("async", "plain"):
            project = add_peers(depot(folder, count, kind), kind)
            with project.serve() as ours, serve_peer(project, "peer.api") as theirs:
                yield from _calls((ours, theirs), count, kind)


def _calls(servers, count, kind):
    def costs(*message, **options):
        sent = request(*message)
        return medians(*(partial(seconds_per_request, url, sent, b"Oak shelf", **options) for url in servers))

    items, where = f"/{middle(count)}/items", f"{count:,} routes, {kind}"
    yield Row(f"HTTP POST, {where}", "FastAPI", costs("POST", items, ITEM), "/s", TARGETS.get(count))
    yield Row(
        f"HTTP GET, {where}", "FastAPI", costs("GET", f"{items}/a1?verbose=true"), "/s", TARGETS.get(count)
    )
    if (count, kind) != (10, "async"):
        return
    for megabytes in sizes(5, large=50):
        body = ITEM | {"lines": ITEM["lines"] * (megabytes * 10**6 // LINE_BYTES)}
        yield Row(
            f"A {megabytes} MB body, echoed", "FastAPI", costs("POST", items, body, connections=1), "ms"
        )
    for length in sizes(1000, large=10_000):
        yield Row(
            f"A page of {length:,} rows",
            "FastAPI",
            costs("GET", f"{items}?cursor={length}", connections=1),
            "ms",
        )
