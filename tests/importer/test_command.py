import json

import pytest
from click.testing import CliRunner

from capsmith.__main__ import main
from capsmith.spec import load_spec
from tests.support.docs import follow

DOCUMENT = """\
openapi: 3.0.3
info: {title: Zoo API, version: 1.10}
paths:
  /pets:
    get:
      responses:
        200:
          content:
            application/json:
              schema: {$ref: '%s'}
components:
  schemas:
    Pet: {type: string, not: {enum: [x]}}
"""
GOOD = DOCUMENT % "#/components/schemas/Pet"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *options):
        (tmp_path / "api.yaml").write_bytes(text.encode())
        return CliRunner().invoke(main, ["import", "api.yaml", *options])

    return run


def test_it_writes_the_spec_and_sums_up(run):
    result = run("\ufeff" + GOOD.replace("\n", "\r\n"))
    assert result.stdout.splitlines() == [
        "Imported 1 operation in 1 group, with 1 type, into spec/capabilities.yaml.",
        "1 warning: 1 widened.",
    ]
    assert result.stderr.startswith("api.yaml:13:10: warning[widened]: a spec cannot say not")
    service = load_spec("spec/capabilities.yaml").service
    assert (service.name, service.version) == ("zoo", "1.10")


def test_it_overwrites_only_with_force(run, tmp_path):
    (tmp_path / "mine.yaml").write_text("mine")
    refused = run(GOOD, "--spec", "mine.yaml")
    assert refused.exit_code == 2 and "--force" in refused.stderr
    assert run("openapi: 3.1.0", "--spec", "mine.yaml", "--force").exit_code == 2
    assert run(GOOD, "--spec", "api.yaml", "--force").exit_code == 2
    assert (tmp_path / "mine.yaml").read_text() == "mine"
    assert run(GOOD, "--spec", "mine.yaml", "--force", "--name", "park").exit_code == 0
    assert load_spec("mine.yaml").service.name == "park"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("swagger: '1.2'", "this is Swagger 1.2"),
        ("openapi: 4.0.0", "this is OpenAPI 4.0.0"),
        ("", "not an OpenAPI document"),
        ("- a list", "not an OpenAPI document"),
        ("openapi: 3.1.0\npaths: {}", "no operations"),
        ('{"openapi": "3.1.0",\n "paths" 1}', "api.yaml:2:10: error[json]"),
        (DOCUMENT % "#/components/schemas/Pets", "did you mean 'Pet'?"),
        (
            DOCUMENT % "gone.yaml#/Pet",
            "api.yaml:10:23: error[broken-reference]: there is no file 'gone.yaml'",
        ),
        (DOCUMENT % ".#/Pet", "there is no file"),
        ("openapi: 3.1.0\npaths: {/a: {$ref: 'https://example.com/a'}}", "operations of /a cannot be read"),
        ("openapi: 3.1.0\npaths: {/a: {$ref: '#/paths/~1a'}}", "leads back to itself"),
    ],
)
def test_what_cannot_be_imported_gets_a_message(run, tmp_path, text, message):
    result = run(text)
    assert result.exit_code == 2 and message in result.stderr
    assert not (tmp_path / "spec").exists()


def test_references_are_relative_to_the_file_that_holds_them(run, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/pet.yaml").write_text("properties: {toy: {$ref: 'more%20things.json#/$defs/Toy'}}")
    things = {"$defs": {"Toy": {"description": "\U0001f9f8", "properties": {"pet": {"$ref": "pet.yaml"}}}}}
    (tmp_path / "parts/more things.json").write_text(json.dumps(things, indent="\t"))
    assert run(DOCUMENT % "parts/pet.yaml").exit_code == 0
    spec = load_spec("spec/capabilities.yaml")
    assert (spec.record("Toy").fields[0].type.name, spec.record("Toy").doc) == ("Pet", "\U0001f9f8")


def test_the_manual_can_be_followed(tmp_path):
    assert len(follow("docs/import.md", tmp_path)) >= 3
