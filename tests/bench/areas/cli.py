import sys
from functools import partial

from tests.bench.depot import depot, middle
from tests.bench.measuring import Row, medians, run, sizes
from tests.bench.peers import add_peers


def rows(folder):
    for count in sizes(200, large=2000):
        project, group = add_peers(depot(folder, count)), middle(count)

        def seconds(package, words, expected, env, project=project):
            result = run(sys.executable, "-m", package, *words, env=project.env | env, cwd=project.folder)
            assert expected in result.output, result.output
            return result.seconds

        def costs(words, expected, ours=(), theirs=()):
            sides = {"depot_api": dict(ours), "peer": dict(theirs)}
            return medians(
                *(partial(seconds, side, words, expected, env) for side, env in sides.items()), repeat=3
            )

        adding = [
            group,
            "add",
            "--id",
            "a1",
            "--name",
            "Oak shelf",
            "--price-cents",
            "1500",
            "--tags",
            "wood",
        ]
        typed = {"COMP_WORDS": f"depot {group} u", "COMP_CWORD": "2"}
        completing = typed | {"_DEPOT_COMPLETE": "bash_complete"}, typed | {"_PEER_COMPLETE": "complete_bash"}
        yield Row(f"CLI `--help`, {count:,} commands", "Typer", costs(["--help"], group), "ms", 4)
        yield Row(f"CLI, one validated command of {count:,}", "Typer", costs(adding, "Oak shelf"), "ms", 2)
        yield Row(f"CLI completion, {count:,} commands", "Typer", costs([], "update", *completing), "ms")
