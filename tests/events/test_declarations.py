"""Events in a spec, in OpenAPI, in an import and in a review."""

import json
from pathlib import Path

import pytest
from openapi_spec_validator import validate

from capsmith.diff import review
from capsmith.diff.documents import review_documents
from capsmith.emit.surfaces import python, reference, typescript
from capsmith.emit.surfaces.openapi import document
from capsmith.importer import Document, Earlier, convert
from capsmith.source.diagnostics import InvalidSource
from capsmith.spec import load_spec, parse_spec
from capsmith.spec.model import Named

SPEC = Path(__file__).with_name("spec.yaml").read_text("utf-8")
SHOP = """
capsmith: 1
service: {name: shop, version: 1.0.0, summary: A shop.}
types:
  Order: {fields: {id: string, size: integer}}
events:
  order.placed: {summary: Placed., payload: Order}
  order.lost: {summary: Lost., payload: {fields: {why: string}}}
capabilities: {}
"""
PETS = """
openapi: 3.1.0
info: {title: Pets, version: '1'}
webhooks:
  newPet:
    post:
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}
  sold:
    post:
      parameters: [{name: X-Signature, in: header, schema: {type: string}}]
      requestBody:
        content:
          application/json:
            schema:
              required: [type, timestamp, data]
              properties:
                type: {const: pet.sold}
                timestamp: {type: string, format: date-time}
                data: {required: [price], properties: {price: {type: integer, not: {const: 0}}}}
  2 été!: {post: {}, delete: {}}
  scanned: {post: {requestBody: {content: {image/png: {}}}}}
components:
  schemas:
    Pet: {type: object, required: [name], properties: {name: {type: string}}}
"""


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.yaml"
        path.write_text(text, "utf-8")
        return Document(path)

    return save


def blocking(result):
    return [finding.rule.id for finding in result.findings if finding.blocks]


def test_an_included_file_may_hold_events(tmp_path):
    (tmp_path / "team.yaml").write_text("events: {order.sent: {summary: Sent., payload: Order}}", "utf-8")
    (tmp_path / "spec.yaml").write_text(f"{SHOP}include: [team.yaml]", "utf-8")
    assert load_spec(tmp_path / "spec.yaml").events["order.sent"].payload == Named("Order")


def test_only_a_spec_with_events_gets_their_code():
    spec = parse_spec(SHOP.partition("events:")[0] + "capabilities: {}")
    assert [
        path for path in python.emit(spec) | typescript.emit(spec) if "event" in path or "hook" in path
    ] == []
    assert "webhooks" not in document(spec)


def test_the_reference_and_the_readme_list_them():
    spec = parse_spec(SHOP)
    assert "[OrderLostPayload](#type-orderlostpayload)" in reference.emit(spec)["reference.md"]
    assert "| `order.lost` | `OrderLostEvent` | Lost. |" in typescript.emit(spec)["typescript/README.md"]


def test_openapi_is_valid_and_imports_back(saved):
    spec = parse_spec(SPEC)
    validate(described := json.loads(json.dumps(document(spec))))
    back = convert(saved(json.dumps(described))).spec
    assert back.events == spec.events
    assert document(back)["webhooks"] == document(spec)["webhooks"]


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("size: integer", "size: integer, added: string", False),
        ("size: integer", "size: {type: integer, minimum: 1}", False),
        ("why: string", "why: string, added: string", False),
        (", size: integer", "", True),
        ("size: integer", "size: optional integer", True),
        ("why: string", "why: string | null", True),
        ("payload: Order", "payload: list<Order>", True),
        ("Order", "Purchase", True),
        ("order.lost", "order.missing", True),
    ],
)
def test_a_payload_is_reviewed_as_an_output(saved, old, new, breaks):
    specs = parse_spec(SHOP), parse_spec(SHOP.replace(old, new))
    documents = (saved(json.dumps(document(spec))) for spec in specs)
    for result in (review(*specs), review_documents(*documents)):
        assert result.findings
        assert result.passed != breaks


def test_an_import_keeps_each_json_webhook(saved):
    imported = convert(saved(PETS))
    events = imported.spec.events
    assert {name: event.envelope for name, event in events.items()} == {
        "newPet": False,
        "pet.sold": True,
        "event_2_ete": False,
        "event_2_ete_2": False,
    }
    assert events["newPet"].payload == Named("Pet")
    assert [field.name for field in imported.spec.record("PetSoldPayload").fields] == ["price"]
    assert "an event's body is JSON" in str([warning.message for warning in imported.warnings])


def test_a_webhook_that_cannot_be_read_stops_no_import(saved):
    imported = convert(
        saved(PETS.replace("  sold:", "  far: {$ref: 'http://127.0.0.1:1/far.yaml'}\n  sold:"))
    )
    assert len(imported.spec.events) == 4
    assert "far.yaml" in str([warning.message for warning in imported.warnings])
    with pytest.raises(InvalidSource, match="no-operations"):
        convert(saved("{openapi: 3.1.0, info: {title: None, version: '1'}, webhooks: {empty: {}}}"))


def test_older_documents_have_x_webhooks(saved):
    older = PETS.replace("3.1.0", "3.0.3").replace("webhooks:", "x-webhooks:")
    assert convert(saved(older)).spec.events == convert(saved(PETS)).spec.events
    swagger = """
swagger: '2.0'
info: {title: Pets, version: '1'}
x-webhooks: {newPet: {post: {parameters: [{in: body, name: pet, schema: {$ref: '#/definitions/Pet'}}]}}}
definitions: {Pet: {properties: {name: {type: string}}}}
"""
    assert convert(saved(swagger)).spec.events["newPet"].payload == Named("Pet")


def test_an_update_keeps_where_the_payload_is(saved):
    wider = PETS.replace("    type: {const", "    region: {type: string}\n                type: {const")
    for old, new in ((PETS, wider), (wider, PETS)):
        before = convert(saved(old)).spec
        after = convert(saved(new), earlier=Earlier(before)).spec
        assert after.events == before.events
    assert review_documents(saved(PETS), saved(wider)).passed


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        ("name: {type: string}}", "name: {type: string}, age: {type: integer}}", []),
        ("required: [price], ", "", ["FIELD_NOW_OPTIONAL"]),
        ("newPet", "oldPet", ["EVENT_REMOVED"]),
        ("X-Signature", "X-Seal", ["WEBHOOK_CHANGED"]),
        ("image/png", "image/gif", ["WEBHOOK_CHANGED"]),
        ("{const: 0}", "{const: 1}", ["UNCHECKED_KEYWORD_CHANGED"]),
    ],
)
def test_two_documents_webhooks_are_reviewed(saved, old, new, rules):
    assert blocking(review_documents(saved(PETS), saved(PETS.replace(old, new)))) == rules
