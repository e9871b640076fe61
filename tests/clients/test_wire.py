"""The requests themselves, for bindings that imported APIs use."""

import base64

import pytest

from tests.clients.callers import Failed
from tests.clients.scripted import answer
from tests.support.project import Project

SPEC = """
capsmith: 1
service: {name: NAME, version: '1', summary: Wires., auth: AUTH}
types:
  Settings:
    fields:
      colour: {type: string, default: red}
      size: optional integer
capabilities:
  wire.patch:
    summary: Change some fields.
    access: authenticated
    http: PATCH /things/{id}
    input: {id: string, mode: {type: string, default: fast}, settings: optional Settings}
  wire.search:
    summary: Search.
    access: authenticated
    http: GET /things
    input:
      page_size: {type: optional integer, wire: 'page[size]'}
      filter: {type: optional Settings, style: brackets}
      states: {type: list<string>, default: [open]}
      ids: {type: optional list<string>, explode: false}
      langs: {type: optional list<string>, in: header, wire: Accept-Language}
    output:
      fields:
        found: {type: list<string>, in: body}
        total: {type: integer, in: header, wire: X-Total}
        warnings: {type: optional list<string>, in: header, wire: X-Warnings}
  wire.form:
    summary: Post a form.
    access: authenticated
    http: POST /form
    encoding: form
    input:
      to: {type: string, wire: To}
      extra: optional json
      ids: {type: optional list<integer>, explode: false}
  wire.text:
    summary: Answer with text.
    access: public
    http: GET /text
    output: string
"""


def generated(tmp_path_factory, name, auth):
    return Project(tmp_path_factory.mktemp(name), SPEC.replace("NAME", name).replace("AUTH", auth))


@pytest.fixture(scope="session")
def keyed(tmp_path_factory):
    return generated(tmp_path_factory, "keyed", "{header: X-API-Key}")


@pytest.fixture(scope="session")
def basic(tmp_path_factory):
    return generated(tmp_path_factory, "basic", "basic")


@pytest.fixture
def call(kind, callers, keyed):
    return callers(kind, keyed)


def test_no_default_is_sent(call, scripted):
    server = scripted(answer(b"", 204))
    call(server.url, "wire.patch", {"id": "a/b?#", "settings": {"size": 1}})
    [request] = server.received
    assert (request.method, request.target) == ("PATCH", "/things/a%2Fb%3F%23")
    assert (request.body, request.headers["content-type"]) == (b'{"settings":{"size":1}}', "application/json")


def test_lists_and_wire_names_in_the_query_and_headers(call, scripted):
    server = scripted(answer(["a"], x_total="12", x_warnings="old, slow"))
    given = {"page[size]": 5, "states": ["a b", "c"], "ids": ["1", "2"], "Accept-Language": ["de", "fr"]}
    output = call(f"{server.url}/base/", "wire.search", given)
    assert output == {"found": ["a"], "X-Total": 12, "X-Warnings": ["old", "slow"]}
    [request] = server.received
    assert request.target == "/base/things?page%5Bsize%5D=5&states=a%20b&states=c&ids=1,2"
    assert request.headers["accept-language"] == "de,fr"


@pytest.mark.parametrize(
    ("given", "cause"),
    [({"states": []}, "would read as the default"), ({"ids": ["a,b"]}, "joined by commas")],
)
def test_a_list_that_would_arrive_changed_is_refused(call, scripted, given, cause):
    server = scripted(answer([]))
    with pytest.raises(Failed, match=cause):
        call(server.url, "wire.search", given)
    assert server.received == []


def test_brackets(call, scripted):
    server = scripted(answer([], x_total="0"))
    call(server.url, "wire.search", {"filter": {"colour": "a&b", "size": 1}, "Accept-Language": []})
    [request] = server.received
    assert request.target == "/things?filter%5Bcolour%5D=a%26b&filter%5Bsize%5D=1"
    assert request.headers["accept-language"] == ""


def test_a_form(call, scripted):
    server = scripted(answer(b"", 204))
    call(server.url, "wire.form", {"To": "+1 2", "extra": "5", "ids": [1, 2]})
    [request] = server.received
    assert request.body == b"To=%2B1+2&extra=%225%22&ids=1%2C2"
    assert request.headers["content-type"] == "application/x-www-form-urlencoded"


def test_a_token_in_its_own_header_stays_with_its_origin(call, scripted):
    other = scripted(answer("moved"))
    server = scripted(answer(b"", 307, location=other.url))
    assert call(server.url, "wire.text", token="secret\n") == "moved"
    assert (server.received[0].headers["x-api-key"], server.received[0].headers["authorization"]) == (
        "secret",
        None,
    )
    assert "secret" not in str(other.received[0].headers)


def test_basic_auth(kind, callers, basic, scripted):
    server = scripted(answer("a"))
    callers(kind, basic)(server.url, "wire.text", token="user:pä:ss")
    assert (
        server.received[0].headers["authorization"]
        == f"Basic {base64.b64encode('user:pä:ss'.encode()).decode()}"
    )
