"""What the language has for the sake of imported APIs, from each client, to our server and to another."""

import json
from urllib.parse import unquote

import httpx2
import pytest

from capsmith.diff import review
from capsmith.spec import parse_spec
from tests.importer.test_round_trip import changes
from tests.importer.wire import recording
from tests.support.paths import node_tool
from tests.support.project import Project

SPEC = """\
capsmith: 1
service: {name: wireforms, version: 1.0.0, summary: Wire forms., handlers: wireforms_handlers}
types:
  Line: {fields: {sku: string, count: integer, gift: optional boolean}}
  Payment: {union: {line: Line}, tag: by}
capabilities:
  a.plain: {summary: Plain., access: public, http: GET /a, output: string}
  a.beta: {summary: Beta., access: public, http: 'GET /a?beta=true', input: {q: string}, output: string}
  a.again: {summary: Again., access: public, http: 'GET /a#again', output: string}
  a.exists: {summary: Exists., access: public, http: HEAD /a%20b}
  a.find:
    summary: Find.
    access: public
    http: GET /find
    input: {where: {type: map<list<integer>>, style: brackets}}
    output: json
  a.search:
    summary: Search.
    access: public
    http: GET /search
    input: {page: integer, by: {type: map<list<integer>>, style: flat}}
    output: json
  a.any: {summary: Any., access: public, http: GET /any, open: true, output: json}
  a.pay: {summary: Pay., access: public, output: list<Payment>}
  a.order:
    summary: Order.
    access: public
    http: DELETE /order
    encoding: form
    input: {lines: {type: list<Line>, style: brackets}}
    output: list<Line>
  a.patch:
    summary: Patch.
    access: public
    http: PATCH /a
    media_type: application/merge-patch+json
    input:
      size: {type: number, minimum: 0}
      key: {type: optional string, in: header, wire: Authorization, secret: true}
    output: number
  a.note: {summary: Note., access: public, encoding: multipart, input: {line: optional Line}}
  a.watch: {summary: Watch., access: public, http: GET /watch, output: stream<json>}
"""
HANDLERS = """
def a_plain(ctx, request): return "plain"
def a_beta(ctx, request): return f"beta {request.q}"
def a_again(ctx, request): return "again"
def a_exists(ctx, request): pass
def a_find(ctx, request): return request.where
def a_search(ctx, request): return request.by
def a_any(ctx, request): return request.model_extra
def a_pay(ctx, request): return []
def a_order(ctx, request): return request.lines
def a_patch(ctx, request): return request.size
def a_note(ctx, request): pass
def a_watch(ctx, request): yield 1
"""
LINES = [{"sku": "007", "count": count, "gift": True} for count in range(12)]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("wireforms"), SPEC, {"a": HANDLERS})


@pytest.fixture(scope="module")
def url(project):
    with project.serve() as url:
        yield url


def test_the_server_reads_what_the_python_client_writes(project, url):
    with project.module("client").Client(url) as client:
        assert [client.a.plain(), client.a.beta(q="x"), client.a.again()] == ["plain", "beta x", "plain"]
        assert client.a.find(where={"0": [2, 1], "é": [3]}) == {"0": [2, 1], "é": [3]}
        assert [line.model_dump() for line in client.a.order(lines=LINES)] == LINES
        assert [client.a.patch(size=size) for size in (2**60 + 1, 0.5, 1e300)] == [2**60 + 1, 0.5, 1e300]
        for by in ({}, {"by": [1], "é": [2, 3]}):
            assert client.a.search(page=1, by=by) == by
        assert client.a.any(colour="red") == {"colour": "red"}
        assert client.a.exists() is client.a.note() is None


def test_the_server_reads_what_the_typescript_client_writes(project, url):
    built = project.execute(node_tool(".bin/tsc"), "-p", project.generated / "typescript", "--outDir", "dist")
    assert built.returncode == 0, built.stdout
    project.write("dist/package.json", '{"type": "module"}')
    script = f"""
        import {{ Client }} from "./dist/index.js";
        const {{ a }} = new Client({{ url: "{url}" }});
        const lines = {json.dumps(LINES)};
        const by = {{ é: [3] }};
        const calls = [a.beta({{ q: "x" }}), a.find({{ where: by }}), a.order({{ lines }})];
        calls.push(a.search({{ page: 1, by }}));
        console.log(JSON.stringify(await Promise.all(calls)));
    """
    ran = project.execute("node", project.write("calls.mjs", script))
    assert json.loads(ran.stdout or "null") == ["beta x", {"é": [3]}, LINES, {"é": [3]}], ran.stderr
    with recording() as server:
        note = (
            script.replace(url, server.url).partition("const calls")[0] + "await a.note({ line: lines[0] });"
        )
        project.execute("node", project.write("note.mjs", note))
        assert b'name="line"\r\nContent-Type: application/json\r\n' in server.last.body


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("where[a][0]=x", "where.a.0"),
        ("where[a][0]=1&where[a][0]=2", "where[a][0]"),
        ("where[a]=1&where[a][0]=2", "where[a][0]"),
        ("where[a=1", "where"),
    ],
)
def test_bad_brackets_are_named(url, query, field):
    response = httpx2.get(f"{url}/find?{query}")
    assert (response.status_code, response.json()["errors"][0]["field"]) == (400, field)


def test_empty_brackets_add_items_and_deep_ones_are_refused(url):
    assert httpx2.get(f"{url}/find?where[a][]=1&where[a][]=2").json() == {"a": [1, 2]}
    assert httpx2.get(f"{url}/find?where{'[a]' * 5000}=1").status_code == 413


def test_what_another_server_receives(project):
    with recording() as server, project.module("client").Client(server.url, token="token") as client:
        server.answer = (200, {}, b"1")
        client.a.patch(size=1, key="Basic own")
        sent = server.last.headers
        assert (sent["content-type"], sent["authorization"]) == ("application/merge-patch+json", "Basic own")
        client.a.find(where={"a": [1], "none": []})
        assert unquote(server.last.target) == "/find?where[a][0]=1"
        client.a.note()
        assert server.last.headers["content-type"].startswith("multipart/form-data; boundary=")
        client.a.note(line=LINES[0])
        assert b'name="line"\r\nContent-Type: application/json\r\n' in server.last.body
        client.a.search(page=1, by={"a": [1, 2]})
        assert server.last.target == "/search?page=1&a=1&a=2"


def test_a_new_variant_is_kept(project):
    payments = [{"by": "line", "sku": "a", "count": 1}, {"by": "gold", "grams": 2}, {"by": 3}]
    with recording() as server, project.module("client").Client(server.url) as client:
        server.answer = (200, {}, json.dumps(payments).encode())
        known, new, odd = client.a.pay()
        assert (type(known).__name__, new.by, new.model_dump()) == ("PaymentLine", "gold", payments[1])
        assert odd.model_dump() == payments[2]
        server.answer = (200, {}, b'[{"by": "line"}]')
        with pytest.raises(project.module("errors").UnexpectedResponse, match="sku"):
            client.a.pay()


@pytest.mark.parametrize(
    ("content", "items"),
    [(b'{\n  "a": [\n1]\n}\n', [{"a": [1]}]), (b'{"a":1}\n{"a":2}\n', [{"a": 1}, {"a": 2}])],
)
def test_a_stream_that_is_answered_as_json(project, content, items):
    with recording() as server, project.module("client").Client(server.url) as client:
        server.answer = (200, {"content-type": "application/json"}, content)
        assert list(client.a.watch()) == items


def test_they_survive_the_round_trip(project, tmp_path):
    assert changes(project.spec, tmp_path) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("beta=true", "beta=2"), ("merge-patch", "other"), ("list<Line>, style: brackets", "list<Line>")],
)
def test_changing_one_is_breaking(project, old, new):
    assert any(
        found.verdict == "breaking"
        for found in review(project.spec, parse_spec(SPEC.replace(old, new))).findings
    )
