"""A capability with its own prefix, and errors in another protocol's shape."""

import json

import httpx2
import jsonschema
import pytest

from capsmith.source.diagnostics import InvalidSource, Source
from capsmith.spec.load import read_spec
from tests.support.project import Project

SPEC = """\
capsmith: 1
service: {name: foreign, version: 1.0.0, summary: Speak SCIM., prefix: /api, handlers: foreign.handlers}
errors:
  user_not_found: {status: 404, doc: No such user., fields: {near: string}}
capabilities:
  users.get:
    summary: Show a user.
    access: public
    prefix: /scim/v2
    http: GET /Users/{id}
    input: {id: string, count: optional integer}
    output: string
    errors: [user_not_found]
    error_format:
      media_type: application/scim+json
      body: {schemas: [scim], error: {id: $path.id, type: $code, status: $status}, detail: $detail}
      codes: {user_not_found: noTarget, invalid_input: invalidValue}
      other_code: other
  users.count: {summary: Count the users., access: authenticated, prefix: /, output: integer}
"""
HANDLERS = """
from foreign_api.errors import UserNotFound

def users_get(ctx, request):
    if request.id == "broken":
        raise RuntimeError("a secret")
    if request.id != "ada":
        raise UserNotFound(near="ada")
    return "Ada"

def users_count(ctx, request):
    return 1
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("foreign"), SPEC, {"users": HANDLERS})
    with project.serve() as server, httpx2.Client(base_url=str(server), trust_env=False) as http:
        yield project, http


def test_a_route_can_leave_the_prefix(served):
    _, http = served
    assert http.get("/scim/v2/Users/ada").json() == "Ada"
    assert http.get("/api/Users/ada").status_code == 404
    assert http.post("/users/count").json()["code"] == "unauthenticated"


@pytest.mark.parametrize(
    ("target", "user", "status", "code", "detail"),
    [
        ("b%2F%C3%A9", "b/é", 404, "noTarget", "No such user."),
        ("ada?count=x", "ada", 400, "invalidValue", "The input is not valid. count: "),
        ("broken", "broken", 500, "other", "The service failed."),
    ],
)
def test_errors_have_the_shape_that_openapi_states(served, target, user, status, code, detail):
    project, http = served
    response = http.get(f"/scim/v2/Users/{target}")
    assert (response.status_code, response.headers["content-type"]) == (status, "application/scim+json")
    assert response.headers["vary"] == "accept"
    body = response.json()
    operation = json.loads((project.generated / "openapi.json").read_text())["paths"]["/scim/v2/Users/{id}"]
    content = operation["get"]["responses"][str(status)]["content"]
    jsonschema.validate(body, content["application/scim+json"]["schema"])
    assert body.pop("detail").startswith(detail)
    assert body == {"schemas": ["scim"], "error": {"id": user, "type": code, "status": status}}


def test_the_generated_client_still_gets_the_declared_error(served):
    project, http = served
    with (
        project.module("client").Client(str(http.base_url)) as client,
        pytest.raises(project.module("errors").UserNotFound) as raised,
    ):
        client.users.get(id="bob")
    assert raised.value.near == "ada"


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("$path.id", "$path.key", "there is no value '$path.key'"),
        ("{user_not_found: noTarget", "{user_missing: noTarget", "there is no error 'user_missing'"),
        ("noTarget", "[noTarget]", "must be text or a whole number"),
        ("[scim]", "[.inf]", "JSON has no inf"),
        ("/scim/v2", "scim", "a path starts with '/'"),
        ("prefix: /,", "prefix: /, http: GET /healthz,", "the server itself answers"),
    ],
)
def test_a_mistake_is_named(right, wrong, message):
    with pytest.raises(InvalidSource) as raised:
        read_spec(Source(SPEC.replace(right, wrong), "spec.yaml"))
    [found] = raised.value.diagnostics
    assert message in found.message
