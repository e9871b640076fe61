import json

import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator

from capsmith.emit.surfaces.openapi import emit
from capsmith.spec import load_spec, parse_spec
from tests.support.paths import BOOKSHOP, ROOT

AWKWARD = ROOT / "tests/services/awkward/spec.yaml"


def document(spec):
    files = emit(spec)
    return json.loads(files["openapi.json"])


@pytest.fixture(scope="module")
def awkward():
    return document(load_spec(AWKWARD))


@pytest.mark.parametrize(
    "path", ["spec/capabilities.yaml", "tests/services/workshop/spec.yaml", AWKWARD, BOOKSHOP], ids=str
)
def test_the_validator_accepts_it(path):
    spec = load_spec(ROOT / path)
    found = document(spec)
    OpenAPIV31SpecValidator(found).validate()
    names = [
        operation["operationId"] for methods in found["paths"].values() for operation in methods.values()
    ]
    assert sorted(names) == sorted(capability.name for capability in spec.on("http"))


@pytest.mark.parametrize(
    ("auth", "scheme"),
    [
        ("bearer", {"type": "http", "scheme": "bearer"}),
        ("basic", {"type": "http", "scheme": "basic"}),
        ("{header: X-API-Key}", {"type": "apiKey", "in": "header", "name": "X-API-Key"}),
    ],
)
def test_auth_schemes(auth, scheme):
    spec = parse_spec(AWKWARD.read_text().replace("{header: X-API-Key}", auth), "spec.yaml")
    assert document(spec)["components"]["securitySchemes"] == {"token": scheme}


def test_routes_that_differ_only_in_a_name_share_a_path(awkward):
    methods = awkward["paths"]["/things/{id}"]
    assert list(methods) == ["get", "delete", "put"]
    assert methods["delete"]["parameters"][0]["name"] == "id"


def test_a_list_that_may_be_empty_may_be_absent(awkward):
    parameters = awkward["paths"]["/things/{id}"]["get"]["parameters"]
    assert [parameter["name"] for parameter in parameters if parameter["required"]] == ["id", "sizes"]


def test_files_are_binary_and_records_in_a_form_are_json(awkward):
    upload = awkward["paths"]["/things/upload"]["post"]
    form = upload["requestBody"]["content"]["multipart/form-data"]
    assert form["schema"]["properties"]["pages"]["items"]["format"] == "binary"
    assert form["encoding"] == {"about": {"contentType": "application/json"}}
    assert upload["responses"]["200"]["content"]["*/*"]["schema"]["format"] == "binary"
    assert upload["responses"]["200"]["headers"]["ETag"]["required"]


def test_errors_that_share_a_status_are_told_apart_by_their_code(awkward):
    responses = awkward["paths"]["/things/{id}"]["get"]["responses"]
    assert list(responses) == ["200", "400", "401", "403", "404", "500", "503", "4XX"]
    schema = responses["404"]["content"]["application/problem+json"]["schema"]
    assert list(schema["discriminator"]["mapping"]) == ["gone", "not_found"]
    assert "Retry-After" in awkward["components"]["responses"]["busy"]["headers"]


def test_what_is_not_on_http_leaves_no_trace(awkward):
    assert "only_for_tools" not in json.dumps(awkward)
