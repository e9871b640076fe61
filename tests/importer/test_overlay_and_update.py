import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from capsmith.__main__ import main
from capsmith.spec import load_spec

DOCUMENT = """\
openapi: 3.1.0
info: {title: Zoo, version: 1.10}
tags: [{name: pets}]
paths:
  /pets:
    get:
      operationId: listPets
      tags: &tags [pets]
      parameters: [{name: a, in: query}, {name: b, in: header}, {name: c, in: query}]
      responses: {200: {content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}}
    delete: {operationId: clear, tags: *tags, x-internal: true}
components:
  schemas:
    Pet:
      properties:
        name: {type: string}
        toys: {type: array, items: {properties: {size: {type: integer}}}}
"""
SPEC = Path("spec/capabilities.yaml")
GET = "$.paths['/pets'].get"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("api.yaml").write_text(DOCUMENT)


def run(*arguments):
    return CliRunner().invoke(main, ["import", *arguments], catch_exceptions=False)


def overlay(*actions, file="overlay.yaml", **members):
    Path(file).write_text(json.dumps({"overlay": "1.1.0", "actions": actions} | members, indent=1))
    return "--overlay", file


def update(target, **members):
    return {"target": target, "update": {key.replace("_", "-"): value for key, value in members.items()}}


def remove(target):
    return {"target": target, "remove": True}


def names():
    return list(load_spec(SPEC).capabilities)


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ([update(GET, operationId="browse")], ["pets.browse", "pets.clear"]),
        ([update(GET, x_capsmith_name="zoo.showAll")], ["zoo.show_all", "pets.clear"]),
        ([update(GET, x_capsmith_name="clear")], ["pets.clear", "pets.delete"]),
        ([update("$.tags[?@.name == 'pets']", x_capsmith_group="pet")], ["pet.list", "pet.clear"]),
        ([remove(f"{GET}.tags[0]"), update(GET, tags=["pet"])], ["pet.list", "pets.clear"]),
        ([remove("$.paths.*[?(@.x-internal == true)]")], ["pets.list"]),
    ],
)
@pytest.mark.parametrize("later", [False, True])
def test_an_overlay_renames_regroups_and_drops(actions, expected, later):
    start = ["--update"] if later and run("api.yaml").exit_code == 0 else ["api.yaml"]
    assert run(*start, *overlay(*actions)).exit_code == 0
    assert names() == expected


def test_overlays_apply_in_order_to_fields_and_types():
    first = overlay(
        remove(f"{GET}.parameters[?@.in == 'query']"),
        update("$.components.schemas.Pet", x_capsmith_name="Animal"),
        {"target": "$.info.version", "update": 2},
        {"target": f"{GET}.parameters", "update": {"name": "d", "in": "query"}},
        {"target": "$.components.schemas.Pet.properties", "copy": "$..toys.items.properties"},
        file="first.json",
    )
    reusable = {"actions": {"rename": {"fields": {"update": {"x-capsmith-name": "depth"}}}}}
    action = {"$ref": "#/components/actions/rename", "target": "$..parameters[?@.name == 'd']"}
    assert run("api.yaml", *first, *overlay(action, overlay="1.2.0", components=reusable)).stderr == ""
    written = yaml.safe_load(SPEC.read_text())
    assert list(written["capabilities"]["pets.list"]["input"]) == ["b", "depth"]
    assert list(written["types"]["Animal"]["fields"]) == ["name", "toys", "size"]
    assert written["service"]["version"] == "2"


def test_an_action_that_selects_nothing_is_reported():
    result = run("api.yaml", *overlay(remove("$.paths['/cats']")))
    assert result.exit_code == 0 and "overlay.yaml:4:3: warning[unused-action]" in result.stderr


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([], "'actions' must be a list"),
        ([remove("paths")], "starts with $"),
        ([remove("$.paths[")], "is not a JSONPath"),
        ([remove("$")], "must stay"),
        ([{"target": GET, "remove": "yes"}], "true or false"),
        ([{"target": GET, "updates": {}}], "did you mean 'update'?"),
        ([update(GET, tags="cats")], "is a list, and cannot be updated with a single value"),
        ([{"target": GET, "copy": "$.paths.*.*"}], "selects 2"),
        ([update("$.info" + ".a" * depth, a={}) for depth in range(101)], "deeper than 100"),
        ([update("$.paths.*.*", x_capsmith_name="a.b")], "GET /pets is named a.b too"),
        (
            [update("$..Pet.properties", owner={"$ref": "#/Nobody"})],
            "overlay.yaml:7:14: error[broken-reference]",
        ),
    ],
)
def test_a_bad_overlay_gets_a_message(actions, message):
    result = run("api.yaml", *overlay(*actions))
    assert result.exit_code == 2 and message in result.stderr and not SPEC.exists()


def test_an_update_keeps_choices_and_names_and_prints_the_review(monkeypatch):
    run("api.yaml", "--name", "park", *overlay(remove("$.paths.*.delete")))
    before = load_spec(SPEC)
    revised = DOCUMENT.replace("listPets", "fetchEverything").replace("[pets]", "[animals]")
    revised = revised.replace("title: Zoo", "title: Farm").replace("items: {", "items: {title: Plaything, ")
    revised = revised.replace("paths:", "paths:\n  /v2/pets: {get: {operationId: listPets, tags: [pets]}}")
    Path("api.yaml").write_text(revised)
    monkeypatch.chdir("spec")
    result = run("--update", "--spec", SPEC.name)
    after = load_spec(SPEC.name)
    assert after.service.name == "park" and after.capabilities["pets.list"].http.path == "/pets"
    assert len(after.capabilities) == 2 and before.types.keys() <= after.types.keys()
    assert "Passes" in result.stdout and "CAPABILITY_ADDED" in result.stdout


def test_a_type_that_splits_keeps_its_name_where_it_stood():
    pet = "{content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}"
    sent = DOCUMENT.replace(f"responses: {{200: {pet}}}", f"requestBody: {pet}")
    Path("api.yaml").write_text(sent.replace("name: {type: string}", "id: {readOnly: true}"))
    run("api.yaml")
    answering = update("$.paths.*.delete", responses={"200": yaml.safe_load(pet)})
    assert "TYPE_RENAMED" not in run("--update", *overlay(answering)).stdout
    assert yaml.safe_load(SPEC.read_text())["capabilities"]["pets.clear"]["output"] == "PetOutput"


def test_an_update_refuses_to_lose_an_edit():
    run("api.yaml")
    edited = SPEC.read_text().replace("summary: List pets.", "summary: Browse.")
    for text in (f"# Mine.\n{SPEC.read_text()}", edited):
        SPEC.write_text(text)
        result = run("--update")
        assert result.exit_code == 2 and "was edited" in result.stderr and SPEC.read_text() == text
    assert run("--update", *overlay(update(GET, summary="Browse."))).exit_code == 0
    SPEC.write_text(edited.replace("Browse.", "Look."))
    assert run("--update", "--force").exit_code == 0 and SPEC.read_text() == edited


def test_acceptances_and_line_endings_are_no_edits():
    run("api.yaml")
    accepted = "accept:\n  # Agreed.\n  FIELD_REMOVED-0123456789: Nobody sent it.\n"
    SPEC.write_bytes(f"\ufeff{SPEC.read_text()}\n{accepted}".replace("\n", "\r\n").encode())
    Path("new.yaml").write_text(DOCUMENT.replace("{name: a, in: query}, ", ""))
    result = run("new.yaml", "--update")
    assert result.exit_code == 0 and "FIELD_REMOVED" in result.stdout and SPEC.read_text().endswith(accepted)
    assert "No changes" in run("--update").stdout


def test_an_update_needs_a_spec_and_its_document():
    assert "import without --update first" in run("--update").stderr
    run("api.yaml")
    Path("spec/capabilities.import.json").unlink()
    assert "give its path" in run("--update").stderr
    assert run("api.yaml", "--update").exit_code == 0
