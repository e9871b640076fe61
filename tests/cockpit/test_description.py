"""What the emitter works out: where a group opens, and where a row leads."""

import json

from capsmith.emit.surfaces.cockpit import emit
from capsmith.spec import parse_spec

HEAD = """
capsmith: 1
service: {name: library, version: '1', summary: Lend.}
types:
  Isbn: {type: string, minLength: 13}
  Shelf: {fields: {id: integer, name: string}}
  Reader: {fields: {id: integer, name: string}}
  Book: {fields: {isbn: Isbn, title: string}}
  Slot: {fields: {id: integer}}
capabilities:
"""


def files(*lines):
    """Each line is `name route input output`, with `|` between."""
    text = HEAD
    for line in lines:
        name, route, fields, output = map(str.strip, line.split("|"))
        answer = f", output: '{output}'" if output else ""
        text += f"  {name}: {{summary: Do., access: public, http: '{route}', input: {{{fields}}}{answer}}}\n"
    return {
        path.removeprefix("library_api/cockpit/"): text
        for path, text in emit(parse_spec(text, "spec.yaml")).items()
    }


def group(name, *lines):
    return json.loads(files(*lines)[f"groups/{name}.json"])


def leads(name, record, *lines):
    return {link["to"]: link["fill"] for link in group(name, *lines)["links"].get(record, [])}


SHELVES = "shelves.list | GET /shelves | | page<Shelf>"
READERS = (
    "readers.list | GET /readers | | list<Reader>",
    "readers.remove | DELETE /readers/{id} | id: integer |",
)


def test_an_id_leads_only_to_what_takes_that_kind_of_id():
    assert leads(
        "shelves",
        "Shelf",
        SHELVES,
        *READERS,
        "shelves.remove | DELETE /shelves/{id} | id: integer |",
        "shelves.create | POST /shelves | id: integer, name: string | Shelf",
        "loans.start | POST /loans | id: integer, shelf_id: integer |",
        "dust.wipe | POST /shelves/{shelfId}/wipe | shelfId: integer |",
    ) == {"shelves.remove": {"id": "id"}, "loans.start": {"shelf_id": "id"}, "dust.wipe": {"shelfId": "id"}}


def test_a_key_with_a_type_of_its_own_leads_across_groups():
    found = leads(
        "books", "Book", "books.list | GET /books | | page<Book>", "loans.start | POST /loans | what: Isbn |"
    )
    assert found == {"loans.start": {"what": "isbn"}}


def test_a_placeholder_takes_the_field_that_it_names():
    assert leads(
        "shelves",
        "Shelf",
        "shelves.list | GET /wall-shelves | | page<Shelf>",
        "shelves.get | GET /wall-shelves/{shelfName} | shelfName: string | Shelf",
        "shelves.sell | DELETE /wall-shelves/{barcode}/stock | barcode: string |",
    ) == {"shelves.get": {"shelfName": "name"}}


def test_a_nested_row_keeps_its_parents_key_and_is_not_taken_for_the_parent():
    (link,) = group(
        "shelves",
        "shelves.remove | DELETE /shelves/{id} | id: integer |",
        "shelves.slots.list | GET /shelves/{id}/slots | id: integer | list<Slot>",
        "shelves.slots.remove | DELETE /shelves/{id}/slots/{slot_id} | id: integer, slot_id: integer |",
    )["links"]["Slot"]
    assert (link["to"], link["fill"], link["carry"]) == ("shelves.slots.remove", {"slot_id": "id"}, ["id"])


def test_a_group_opens_only_on_a_read_that_needs_nothing():
    assert group(
        "shelves",
        "shelves.find | GET /shelves/find | name: string | list<Shelf>",
        "shelves.shuffle | POST /shelves/shuffle | | list<Shelf>",
        "shelves.logout | GET /shelves/logout | | Shelf",
        SHELVES,
    )["opens_on"] == ["shelves.list"]


def test_a_new_capability_changes_only_its_groups_file():
    before = files(SHELVES, *READERS)
    after = files(SHELVES, "shelves.get | GET /shelves/{id} | id: integer | Shelf", *READERS)
    assert {path for path in after if after[path] != before[path]} == {"groups/shelves.json"}
    assert json.loads(after["groups/shelves.json"])["links"]["Shelf"][0]["opens"]


def scopes(capability):
    return {field["name"] for field in capability["input"] if "scope" in field}


def test_what_carries_is_a_filter_and_never_text_a_secret_or_an_updates_value():
    found = group(
        "shelves",
        "shelves.list | GET /shelves | room: string, note: string, password: string, wood: string | json",
        "shelves.count | GET /shelves/count | room: string, note: string, password: string | integer",
        "shelves.label | POST /shelves/label | room: string, words: string |",
        "shelves.print | POST /shelves/print | words: string |",
        "shelves.update | PATCH /shelves/{id} | id: integer, wood: optional string |",
    )["capabilities"]
    assert [scopes(found[f"shelves.{name}"]) for name in ("count", "label", "update")] == [
        {"room"},
        {"room"},
        set(),
    ]


def test_an_update_without_a_route_of_its_own_starts_from_the_get_beside_it():
    found = group(
        "shelves",
        "shelves.get | GET /shelf | id: integer | Shelf",
        "shelves.update | POST /shelves/update | id: integer, name: optional string |",
    )["capabilities"]["shelves.update"]
    assert found["edits"] == {
        "partial": True,
        "call": "shelves.get",
        "takes": {"id": "id"},
        "current": {"name": ["name"]},
    }
    assert [field["name"] for field in found["input"] if field.get("locates")] == ["id"]
