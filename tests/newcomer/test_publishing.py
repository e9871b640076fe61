"""Packages for customers, built and used as docs/publishing.md says."""

import asyncio
import json
import os
import shutil
import subprocess
import zipfile

import pytest
from mcp import Client, StdioServerParameters

from capsmith.emit import emit_all
from capsmith.emit.readme import readme
from capsmith.source.diagnostics import InvalidSource
from capsmith.spec import parse_spec
from capsmith.wheels.contents import runtime_requirements
from capsmith.wheels.customer_cli import cli_wheel
from tests.newcomer.test_client_package import SPEC
from tests.support.docs import FENCE, Reader, blocks
from tests.support.paths import BIN, node_tool
from tests.support.project import Project

PAGE = "docs/publishing.md"
WEBPACK = """
require("webpack")({
  mode: "production", target: "node", entry: "./app.ts", output: {filename: "webpack.cjs"},
  module: {rules: [{test: /\\.ts$/, loader: require.resolve("esbuild-loader")}]},
}, (error, stats) => { if (error || stats.hasErrors()) throw error ?? new Error(stats.toString()); });
"""


def spec_with(settings):
    return parse_spec(SPEC.replace("HANDLERS", settings), "spec.yaml")


def code_in(readme, language):
    return "".join(text for info, text in FENCE.findall(readme) if info == language)


async def call_a_tool(server):
    async with Client(server) as client:
        return (await client.call_tool("notes_get", {"id": 1})).structured_content


async def find_and_describe(server):
    async with Client(server) as client:
        found = await client.call_tool("search_capabilities", {"query": "get rid of a note"})
        name = found.structured_content["results"][0]["name"]
        return (await client.call_tool("describe_capability", {"name": name})).structured_content


def test_a_customer_installs_and_uses_what_the_page_builds(new_environment, tmp_path):
    env = new_environment("owner")
    new_environment("customer", only=[*runtime_requirements(), "jq", "pip"])
    project = tmp_path / "notebook"
    env |= {
        "PATH": f"{BIN}:{node_tool('.bin')}:{os.environ['PATH']}",
        "PYTHONPATH": f"{project}:{project}/generated",
    }
    as_customer = f"$ export PYTHONPATH= PATH={tmp_path}/customer/bin:$PATH && pip install dist"
    replace = {"$ pip install dist": as_customer, "notebook serve": "python -m notebook_api serve"}
    replace["$ make"] = f"$ make --old-file .venv/installed BIN={BIN}"
    with Reader(tmp_path, env, replace) as reader:
        reader.run("capsmith init notebook && cd notebook")
        reader.run("python -m notebook_api notes add --title 'Buy milk'")
        [settings] = [text for words, text in blocks(PAGE) if "under=service" in words]
        spec = project / "spec/capabilities.yaml"
        settings = settings.replace(":8000", f":{reader.port}")
        spec.write_text(spec.read_text().replace("service:\n", f"service:\n{settings}", 1))
        reader.follow(PAGE)

        reader.run("cd .. && notebook serve  # exit 2", "No such command")
        reader.run("python -c 'import capsmith'  # exit 1")
        command = str(tmp_path / "customer/bin/notebook")
        server = StdioServerParameters(command=command, args=["mcp"], env={"NOTEBOOK_TOKEN": "my-token"})
        assert asyncio.run(call_a_tool(server))["title"] == "Buy milk"

        reader.run("notebook search get rid of a note --jq '.results[0].command'", "notes remove")
        server.args += ["--tools", "search"]
        assert asyncio.run(find_and_describe(server))["example"].keys() == {"id"}

        # Each README's own code.
        built = project / "dist/customers"
        with zipfile.ZipFile(next(built.glob("*_cli-*.whl"))) as wheel:
            about = wheel.read("acme_notebook_cli-0.1.0.dist-info/METADATA").decode()
        assert 'Author-email: "Acme" <dev@acme.example>' in about
        reader.run(code_in(about.partition("## Examples")[2], "sh"), '"due": "2030-01-31" ... "due": null')
        text = (project / "generated/python-client/README.md").read_text()
        (tmp_path / "readme.py").write_text(code_in(text, "python"))
        reader.run("python readme.py", "title='Buy milk' ... due=None")
        reader.run(f"npm install --silent --no-audit --prefix . {built}/*.tgz")
        text = (tmp_path / "node_modules/@acme/notebook/README.md").read_text()
        (tmp_path / "readme.mjs").write_text(code_in(text, "ts"))
        reader.run("node readme.mjs", "title: 'Buy milk' ... due: null")


def test_the_typescript_source_builds_under_webpack_and_vite(tmp_path):
    project = Project(tmp_path, SPEC.replace("HANDLERS", ""))
    (tmp_path / "node_modules").symlink_to(node_tool("webpack").parent)
    project.write(
        "app.ts",
        """
        import { Client, NoEntry } from "./generated/typescript/src/index.ts";
        const fetch = async () => Response.json({ code: "no_entry", status: 404, id: 7 }, {
          status: 404, headers: { "content-type": "application/problem+json" },
        });
        new Client({ fetch }).entries.get({ id: 7 }).catch((error) => console.log(error instanceof NoEntry));
        """,
    )
    vite = [node_tool(".bin/vite"), "build", "--ssr", "app.ts", "--outDir", "vite"]
    for command in (["node", "-e", WEBPACK], vite):
        subprocess.run(command, cwd=tmp_path, check=True)
    for bundle in ("dist/webpack.cjs", next(tmp_path.glob("vite/app.*js"))):
        assert project.execute(shutil.which("node"), bundle).stdout == "true\n"


def test_the_customers_command_holds_nothing_private(tmp_path):
    name, content = cli_wheel(spec_with("handlers: ledger.handlers"))
    (tmp_path / name).write_bytes(content)
    with zipfile.ZipFile(tmp_path / name) as wheel:
        files = {path: wheel.read(path).lower() for path in wheel.namelist() if "/_runtime/" not in path}
    assert name == "ledger_cli-1.0.0-py3-none-any.whl"
    del files["ledger_cli-1.0.0.dist-info/RECORD"]
    private = (b"hush", b"entries.read", b"ledger.handlers")
    assert [
        path for path, text in files.items() if any(word in path.encode() + text for word in private)
    ] == []


def test_a_readme_keeps_every_digit_of_a_large_integer():
    example = "input: {id: {type: integer, format: int64}}\n    examples: [{input: {id: 9007199254740993}}]"
    spec = parse_spec(SPEC.replace("HANDLERS", "").replace("input: {id: integer}", example))
    assert "client.entries.get({ id: 9007199254740993n })" in readme(spec, "typescript")


def test_no_readme_fetches_a_name_that_the_spec_does_not_give():
    files = emit_all(spec_with(""))
    assert "pip install ./ledger_api-*.whl" in files["python-client/README.md"]
    assert "npm install ./ledger-api-*.tgz" in files["typescript/README.md"]


@pytest.mark.parametrize(
    ("version", "python", "npm"),
    [
        ("1.2.0-beta.1", "1.2.0b1", "1.2.0-beta.1"),
        ("2030-01-31", "2030.1.31", "2030.1.31"),
        ("v2", "2", "2.0.0"),
    ],
)
def test_a_version_is_one_that_each_index_takes(version, python, npm):
    files = emit_all(parse_spec(SPEC.replace("HANDLERS", "").replace("1.0.0", version), "spec.yaml"))
    assert f'version = "{python}"' in files["pyproject.toml"]
    assert json.loads(files["typescript/package.json"])["version"] == npm


@pytest.mark.parametrize(
    ("packages", "message"),
    [
        ("{license: All rights reserved}", "LicenseRef-Proprietary"),
        ("{licence: MIT}", "did you mean 'license'"),
        ("{python: {name: acme ledger}}", "a name such as acme-ledger"),
        ("{python: acme}", "must be a mapping"),
        ("{typescript: {name: Acme}}", "a lower-case name"),
        ("{python: {name: a_b}, cli: {name: A.B}}", "is the Python client's name"),
        ("{authors: ['Acme <nowhere>']}", "one with an address"),
        ("{links: {homepage: acme.example}}", "a URL that starts with"),
    ],
)
def test_what_an_index_would_refuse_is_refused_in_the_spec(packages, message):
    with pytest.raises(InvalidSource, match=message):
        spec_with(f"packages: {packages}")
