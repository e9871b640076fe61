"""`verify`, `package` and `init`. They have no peer, so each stands beside `generate`."""

import itertools
import os
import sys
from functools import partial

from tests.bench.depot import ITEM, depot
from tests.bench.measuring import Row, medians, run, sizes
from tests.support.paths import node_tool


def rows(folder):
    path = f"{node_tool('.bin')}{os.pathsep}{os.environ['PATH']}"
    numbers = itertools.count()

    def capsmith(project, *words, prints=""):
        result = run(
            sys.executable, "-m", "capsmith", *words, env=project.env | {"PATH": path}, cwd=project.folder
        )
        assert prints in result.output
        return result.seconds

    for count in sizes(50, large=500):
        project = depot(folder, count)
        examples = _add_examples(project)
        generate = partial(capsmith, project, "generate")
        generate()
        verify = partial(capsmith, project, "verify", "--writes", prints=f"typescript  {examples} passed")
        verifying, packaging, generating = medians(verify, partial(capsmith, project, "package"), generate)
        work = f"`verify`, {examples} examples on five surfaces, {count} capabilities"
        yield Row(work, "`generate`", [verifying, generating], "s")
        yield Row(f"`package`, {count} capabilities", "`generate`", [packaging, generating], "s")

    small = depot(folder, 5)
    costs = medians(
        lambda: capsmith(small, "init", f"new{next(numbers)}"), partial(capsmith, small, "generate")
    )
    yield Row("`init`", "`generate`, 5 capabilities", costs, "s")


def _add_examples(project):
    """Two for each group, and gives their number."""
    spec = project.spec_path.read_text()
    for method, given in (("POST", ITEM), ("PATCH", {"id": "a1"})):
        spec = spec.replace(
            f"http: {method}", f"examples: [{{input: {given}, output: {{id: a1}}}}]\n    http: {method}"
        )
    project.write(project.spec_path, spec)
    project.write("depot/handlers/__init__.py", "def scratch_lifespan():\n    yield\n")
    return spec.count("examples:")
