import sys
from functools import partial

from tests.bench.depot import depot, middle
from tests.bench.measuring import Row, medians, run, sizes
from tests.bench.peers import add_peers
from tests.bench.secured import secured

ADD = ("add", "--id", "a1", "--name", "Oak shelf", "--price-cents", "1500", "--tags", "wood")


def rows(folder):
    for count in sizes(200, large=2000):
        yield from _starting(add_peers(depot(folder, count)), count)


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
