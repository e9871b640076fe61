"""Whatever the loader accepts generates code that imports and runs."""

import contextlib
import json
import pkgutil
import subprocess
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from capsmith.emit.surfaces.editor_schema import editor_schema
from capsmith.runtime.cli import run
from tests.support.in_process import TOKEN, Script, call
from tests.support.paths import BIN, ROOT, node_tool
from tests.support.project import Project
from tests.support.random_specs import Author, text_of
from tests.support.random_values import NoValue, Values


def holds(whole, part):
    """Whether the whole has all that the part names. Defaults may have been added."""
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(holds(whole.get(key), value) for key, value in part.items())
    if isinstance(part, list):
        # A query or a form has no way to say "an empty list".
        return len(whole or []) == len(part) and all(map(holds, whole or [], part))
    return whole == part


def exercise(folder, seed):
    random = Random(seed)
    document = Author(random, f"sample{seed}").write()
    Draft202012Validator(editor_schema()).validate(document)
    project = Project(folder, text_of(document))
    for module in pkgutil.walk_packages(project.module().__path__, f"{project.package}."):
        if not module.name.endswith(".asgi"):  # It would look for hand-written handlers.
            project.module(module.name.partition(".")[2])
    script, values = Script(project), Values(random, project.spec)
    completed = 0
    with script.serving() as url, project.module("client").Client(url, token=TOKEN, retries=0) as client:
        for capability in project.spec.capabilities.values():
            assert run(project.package, script.handlers, [*capability.command[:-1], "--help"]) == 0
            for _ in range(4):
                with contextlib.suppress(NoValue):
                    request, script.answer = values.request(capability), values.answer(capability)
                    context = (capability.name, request, script.answer)
                    assert holds(call(project, client, capability, request), script.answer), context
                    assert holds(script.requests.pop(), request), context
                    file = project.write("input.json", json.dumps(request))
                    options = ["--json", "--yes", "--input", str(file)]
                    assert run(project.package, script.handlers, [*options, *capability.command]) == 0, (
                        context
                    )
                    assert holds(script.requests.pop(), request), context
                    completed += 1
    assert completed >= 2 * len(project.spec.capabilities), "Half the tries found no value to send."


@settings(max_examples=10, phases=["generate"])
@given(seed=st.integers(0, 10**6))
def test_whatever_is_accepted_imports_and_runs(tmp_path_factory, seed):
    exercise(tmp_path_factory.mktemp("accepted"), seed)


def test_compilers_and_validators_accept_the_generated_files(tmp_path):
    document = Author(Random(0), "awkward").write(types=25, capabilities=60)
    del document["service"]["handlers"]
    project = Project(tmp_path, text_of(document))
    validate(json.loads((project.generated / "openapi.json").read_bytes()))
    for command in (
        [node_tool(".bin/tsc"), "--noEmit", "--project", project.generated / "typescript"],
        [BIN / "mypy", "--cache-dir", tmp_path / "cache", project.generated / project.package],
    ):
        checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        assert checked.returncode == 0, checked.stdout
