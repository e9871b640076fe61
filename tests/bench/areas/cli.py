import sys
from functools import partial

from tests.bench.depot import depot, middle
from tests.bench.measuring import Row, medians, run, seconds_of, sizes
from tests.bench.peers import add_peers
from tests.bench.secured import secured
from tests.cli.screen import shown
from tests.support.project import Project

ADD = ("add", "--id", "a1", "--name", "Oak shelf", "--price-cents", "1500", "--tags", "wood")
ROWS = 3000
SPEC = """
capsmith: 1
service: {name: shelf, version: '1', summary: Show much., handlers: shelf.handlers}
types:
  Item: {fields: {id: integer, name: string, tags: list<string>}}
capabilities:
  items.list: {summary: List., access: public, input: {count: integer}, output: page<Item>}
  items.watch: {summary: Watch., access: public, input: {count: integer}, output: stream<Item>}
"""
HANDLERS = """
def item(n): return {"id": n, "name": "Oak shelf, oiled and sanded. " * (1 + n % 3), "tags": ["wood", "sale"]}

async def items_list(ctx, request):
    start = int(request.cursor or 0)
    end = start + request.limit
    items = [item(n) for n in range(start, end)]
    return {"items": items, "next_cursor": str(end) if end < request.count else None}

async def items_watch(ctx, request):
    for n in range(request.count):
        yield item(n)
"""


def rows(folder):
    for count in sizes(200, large=2000):
        yield from _starting(add_peers(depot(folder, count)), count)
    yield from _large_answers(Project(folder / "shelf", SPEC, {"items": HANDLERS}, {"SHELF_LOG": "warning"}))


def _seconds(project, package, words, expected, env):
    result = run(sys.executable, "-m", package, *words, env=project.env | env, cwd=project.folder)
    assert expected in result.output, result.output[-2000:]
    return result.seconds


def _starting(project, count):
    def costs(words, expected, ours=(), theirs=()):
        sides = {"depot_api": dict(ours), "peer": dict(theirs)}
        return medians(
            *(partial(_seconds, project, side, words, expected, env) for side, env in sides.items()), repeat=3
        )

    group = middle(count)
    typed = {"COMP_WORDS": f"depot {group} u", "COMP_CWORD": "2"}
    completing = typed | {"_DEPOT_COMPLETE": "bash_complete"}, typed | {"_PEER_COMPLETE": "complete_bash"}
    command = f"CLI, one validated command of {count:,}"
    yield Row(f"CLI `--help`, {count:,} commands", "Typer", costs(["--help"], group), "ms", 4)
    yield Row(command, "Typer", costs([group, *ADD], "Oak shelf"), "ms", 2)
    with project.serve() as plain, secured(plain, project.folder) as (secure, trust):
        for scheme, url in (("https", secure), ("plain http", plain)):
            both = costs(["--url", url, "--token", "secret", group, *ADD], "Oak shelf", trust, trust)
            yield Row(f"{command}, with `--url`, {scheme}", "Typer, httpx2", both, "ms", 2)
    yield Row(f"CLI completion, {count:,} commands", "Typer", costs([], "update", *completing), "ms")


def _large_answers(project):
    def on_screen(words, count):
        assert shown(project, *words, "--count", count, columns=120).text.count("sale") == count

    def in_pipe(words, count):
        assert project.run(*words, "--count", str(count)).stdout.count("sale") == count

    with project.serve() as url:
        for what, show, words in [
            ("every page as a table", on_screen, ("list", "--all")),
            ("every page as JSON on a terminal", on_screen, ("list", "--all", "--json")),
            ("every page into a pipe", in_pipe, ("list", "--all")),
            ("a stream on a terminal", on_screen, ("watch",)),
            ("a stream into a pipe", in_pipe, ("watch",)),
        ]:
            line = ("--url", url, "items", *words)
            costs = medians(*(partial(seconds_of, show, line, count) for count in (10 * ROWS, ROWS)))
            yield Row(f"CLI, {what}, {10 * ROWS:,} items", f"Ours of {ROWS:,}", costs, "ms", ceiling=10)
