import sys

import httpx2
import pytest
from mcp import MCPError

from tests.mcp.test_command import ENVELOPE
from tests.support.mcp import REVISIONS, over_http
from tests.support.project import Project
from tests.support.servers import serving

PUBLIC = {"about_hours", "about_local"}
HELLO = {"clientCapabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.mark.parametrize("revision", REVISIONS)
@pytest.mark.parametrize(
    ("token", "tools", "code"),
    [
        (None, PUBLIC, "unauthenticated"),
        ("courier", PUBLIC | {"about_me"}, "forbidden"),
    ],
)
def test_a_tool_that_is_not_shown_is_refused_and_observed(server, events, revision, token, tools, code):
    with over_http(server, token, revision) as client:
        assert client.tool_names() == tools
        assert client.problem("sketches_burn", wrong=1)["code"] == code
    assert [(event["capability"], event["code"]) for event in events()] == [("sketches.burn", code)]


@pytest.mark.parametrize("revision", REVISIONS)
@pytest.mark.parametrize(
    ("method", "params", "observed"),
    [
        ("initialize", {}, []),
        ("ping", {}, []),
        ("tools/list", {}, []),
        ("tools/call", {"name": "about_hours"}, []),
        ("tools/call", {"name": "sketches_burn"}, ["unauthenticated"]),
    ],
)
def test_a_token_that_is_not_valid_gets_401(server, events, revision, method, params, observed):
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in HELLO.items()}
    meta["io.modelcontextprotocol/protocolVersion"] = revision
    headers = {"authorization": "Bearer stolen", "mcp-protocol-version": revision, "mcp-method": method}
    headers["mcp-name"] = params.get("name", "none")
    message = LIST | {"method": method, "params": params | {"_meta": meta}}
    response = httpx2.post(f"{server}/mcp", json=message, headers=headers)
    assert (response.status_code, response.json()["detail"]) == (401, "The token is not valid.")
    assert response.headers["www-authenticate"].startswith("Bearer")
    assert [event["code"] for event in events()] == observed


def test_a_failure_to_check_the_token_is_no_empty_list(server):
    with over_http(server, "outage") as client, pytest.raises(MCPError, match="Tokens cannot be checked"):
        client.list_tools()
    with over_http(server, "crashing-token") as client, pytest.raises(MCPError, match="The service failed"):
        client.list_tools()
    assert "cannot look up [secret]" in server.log() and "crashing-token" not in server.log()


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18"])
def test_older_revisions(server, revision):
    def result(method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return httpx2.post(f"{server}/mcp", json=message, headers={"mcp-protocol-version": revision}).json()[
            "result"
        ]

    hello = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    assert result("initialize", protocolVersion=revision, **hello)["protocolVersion"] == revision
    assert result("tools/call", name="about_hours")["content"][0]["text"] == '{"result":[9,17]}'


@pytest.mark.parametrize(
    "revision", [None, "2024-11-05", "2025-03-26", "2025-06-18", *REVISIONS, "2099-01-01"]
)
def test_a_direct_call_is_answered_as_the_sdk_answers_it(server, revision):
    """Only the SDK's server takes `Accept: */*`."""
    file = {"name": "a.png", "media_type": "image/png", "data": "AAAA"}
    calls = [
        {"name": "about_hours"},
        {"name": "about_hours", "arguments": []},
        {"name": "about_hours", "_meta": {"progressToken": 1.5}},
        {"name": "about_hours", "_meta": ENVELOPE},
        {"name": "about_hidden"},
        {"name": "sketches_echo", "arguments": {"extra": {"a": None, "b": 2**70}}},
        {"name": "sketches_echo", "arguments": {"size": "large"}},
        {"name": "sketches_copy", "arguments": {"file": file}},
        {"name": "sketches_strokes", "arguments": {"count": 2, "then": "fail"}},
        {"name": "sketches_burn"},
        {"name": "call_read", "arguments": {"name": "about_me", "fields": ["subject"]}},
        {"name": "call_read", "arguments": {"name": "about_me", "fields": ["["]}},
        {"name": "call_read", "arguments": {"name": "sketches_burn"}},
    ]
    envelope = ENVELOPE if revision in ("2026-07-28", "2099-01-01") else {}
    headers = {"authorization": "Bearer artist", "content-type": "application/json; charset=utf-8"}
    headers |= {"mcp-protocol-version": revision, "mcp-method": "tools/call"} if revision else {}
    with httpx2.Client(headers=headers) as client:
        for params in calls:
            meta = {"_meta": envelope | params.get("_meta", {})}
            message = LIST | {"method": "tools/call", "params": params | meta}
            direct, through_sdk = (
                client.post(
                    f"{server}/mcp", json=message, headers={"accept": one, "mcp-name": params["name"]}
                )
                for one in ("application/json", "*/*")
            )
            assert (direct.status_code, direct.json()) == (through_sdk.status_code, through_sdk.json())


def test_a_call_runs_only_if_its_headers_agree_with_it(server, events):
    message = LIST | {"method": "tools/call", "params": {"name": "about_hours", "_meta": ENVELOPE}}
    agreeing = {"mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "about_hours"}

    def post(*headers):
        return httpx2.post(f"{server}/mcp", json=message, headers=[("accept", "application/json"), *headers])

    for name, value in agreeing.items():
        assert post(*(agreeing | {name: "2099-01-01"}).items()).status_code == 400
        assert post(*agreeing.items(), (name, value)).status_code == 400
    assert events() == []
    assert post(*agreeing.items()).json()["result"]["structuredContent"] == {"result": [9, 17]}


def test_a_call_has_its_request_s_id(server):
    message = LIST | {"method": "tools/call", "params": {"name": "sketches_crash", "arguments": {"key": "k"}}}
    response = httpx2.post(f"{server}/mcp", json=message, headers={"authorization": "Bearer artist"})
    assert response.headers["x-request-id"] in response.json()["result"]["content"][0]["text"]


def test_the_server_s_guard_and_limit_hold_here_too(server):
    url = f"{server}/mcp"
    assert httpx2.post(url, json=LIST).status_code == 200
    assert httpx2.post(url, json=LIST, headers={"origin": "https://example.com"}).status_code == 403
    assert httpx2.post(url, json=LIST | {"params": {"cursor": "x" * 100_000}}).status_code == 413
    assert httpx2.get(url).status_code == 405


@pytest.mark.parametrize(
    ("auth", "headers"),
    [("basic", {"authorization": "Basic dTpw"}), ("{header: X-Key}", {"x-key": "u:p"})],
)
def test_the_token_travels_as_the_spec_says(tmp_path, auth, headers):
    spec = f"""
        capsmith: 1
        service: {{name: keyed, version: 1, summary: Keyed., handlers: keyed, auth: {auth}}}
        roles: {{user: []}}
        capabilities:
          me.get: {{summary: Get., access: authenticated, output: string}}
    """
    handlers = {"me": "def me_get(ctx, request): return ctx.caller.subject"}
    with Project(tmp_path, spec, handlers, {"KEYED_TOKENS": "u:p=user"}).serve() as url:
        assert len(httpx2.post(f"{url}/mcp", json=LIST, headers=headers).json()["result"]["tools"]) == 1
        bearer = {"authorization": "Bearer u:p"}
        assert httpx2.post(f"{url}/mcp", json=LIST, headers=bearer).status_code == 401
        wrong = {name: value.replace("u", "x").replace("dT", "eD") for name, value in headers.items()}
        refusal = httpx2.post(f"{url}/mcp", json=LIST, headers=wrong)
        assert (refusal.status_code, refusal.json()["detail"]) == (401, "The token is not valid.")


def test_no_result_makes_a_message_larger_than_the_limit(tmp_path):
    spec = """
        capsmith: 1
        service: {name: sized, version: 1, summary: Sized., handlers: sized}
        capabilities:
          get.file: {summary: Get., access: public, input: {size: integer}, output: file}
          get.text: {summary: Get., access: public, input: {size: integer}, output: string}
          get.lines: {summary: Get., access: public, input: {size: integer}, output: stream<string>}
    """
    handlers = """
        def get_file(ctx, request):
            return {"name": "a.txt", "media_type": "text/plain", "data": b"a" * request.size}
        def get_text(ctx, request):
            return "a" * request.size
        def get_lines(ctx, request):
            yield from ["a" * 1000] * (request.size // 1000)
    """

    def result(tool, size):
        message = LIST | {"method": "tools/call", "params": {"name": tool, "arguments": {"size": size}}}
        response = httpx2.post(f"{url}/mcp", json=message)
        assert len(response.content) <= 100_000
        return response.json()["result"]

    with Project(tmp_path, spec, {"get": handlers}, {"SIZED_MAX_BODY": "100000"}).serve() as url:
        as_json, as_text = (block["text"] for block in result("get_file", 20_000)["content"])
        assert ("YWFh" in as_json, as_text) == (True, "a" * 20_000)
        note, as_text = (block["text"] for block in result("get_file", 40_000)["content"])
        assert ("too large to repeat" in note, as_text) == (True, "a" * 40_000)
        assert len(result("get_file", 72_000)["structuredContent"]["data"]) == 96_000
        assert len(result("get_text", 99_000)["structuredContent"]["result"]) == 99_000
        assert result("get_lines", 200_000)["structuredContent"]["truncated"]
        for tool, size in [("get_file", 76_000), ("get_file", 200_000), ("get_text", 100_000)]:
            refused = result(tool, size)
            assert refused["isError"] and "The call succeeded, but" in refused["content"][0]["text"]


def test_a_mounted_app(studio):
    studio.write(
        "outer.py",
        """
        from fastapi import FastAPI
        from studio_api.asgi import app as inner
        app = FastAPI()
        app.mount("/studio", inner)
        """,
    )
    with serving([sys.executable, "-m", "uvicorn", "outer:app"], studio.env, studio.folder) as url:
        for revision in REVISIONS:
            with over_http(f"{url}/studio", "visitor", revision) as client:
                assert client.output("about_me")["subject"] == "visitor"
