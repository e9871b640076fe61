"""A copied call is run, and must give what the page got."""

import json
import sys
from urllib.parse import quote, urlencode

import pytest

from tests.cockpit.test_forms import EVERYTHING
from tests.support.paths import node_tool

AWKWARD = 'it\'s $HOME `id` \\ "q" é\n-x'
CALLS = {
    "echo.values": EVERYTHING | {"text": AWKWARD, "count": 7, "anything": "12", "scores": {"a b": 1}},
    "echo.names": {"from": "-a", "token": "b", "userId": "@c", "json": "", "list": [{"from": "d"}]},
    "echo.located": {"name": "a/b c", "number": -1, "tags": ["[x]", "y"], "sizes": [1, 2], "X-Trace": "t"},
    "echo.form": {"text": AWKWARD, "tags": ["@a"], "note": {"title": "n"}},
    "files.attach": {"title": "@t;x"},
}
CONTENT = b"\x00\xff\r\n"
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
