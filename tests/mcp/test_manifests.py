import json
import re

import pytest
from jsonschema import Draft202012Validator

from capsmith.emit.surfaces.mcp import emit
from capsmith.emit.surfaces.mcp.tools import MAX_INPUT_SCHEMA
from capsmith.spec import load_spec, parse_spec
from tests.support.paths import ROOT


def spec_of(capabilities, types=None, **service):
    service = {"name": "shop", "version": "1", "summary": "Sell."} | service
    capabilities = {name: {"summary": "Do.", "access": "public"} | one for name, one in capabilities.items()}
    document = {"capsmith": 1, "service": service, "types": types or {}, "capabilities": capabilities}
    return parse_spec(json.dumps(document), "spec.yaml")


def tools(spec):
    return json.loads(emit(spec)["mcp/tools.json"])["tools"]


def values_of(key, value):
    if isinstance(value, dict) and key in value:
        yield value[key]
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from values_of(key, member)


@pytest.mark.parametrize("path", ["spec/capabilities.yaml", "tests/services/workshop/spec.yaml"])
def test_tools_are_as_clients_need_them(path):
    for tool in tools(load_spec(ROOT / path)):
        assert re.fullmatch("[a-z0-9_]{1,64}", tool["name"])
        assert "x-capsmith" not in json.dumps(tool)
        for schema in filter(None, (tool["inputSchema"], tool.get("outputSchema"))):
            Draft202012Validator.check_schema(schema)
            assert schema["type"] == "object" and not schema.keys() & {"$ref", "anyOf", "oneOf", "allOf"}
            assert set(values_of("$ref", schema)) == {f"#/$defs/{name}" for name in schema.get("$defs", ())}
            assert schema.get("$defs", {}).keys() <= {"Tree", "Nest"}


@pytest.mark.parametrize(
    ("capability", "hints"),
    [
        ({"http": "GET /a"}, {"readOnlyHint", "idempotentHint"}),
        ({"effect": "read"}, {"readOnlyHint", "idempotentHint"}),
        ({}, {"destructiveHint"}),
        ({"http": "POST /a", "status": 201}, set()),
        ({"http": "POST /a", "status": 201, "effect": "destroy"}, {"destructiveHint"}),
        ({"http": "PATCH /a"}, {"destructiveHint"}),
        ({"http": "PUT /a", "status": 201}, {"destructiveHint", "idempotentHint"}),
        ({"http": "DELETE /a"}, {"destructiveHint", "idempotentHint"}),
        ({"effect": "destroy"}, {"destructiveHint"}),
    ],
)
def test_all_four_annotations_are_stated(capability, hints):
    [tool] = tools(spec_of({"a.b": capability}))
    assert len(tool["annotations"]) == 4
    # This spec has no handlers, so it describes someone else's API.
    assert {name for name, value in tool["annotations"].items() if value} == hints | {"openWorldHint"}


def test_a_service_with_handlers_is_a_closed_world(studio):
    assert {tool["annotations"]["openWorldHint"] for tool in tools(studio.spec)} == {False}


def test_a_plain_key_takes_no_other_field_s_place():
    inner = {"fields": {"size": "string"}}
    fields = {"size": {"type": "integer", "wire": "page[size]"}, "inner": inner}
    [tool] = tools(spec_of({"a.b": {"input": fields}}))
    assert tool["inputSchema"]["required"] == list(tool["inputSchema"]["properties"]) == ["size_2", "inner"]


@pytest.mark.parametrize("last", ["string", "optional T0"])
def test_a_schema_that_would_double_at_each_level_is_cut_and_refuses_nothing_valid(last):
    types = {f"T{n}": {"fields": dict.fromkeys("ab", f"optional T{n + 1}")} for n in range(60)}
    [tool] = tools(spec_of({"a.b": {"input": "T0"}}, types | {"T60": {"fields": {"a": last}}}))
    assert len(json.dumps(tool["inputSchema"])) < 1.2 * MAX_INPUT_SCHEMA
    validator = Draft202012Validator(tool["inputSchema"])
    assert validator.is_valid(json.loads('{"a":' * 50 + "{}" + "}" * 50))
    assert not validator.is_valid({"a": {"b": {"c": {}}}})


def test_the_registry_s_manifest():
    spec = spec_of({"a.b": {}}, url="https://api.example.com/v1/", handlers="shop", summary="Long. " * 30)
    manifest = json.loads(emit(spec)["mcp/server.json"])
    assert (manifest["name"], len(manifest["description"])) == ("com.example.api/shop", 100)
    assert manifest["remotes"][0]["url"] == "https://api.example.com/v1/mcp"


def test_a_client_s_validator_refuses_no_valid_result():
    fields = {
        "price": {"type": "number", "multipleOf": 0.01},
        "name": {"type": "string", "pattern": r"^\p{L}"},
    }
    [tool] = tools(spec_of({"a.b": {"output": {"fields": fields}}}))
    Draft202012Validator(tool["outputSchema"]).validate({"price": 0.07, "name": "Éa"})


def test_a_deep_schema_is_not_mostly_indentation():
    types = {f"T{n}": {"fields": {"a": "string", "next": f"T{n + 1}"}} for n in range(40)} | {"T40": "string"}
    text = emit(spec_of({"a.b": {"input": "T0", "output": "T0"}}, types))["mcp/tools.json"]
    assert len(text) < 2 * len(json.dumps(json.loads(text)))
