"""Swagger 2.0 and OpenAPI 3.2."""

import contextlib
import json

import pytest
import yaml

from capsmith.importer import import_openapi
from tests.importer.conftest import Result
from tests.importer.documents import INTEGER, STRING, array, content, gives, record, ref, takes
from tests.importer.wire import recording
from tests.support.project import Project

SWAGGER = """
swagger: '2.0'
info: {title: Zoo, version: '1'}
host: zoo.example.com
basePath: /v2/
schemes: [http, https]
consumes: [application/json]
produces: [application/json]
securityDefinitions:
  oauth: {type: oauth2, flow: implicit, authorizationUrl: /in, scopes: {feed: Feed the pets.}}
parameters:
  Pet: {name: pet, in: body, required: true, schema: {$ref: '#/definitions/Pet'}}
responses:
  Pet: {description: '', schema: {$ref: '#/definitions/Pet'}, headers: {X-Age: {type: integer}}}
paths:
  /pets:
    get:
      parameters:
        - {name: csv, in: query, type: array, items: {type: integer}}
        - {name: multi, in: query, type: array, items: {type: string}, collectionFormat: multi}
        - {name: tsv, in: query, type: array, items: {type: string}, collectionFormat: tsv}
        - {name: limit, in: query, type: integer, default: 5, maximum: 9, exclusiveMaximum: true}
      responses: {200: {description: '', schema: {type: array, items: {$ref: '#/definitions/Pet'}}}}
    post:
      security: [{oauth: [feed]}]
      parameters: [{$ref: '#/parameters/Pet'}]
      responses: {201: {$ref: '#/responses/Pet'}}
  /pets/{id}/photo:
    parameters: [{name: id, in: path, required: true, type: integer}]
    get: {operationId: photo, produces: [image/png], responses: {200: {description: ''}}}
    put:
      operationId: upload
      parameters:
        - {name: image, in: formData, type: file, required: true}
        - {name: note, in: formData, type: string}
      responses: {200: {description: ''}}
    post:
      operationId: label
      parameters: [{name: words, in: formData, type: array, items: {type: string}}]
      responses: {204: {description: ''}}
x-ms-paths:
  /pets?comp=count: {get: {operationId: count, responses: {200: {schema: {type: integer}}}}}
definitions:
  Pet:
    discriminator: kind
    required: [kind]
    properties: {kind: {type: string}, name: {type: string, x-nullable: true}}
  Cat: {allOf: [{$ref: '#/definitions/Pet'}, {properties: {lives: {type: integer}}}]}
  Dog: {x-discriminator-value: hound, allOf: [{$ref: '#/definitions/Pet'}, {required: [bark]}]}
"""


@pytest.fixture
def swagger(tmp_path):
    def run(**changes):
        document = yaml.safe_load(SWAGGER) | changes
        (tmp_path / "api.json").write_text(json.dumps({k: v for k, v in document.items() if v is not None}))
        return Result(import_openapi(tmp_path / "api.json"))

    return run


def test_swagger_s_declarations(swagger):
    result = swagger()
    assert result.written["service"]["url"] == "https://zoo.example.com/v2"
    assert result.written["permissions"] == {"feed": "Feed the pets."}
    assert list(result.types["Pet"]["union"]) == ["Cat", "hound", "Pet"]
    declared = result.capabilities
    assert declared["pets.list"]["input"]["limit"] == {"type": "integer", "exclusiveMaximum": 9, "default": 5}
    assert declared["pets.list"]["input"]["tsv"]["doc"] == "Write it as values joined by tabs."
    assert list(declared["pets.create"]["output"]["fields"]) == ["body", "x_age"]
    assert (declared["pets.photo"]["output"], "output" in declared["pets.upload"]) == ("file", False)
    assert declared["pets.count"]["http"] == "GET /pets?comp=count"


def test_swagger_without_a_host_and_with_basic_authentication(swagger):
    service = swagger(host=None, securityDefinitions={"oauth": {"type": "basic"}}).spec.service
    assert (service.url, service.prefix, service.auth.scheme) == (None, "/v2", "basic")


def test_swagger_s_requests_on_the_wire(tmp_path):
    (tmp_path / "api.yaml").write_text(SWAGGER)
    project = Project(tmp_path / "project", import_openapi(tmp_path / "api.yaml", "swaggerzoo").text)
    refusal = project.module("errors").UnexpectedResponse
    with recording() as server, project.module("client").Client(server.url, token="t", retries=0) as client:

        def sent(method, **arguments):
            with contextlib.suppress(refusal):
                method(**arguments)
            return server.last

        target = sent(client.pets.list, csv=[1, 2], multi=["a", "b"]).target
        assert target.replace("%2C", ",") == "/pets?csv=1,2&multi=a&multi=b"
        assert json.loads(sent(client.pets.create, body={"kind": "Cat"}).body) == {"kind": "Cat"}
        assert sent(client.pets.label, id=1, words=["a", "b"]).body.replace(b"%2C", b",") == b"words=a,b"
        upload = sent(
            client.pets.upload, id=1, image=project.module("models").File(name="a.png", data=b"PNG")
        )
        assert upload.headers["content-type"].startswith("multipart/form-data") and b"PNG" in upload.body


def test_swagger_s_references_are_relative_to_their_file(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/common.yaml").write_text(
        "Body: {name: b, in: body, schema: {$ref: '#/Toy'}}\nGood: {schema: {$ref: '#/Toy'}}\n"
        "Toy: {properties: {name: {type: string}}}"
    )
    post = (
        "{parameters: [$ref: 'parts/common.yaml#/Body'], responses: {200: {$ref: 'parts/common.yaml#/Good'}}}"
    )
    (tmp_path / "api.yaml").write_text(f"swagger: 2.0\npaths: {{/toys: {{post: {post}}}}}")
    only = Result(import_openapi(tmp_path / "api.yaml")).only
    assert (only["input"], only["output"]) == ("Toy", "Toy")


def test_3_2_s_methods(imported):
    item = {"query": takes(record(a=STRING)), "additionalOperations": {"COPY": {}, "BREW": {}}}
    result = imported({"/pets": item}, version="3.2.0")
    query, copy = result.spec.capabilities.values()
    assert (query.http.method, query.effect, copy.name) == ("QUERY", "read", "pets.copy")
    assert result.warnings == ["skipped: a spec has no method BREW, so this operation is left out"]


def test_3_2_s_references_query_strings_and_tags(imported):
    form = content(record("a", a=INTEGER), "application/x-www-form-urlencoded")
    operation = {
        "tags": ["beta", "pets"],
        "parameters": [{"in": "querystring", "name": "q", "required": True, **form}],
        "security": [{"#/components/securitySchemes/key": []}],
        "responses": {"200": {"content": {"application/jsonl": {"$ref": "#/components/mediaTypes/Pets"}}}},
    }
    own = "https://example.com/api/openapi.json"
    components = {
        "mediaTypes": {"Pets": {"itemSchema": {"$ref": f"{own}#/components/schemas/Pet"}}},
        "securitySchemes": {"other": {"type": "http", "scheme": "basic"}}
        | {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
    }
    tags = [{"name": "beta", "kind": "badge"}, {"name": "pets", "summary": "The pets."}]
    paths, schemas = {"/pets": {"get": operation}}, {"Pet": record(a=STRING)}
    result = imported(paths, schemas, "3.2.0", components=components, tags=tags, **{"$self": own})
    assert (result.only["input"], result.only["output"]) == ({"a": "integer"}, "stream<Pet>")
    assert (result.written["groups"], result.warnings) == ({"pets": "The pets."}, [])
    assert result.written["service"]["auth"] == {"header": "X-Key"}


def test_a_discriminator_with_a_default_needs_no_tag(imported):
    pet = {
        "oneOf": [ref("Cat"), ref("Dog")],
        "discriminator": {"propertyName": "kind", "defaultMapping": "Dog"},
    }
    schemas = {"Pet": pet, "Cat": record("kind", kind=STRING), "Dog": record(kind=STRING)}
    assert (
        imported({"/pets": {"get": gives(array(ref("Pet")))}}, schemas, "3.2.0").types["Pet"] == "Cat | Dog"
    )
