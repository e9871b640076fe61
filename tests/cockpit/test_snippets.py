"""A copied call is run, and must give what the page got."""

import json
import os
import sys
from pathlib import Path
from urllib.parse import quote, urlencode

import pytest

from tests.cockpit.test_forms import EVERYTHING
from tests.support.paths import node_tool
from tests.support.project import Project

AWKWARD = 'it\'s $HOME `id` \\ "q" é\n-x'
CALLS = {
    "echo.values": EVERYTHING | {"text": AWKWARD, "count": 7, "anything": "12", "scores": {"a b": 1}},
    "echo.names": {"from": "-a", "token": "b", "userId": "@c", "json": "", "list": [{"from": "d"}]},
    "echo.located": {"name": "a/b c", "number": -1, "tags": ["[x]", "y"], "sizes": [1, 2], "X-Trace": "t"},
    "echo.form": {"text": AWKWARD, "tags": ["@a"], "note": {"title": "n"}},
    "files.attach": {"title": "@t;x"},
}
CONTENT = b"\x00\xff\r\n"
IMPORTED = """
capsmith: 1
service: {name: post, version: '1', summary: Send parcels., handlers: post, imported: true}
capabilities:
  parcels.send:
    summary: Give back each label's bytes.
    access: public
    input: {box: {fields: {labels: list<file>}}}
    output: list<string>
"""
PRINT_JSON = """
import sys, pydantic_core
def print(value):
    sys.stdout.buffer.write(pydantic_core.to_json(value))
"""
LOG_JSON = """
const readable = (_, value) => (value instanceof Uint8Array ? Buffer.from(value).toString("base64") : value);
console.log = (value) => process.stdout.write(JSON.stringify(value, readable));
"""


@pytest.fixture(scope="module")
def scratch(workshop, tmp_path_factory):
    """A folder with the file to upload, in which the TypeScript client is installed."""
    folder = tmp_path_factory.mktemp("snippets")
    (folder / "up load.bin").write_bytes(CONTENT)
    source, installed = workshop.generated / "typescript", folder / "node_modules" / "workshop-api"
    built = workshop.execute(node_tool(".bin/tsc"), "-p", source, "--outDir", installed / "dist")
    assert built.returncode == 0, built.stdout
    (installed / "package.json").write_bytes((source / "package.json").read_bytes())
    return folder


@pytest.mark.parametrize("capability", CALLS)
def test_each_language_makes_the_same_call(console, workshop, workshop_url, scratch, capability):
    query = urlencode(
        {f"{key}:": json.dumps(value) for key, value in CALLS[capability].items()}, safe=":", quote_via=quote
    )
    console.open(workshop_url, "master", f"{capability}/form?{query}")
    if capability == "files.attach":
        console.press("Add item")
        console.control("files").set_input_files(scratch / "up load.bin")
    console.submit()
    expected = console.json()

    commands = {
        "CLI": ("sh", "-c", f'workshop() {{ {sys.executable} -m workshop_api "$@"; }}\n'),
        "curl": ("sh", "-c", ""),
        "Python": (sys.executable, "-c", PRINT_JSON),
        "TypeScript": ("node", "--input-type=module", "-e", LOG_JSON),
    }
    for language, (*command, preamble) in commands.items():
        code = console.snippet(language)
        result = workshop.execute(*command, preamble + code, cwd=scratch, env={"WORKSHOP_TOKEN": "master"})
        assert result.returncode == 0, (code, result.stderr)
        answer = json.loads(result.stdout)
        assert {key: answer.get(key) for key in expected} == expected, code


def test_typescript_with_bytes_compiles(console, workshop, workshop_url, scratch):
    console.open(workshop_url, "master", "echo.values/form?blob=AP8%3D")
    (scratch / "call.mts").write_text("declare const process: any;\n" + console.snippet("TypeScript"))
    options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"]
    checked = workshop.execute(node_tool(".bin/tsc"), *options, "call.mts", cwd=scratch)
    assert checked.returncode == 0, checked.stdout


def test_an_imported_services_commands_send_a_file_inside_json(console, tmp_path):
    handlers = {
        "parcels": "def parcels_send(ctx, request): return [each.data.hex() for each in request.box.labels]"
    }
    project = Project(tmp_path, IMPORTED, handlers)
    (tmp_path / "it's.bin").write_bytes(CONTENT * 100)
    with project.serve() as url:
        console.open(url, at="parcels.send").press("Add item")
        console.control("labels").set_input_files(tmp_path / "it's.bin")
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        for language in ("CLI", "curl"):
            result = project.execute("sh", "-c", console.snippet(language), cwd=tmp_path, env={"PATH": path})
            assert json.loads(result.stdout) == [CONTENT.hex() * 100], result.stderr
