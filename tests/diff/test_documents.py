"""`capsmith diff` on OpenAPI documents."""

import json
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from capsmith.__main__ import main
from capsmith.diff.rules.documents import GROUPS

DOCUMENT = """\
openapi: 3.1.0
info: {title: Zoo, version: '1'}
servers: [{url: 'https://example.com/v1'}]
security: [{key: []}, {bearer: []}]
paths:
  /pets:
    post:
      operationId: addPet
      parameters:
        - {name: ids, in: query, style: pipeDelimited, schema: {type: array, items: {type: integer}}}
        - {name: session, in: cookie, schema: {type: string}}
      requestBody:
        content:
          application/json: {schema: {$ref: '#/components/schemas/Pet'}}
          application/xml: {schema: {$ref: '#/components/schemas/Pet'}}
      responses:
        200: {content: {application/json: {schema: {type: array, items: {type: boolean}}}}}
        201: {content: {application/json: {schema: {type: array, items: {type: boolean}}}}}
        404: {content: {application/json: {schema: {properties: {code: {type: number}}}}}}
      callbacks: {done: {'{$url}': {put: {}}}}
webhooks: {born: {patch: {}}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
    bearer: {type: http, scheme: bearer}
  schemas:
    Pet:
      type: object
      required: [name]
      properties:
        name: {type: string, not: {$ref: '#/components/schemas/Reserved'}}
        extra: {type: object}
        tag: {anyOf: [{type: string}, {type: integer}]}
        toys: {type: array, items: {$ref: '#/components/schemas/Toy'}}
    Toy: {properties: {size: {type: integer}, colour: {type: string}}, minProperties: 1}
    Reserved: {enum: [root, admin], description: Not for pets.}
"""
KEYWORD = "UNCHECKED_KEYWORD_CHANGED"
BODY = "json: {schema: {$ref: '#/components/schemas/Pet'}}"
UNCLEAR = [
    ("[root, admin]", "[root, admin, nobody]", KEYWORD),
    ("minProperties: 1", "minProperties: 2", KEYWORD),
    (", minProperties: 1", "", KEYWORD),
    ("minProperties: 1", "minProperties: 1, dependentRequired: {size: [colour]}", KEYWORD),
    ("minProperties: 1", "minProperties: 1, if: {required: [size]}, then: {required: [colour]}", KEYWORD),
    ("minProperties: 1", "minProperties: 1, oneOf: [{required: [size]}, {required: [colour]}]", KEYWORD),
    ("minProperties: 1", "minProperties: 1, patternProperties: {^x: {type: string}}", KEYWORD),
    ("extra: {", "extra: {propertyNames: {pattern: ^a}, ", KEYWORD),
    ("toys: {", "toys: {contains: {required: [size]}, ", KEYWORD),
    ("schemas/Toy'}", "schemas/Toy', not: {required: [size]}}", KEYWORD),
    ("extra: {", "extra: {required: [a], ", KEYWORD),
    ("extra: {", "extra: {$ref: 'https://example.com/extra.json', ", KEYWORD),
    ("anyOf: [{type: string}, {", "oneOf: [{type: string}, {", KEYWORD),
    ("pipeDelimited", "spaceDelimited", KEYWORD),
    ("application/xml", "text/xml", "MEDIA_TYPES_CHANGED"),
    ("[{key: []}, {bearer: []}]", "[{key: []}]", "SECURITY_CHANGED"),
    ("scheme: bearer", "scheme: basic", "SECURITY_CHANGED"),
    ("/v1", "/v2", "SERVER_CHANGED"),
    ("code: {type: number}", "code: {type: string}", "UNCHECKED_BODY_CHANGED"),
    ("cookie, schema: {type: string}", "cookie, schema: {type: integer}", "UNCHECKED_PARAMETER_CHANGED"),
    ("xml: {", "xml: {encoding: {toys: {contentType: text/csv}}, ", "FORM_ENCODING_CHANGED"),
    ("201:", "202:", "SUCCESS_STATUSES_CHANGED"),
    ("{put: {}}", "{head: {}}", "CALLBACK_CHANGED"),
    ("{born: {patch: {}}}", "{born: {post: {}}}", "WEBHOOK_CHANGED"),
]
SAFE = [
    ("        extra:", "        age: {type: integer}\n        extra:"),
    ("size: {type: integer}", "size: {type: integer}, weight: {type: number}"),
    ("      type: object\n", "      type: [object, 'null']\n"),
    ("requestBody:", "requestBody:\n        required: false"),
    ("[root, admin], description: Not for pets.", "[admin, root]"),
    ("Reserved", "Taken"),
    ("bearer: ", "token: "),
    ("title: Zoo", "title: Farm"),
    ("code: {type: number}", "code: {type: number}, hint: {type: string}"),
    ("404:", "410:"),
    ("200: {content: {application/json: {", "200: {content: {application/json: {example: [1], "),
    ("paths:", "paths:\n  /pets/{id}: {post: {operationId: addPet}}"),
]
ONLY_FOR_CLIENTS = [
    ("addPet", "adopt"),
    ("extra: {type: object}", "extra: {type: object, properties: {a: {type: string}}}"),
    ("Toy", "Plaything"),
    (BODY, "json: {schema: {anyOf: [{$ref: '#/components/schemas/Pet'}, {type: string}]}}"),
    ("200: {", "200: {headers: {Link: {schema: {type: string}}}, "),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old.yaml").write_text(DOCUMENT)


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def changed(before, after, *options):
    assert before in DOCUMENT
    Path("new.yaml").write_text(DOCUMENT.replace(before, after))
    return json.loads(run("diff", "old.yaml", "new.yaml", "--format", "json", *options).stdout)


def blocking(report):
    return {(found["class"], found["rule"]) for found in report["findings"] if found["class"] != "safe"}


@pytest.mark.parametrize(("before", "after", "rule"), UNCLEAR)
def test_what_a_spec_cannot_say_is_left_to_a_person(before, after, rule):
    report = changed(before, after, "--wire")
    assert blocking(report) == {("unclear", rule)} and not report["passed"]


def test_null_beside_a_schema_leaves_its_keywords_as_they_were():
    toy = "{$ref: '#/components/schemas/Toy'}"
    assert blocking(changed(toy, f"{{anyOf: [{toy}, {{type: 'null'}}]}}", "--wire")) == set()


def test_a_shared_error_schema_is_one_finding():
    get = "{get: {responses: {400: {content: {application/json: {schema: {$ref: '#/Fault'}}}}}}}"
    for side, kind in (("old", "string"), ("new", "integer")):
        paths = f"paths: {{/a: {get}, /b: {get}}}"
        Path(f"{side}.yaml").write_text(f"openapi: 3.1.0\n{paths}\nFault: {{type: {kind}}}")
    (found,) = json.loads(run("diff", "old.yaml", "new.yaml", "--format", "json").stdout)["findings"]
    assert (found["message"], found["line"]) == ("Fault changes, as application/json.", 3)
    assert len(found["capabilities"]) == 2


def test_each_rule_is_tried():
    rest = {"BODY_NOW_REQUIRED", "ERROR_STATUSES_CHANGED"}
    report = changed("      responses:", "        required: true\n      responses:\n        500: {}")
    assert {found["rule"] for found in report["findings"]} == rest
    assert {rule.id for group in GROUPS for rule in group} == rest | {rule for *_, rule in UNCLEAR}


@pytest.mark.parametrize("options", [(), ("--wire",)])
@pytest.mark.parametrize(("before", "after"), SAFE)
def test_what_breaks_nobody_passes(before, after, options):
    assert blocking(changed(before, after, *options)) == set()


@pytest.mark.parametrize(("before", "after"), ONLY_FOR_CLIENTS)
def test_the_verdict_can_be_limited_to_the_wire(before, after):
    assert not changed(before, after)["passed"]
    assert {kind for kind, _ in blocking(changed(before, after, "--wire"))} <= {"unclear"}


def test_findings_point_into_the_document_which_may_accept_them():
    report = changed(
        "size: {type: integer}, colour: {type: string}}, minProperties: 1", "size: {type: boolean}}"
    )
    findings = report["findings"]
    assert {(found["line"], *found["capabilities"]) for found in findings} == {(35, "api.add_pet")}
    assert {found["file"] for found in findings} == {"old.yaml", "new.yaml"}
    accepted = json.dumps({found["id"]: "Meant." for found in findings})
    Path("new.yaml").write_text(f"{Path('new.yaml').read_text()}x-capsmith-accept: {accepted}\n")
    assert run("diff", "old.yaml", "new.yaml").exit_code == 0


@pytest.mark.parametrize(("before", "after"), SAFE[:3])
def test_two_imported_specs_pass_too(before, after):
    changed(before, after)
    for side in ("old", "new"):
        run("import", f"{side}.yaml", "--spec", f"{side}-spec.yaml")
    assert run("diff", "old-spec.yaml", "new-spec.yaml").exit_code == 0
    assert run("diff", "old-spec.yaml", "new.yaml").exit_code == 0


def test_a_revision_has_its_own_files_beside_the_document():
    Path("old.yaml").write_text(DOCUMENT.replace("#/components/schemas/Toy", "toy.json"))
    Path("toy.json").write_text('{"type": "string"}')
    identity = ["-c", "user.name=Author", "-c", "user.email=author@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run(["git", *identity, *command], check=True, capture_output=True)
    assert run("diff", "HEAD", "--spec", "old.yaml").stdout == "No changes\n"
    Path("toy.json").write_text('{"type": "integer"}')
    assert "TYPE_CHANGED" in run("diff", "HEAD", "--spec", "old.yaml").stdout


def test_a_broken_document_is_no_verdict():
    Path("new.yaml").write_text(DOCUMENT.replace("    Toy:", "    Toys:"))
    result = run("diff", "old.yaml", "new.yaml")
    assert result.exit_code == 2 and "did you mean 'Toys'?" in result.stderr


@pytest.mark.parametrize("twin", ["{properties: {id: {type: string}}}", "{enum: [a, b, c, d, e]}"])
def test_a_new_property_that_repeats_an_inline_schema_renames_nothing(twin):
    old = DOCUMENT.replace("extra: {type: object}", f"extra: {twin}")
    Path("old.yaml").write_text(old)
    Path("new.yaml").write_text(old.replace("        toys:", f"        more: {twin}\n        toys:"))
    assert run("diff", "old.yaml", "new.yaml").exit_code == 0
    run("import", "old.yaml")
    assert "\nPasses: 1 safe" in run("import", "new.yaml", "--update").stdout
