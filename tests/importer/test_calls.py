"""An imported API's credentials and pages, judged by what reaches a server from each surface."""

import base64
import json
import logging
import subprocess
import sys
from urllib.parse import unquote

import pytest

from capsmith.importer import import_openapi
from tests.clients.callers import CliCaller, Failed, PythonCaller
from tests.clients.conftest import callers, kind, scripted  # noqa: F401
from tests.clients.scripted import answer
from tests.importer.documents import INTEGER, STRING, array, content, gives, parameter, record, ref
from tests.importer.test_round_trip import changes
from tests.support.project import Project

KEY = "k3y/with+signs"
BOOLEAN, URL = {"type": "boolean"}, STRING | {"format": "uri"}
THINGS = array(ref("Thing"))
SCHEMES = {
    "key": {"type": "apiKey", "in": "query", "name": "api_key"},
    "mail": {"type": "apiKey", "in": "header", "name": "X-Mail"},
    "appKey": {"type": "apiKey", "in": "header", "name": "X-Key"},
    "login": {"type": "http", "scheme": "basic"},
}


def listing(schema, **inputs):
    return {"parameters": [parameter(name, "query", one) for name, one in inputs.items()], **gives(schema)}


OPERATIONS = {
    "cursor": listing(
        record(items=THINGS, metadata=record(**{"continue": STRING})),
        resourceVersion=STRING,
        **{"continue": STRING},
    ),
    "last": listing(record(data=THINGS, has_more=BOOLEAN), starting_after=STRING, ending_before=STRING),
    "offset": listing(record(things=THINGS, total=INTEGER), offset=INTEGER),
    "page": listing(THINGS, page=INTEGER | {"default": 1}, per_page=INTEGER),
    "counted": listing(record(data=THINGS, meta=record(page=INTEGER, totalPages=INTEGER)), page=INTEGER),
    "url": listing(record(value=THINGS, **{"@odata.nextLink": URL})),
    "link": {"responses": {"200": content(THINGS) | {"headers": {"Link": {"schema": STRING}}}}},
    "pair": {
        "security": [{"mail": [], "appKey": []}, {"login": []}],
        "parameters": [parameter("x-mail", "header", required=True)],
        **gives(record(born=STRING | {"format": "date-time"}, photo=STRING | {"format": "byte"})),
    },
    "watch": {"responses": {"200": {"content": {"text/event-stream": {"schema": ref("Thing")}}}}},
    "since": listing(record(), at=STRING | {"format": "date-time"}),
}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    paths = {
        f"/{name}": {"get": one | {"x-capsmith-name": f"things.{name}"}} for name, one in OPERATIONS.items()
    }
    document = {
        "openapi": "3.1.0",
        "info": {"title": "Outside", "version": "1"},
        "security": [{"key": []}],
        "paths": paths,
        "components": {"securitySchemes": SCHEMES, "schemas": {"Thing": record("id", id=STRING)}},
    }
    (folder / "openapi.json").write_text(json.dumps(document))
    return Project(folder, import_openapi(folder / "openapi.json").text)


@pytest.fixture(params=["python", "async", "typescript", "cli"])
def send(request, callers, api, monkeypatch):  # noqa: F811
    """A paged capability gives the items of every page."""
    if request.param != "cli":
        return callers(request.param, api)

    def command(url, name, document=None, token=None, credentials=()):
        for key in credentials:
            monkeypatch.setenv(f"OUTSIDE_CREDENTIAL_{key.upper()}", credentials[key])
        paging = api.spec.capabilities[name].http.wire.paging
        output = CliCaller(api)(url, name, document, token, *(["--all"] if paging else []))
        for key in paging.items if paging else ():
            output = output[key]
        return output

    return command


def things(ids):
    return [{"id": one} for one in ids]


# The capability, its input, the server's answers, and each request's query.
WALKS = {
    "a cursor, past an empty page": (
        "cursor",
        {"resourceVersion": "7"},
        [
            answer({"items": things("ab"), "metadata": {"continue": "x="}}),
            answer({"items": [], "metadata": {"continue": "y"}}),
            answer({"items": things("c"), "metadata": {"continue": ""}}),
        ],
        ["resourceVersion=7", "continue=x=", "continue=y"],
    ),
    "the last item": (
        "last",
        {},
        [answer({"data": things("ab"), "has_more": True}), answer({"data": things("c"), "has_more": False})],
        ["", "starting_after=b"],
    ),
    "backwards": (
        "last",
        {"ending_before": "z"},
        [answer({"data": things("ab"), "has_more": True}), answer({"data": things("c"), "has_more": False})],
        ["ending_before=z", "ending_before=a"],
    ),
    "an offset, up to the total": (
        "offset",
        {"offset": 4},
        [answer({"things": things("ab"), "total": 7}), answer({"things": things("c"), "total": 7})],
        ["offset=4", "offset=6"],
    ),
    "numbers, up to an empty page": (
        "page",
        {"per_page": 5},
        [answer(things("ab")), answer(things("c")), answer([])],
        ["per_page=5", "page=2&per_page=5", "page=3&per_page=5"],
    ),
    "numbers that the answer counts from 0": (
        "counted",
        {},
        [
            answer({"data": things("ab"), "meta": {"page": 0, "totalPages": 2}}),
            answer({"data": things("c"), "meta": {"page": 1, "totalPages": 2}}),
        ],
        ["", "page=1"],
    ),
    "a URL": (
        "url",
        {},
        [
            answer({"value": things("ab"), "@odata.nextLink": "/more?$skip=2#a"}),
            answer({"value": things("c")}),
        ],
        ["", "$skip=2"],
    ),
    "a Link header": (
        "link",
        {},
        [
            answer(
                things("ab"), link='</l?p=9>; title="a, <b>"; rel=last, <?p=2&api_key=old>; rel="first next"'
            ),
            answer(things("c"), link='<?p=1>; rel="prev"'),
        ],
        ["", "p=2"],
    ),
}


@pytest.mark.parametrize(("name", "given", "answers", "queries"), WALKS.values(), ids=WALKS)
def test_every_page_is_fetched_with_the_key(send, scripted, name, given, answers, queries):  # noqa: F811
    server = scripted(*answers)
    assert send(server.url, f"things.{name}", given, token=KEY) == things("abc")
    sent = [unquote(one.target.partition("?")[2]) for one in server.received]
    assert sent == [f"{query}&api_key={KEY}".lstrip("&") for query in queries]


@pytest.mark.parametrize(
    ("name", "pages", "cause"),
    [
        ("cursor", [{"items": [], "metadata": {"continue": one}} for one in "xyx"], "same cursor again"),
        ("last", [{"data": things("a"), "has_more": True}] * 2, "same cursor again"),
        ("page", [things("a")] * 2, "same page again"),
        ("url", [{"value": [], "@odata.nextLink": "?again"}] * 2, "same cursor again"),
    ],
)
def test_pages_that_never_end_are_an_error(send, scripted, name, pages, cause):  # noqa: F811
    server = scripted(*map(answer, pages))
    with pytest.raises(Failed, match=cause):
        send(server.url, f"things.{name}")
    assert len(server.received) == len(pages)


def test_a_next_url_at_another_origin_is_not_followed(send, scripted):  # noqa: F811
    other = scripted(answer({"value": []}))
    server = scripted(answer({"value": things("a"), "@odata.nextLink": other.url}))
    with pytest.raises(Failed, match="another origin"):
        send(server.url, "things.url", token=KEY)
    assert other.received == []


def test_a_relative_url_starts_from_the_page_that_gave_it(send, scripted):  # noqa: F811
    links = ["/v2/all?p=2", "?p=3", "rest?p=4", None]
    server = scripted(*(answer({"value": [], "@odata.nextLink": link} if link else {}) for link in links))
    send(server.url, "things.url")
    assert [one.target for one in server.received] == ["/url", "/v2/all?p=2", "/v2/all?p=3", "/v2/rest?p=4"]


def test_a_page_keeps_the_rest_of_its_output(api, scripted):  # noqa: F811
    server = scripted(
        answer({"things": things("ab"), "total": 3}), answer({"things": things("c"), "total": 3})
    )
    with api.module("client").Client(server.url) as client:
        page = client.things.offset()
        assert (page.total, page.output.total, len(page.items), page.has_next_page) == (3, 3, 2, True)
        assert page.next_page().next_page() is None


def test_a_pair_goes_together_and_a_choice_takes_what_is_set(send, scripted):  # noqa: F811
    server = scripted(answer({}))
    with pytest.raises(Failed, match="go together, but app_key is not set"):
        send(server.url, "things.pair", credentials={"mail": "me"})
    send(server.url, "things.pair", token=KEY, credentials={"mail": "me", "app_key": "k"})
    (sent,) = server.received
    assert (sent.target, sent.headers["x-mail"], sent.headers["x-key"]) == ("/pair", "me", "k")


def test_a_named_credential_has_its_own_scheme(send, scripted):  # noqa: F811
    server = scripted(answer({}))
    send(server.url, "things.pair", credentials={"mail": "me", "login": "a:b"})
    assert server.received[0].headers["authorization"] == f"Basic {base64.b64encode(b'a:b').decode()}"


def test_a_key_stays_out_of_errors_and_logs(send, scripted, caplog):  # noqa: F811
    caplog.set_level(logging.INFO)
    server = scripted(answer({"error": f"{KEY} is wrong", "url": "/since?api_key=k3y%2Fwith%2Bsigns"}, 403))
    with pytest.raises(Failed, match="is wrong") as failure:
        send(server.url, "things.since", token=KEY)
    assert "k3y" not in f"{failure.value} {failure.value.body} {caplog.text}"


def events(data):
    return answer(f"event: error\ndata: {json.dumps(data)}\n\n".encode(), content_type="text/event-stream")


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("since", answer(f"Sign in, {KEY}".encode(), content_type="text/html")),
        ("since", answer(rb'["k3y\/with\u002Bsigns", "/?to=api_key%3Dk3y%252fwith%252bsigns"]', 401)),
        ("watch", events(KEY)),
        ("watch", events({"code": "refused", "status": 401, "detail": KEY})),
    ],
)
def test_a_key_is_hidden_however_a_failure_quotes_it(send, scripted, name, reply):  # noqa: F811
    with pytest.raises(Failed) as failure:
        send(scripted(reply).url, f"things.{name}", token=KEY)
    shown = f"{failure.value} {failure.value.body}"
    assert "[secret]" in shown
    assert "k3y" not in shown


def test_a_key_is_hidden_in_an_answer_of_another_type(callers, kind, api, scripted):  # noqa: F811
    with pytest.raises(Failed) as failure:
        callers(kind, api)(scripted(answer([KEY])).url, "things.pair", token=KEY)
    assert failure.value.body == ["[secret]"]


def test_a_dry_run_shows_no_credential(api, monkeypatch):
    monkeypatch.setenv("OUTSIDE_CREDENTIAL_LOGIN", "a:b")
    url, run = "http://127.0.0.1:9", CliCaller(api)
    assert run(url, "things.since", {}, KEY, "--dry-run")["url"] == f"{url}/since?api_key=%5Bsecret%5D"
    assert run(url, "things.pair", {}, None, "--dry-run")["headers"]["authorization"] == "Basic [secret]"


def test_mcp_takes_credentials_from_its_environment(api, scripted):  # noqa: F811
    server = scripted(answer({}))
    opening = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    calls = {"initialize": opening, "tools/list": {}, "tools/call": {"name": "things_pair", "arguments": {}}}
    environment = {
        "PYTHONPATH": api.generated,
        "OUTSIDE_CREDENTIAL_MAIL": "me",
        "OUTSIDE_CREDENTIAL_APP_KEY": "k",
    }
    command = [sys.executable, "-m", api.package, "--url", server.url, "mcp"]
    results = []
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as mcp:
        for number, (method, params) in enumerate(calls.items()):
            message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(message), file=mcp.stdin, flush=True)
            results.append(json.loads(mcp.stdout.readline())["result"])
    tools = {tool["name"]: tool for tool in results[1]["tools"]}
    assert len(tools) == len(OPERATIONS)
    assert not tools["things_pair"]["inputSchema"].get("properties")
    assert "pass the last item's id as starting_after" in tools["things_last"]["description"]
    assert server.received[0].headers["x-key"] == "k"


def test_a_local_time_and_url_safe_base64_are_taken(send, api, scripted):  # noqa: F811
    server = scripted(answer({"born": "2027-01-31T09:30:00", "photo": "-_8"}), answer({}))
    send(server.url, "things.since", {"at": send(server.url, "things.pair")["born"]})
    assert server.received[1].target == "/since?at=2027-01-31T09%3A30%3A00"


def test_the_mock_takes_each_credential_and_its_pages_end(api):
    with api.serve("--mock", env={"OUTSIDE_TOKENS": "key=user,me:k=user"}) as url:
        call = PythonCaller(api)
        for name in OPERATIONS.keys() - {"pair", "since", "watch"}:
            assert len(call(url, f"things.{name}", token="key")) <= 1, name
        assert call(url, "things.pair", credentials={"mail": "me", "app_key": "k"}) == {}
        with pytest.raises(Failed, match="token"):
            call(url, "things.pair", credentials={"mail": "me", "app_key": "wrong"})


def test_our_own_document_keeps_paging_and_credentials(api, tmp_path):
    assert changes(api.spec, tmp_path) == []
    again = import_openapi(tmp_path / "openapi.json").spec
    assert again.service.auth == api.spec.service.auth
    assert [one.http.wire for one in again.capabilities.values()] == [
        one.http.wire for one in api.spec.capabilities.values()
    ]
