import httpx2
import pytest
from mcp import MCPError

from tests.support.mcp import REVISIONS, over_http

PUBLIC = {"about_hours", "about_local"}
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.mark.parametrize("revision", REVISIONS)
@pytest.mark.parametrize(
    ("token", "tools", "code"),
    [
        (None, PUBLIC, "unauthenticated"),
        ("stolen", PUBLIC, "unauthenticated"),
        ("courier", PUBLIC | {"about_me"}, "forbidden"),
    ],
)
def test_a_tool_that_is_not_shown_is_refused_and_observed(server, events, revision, token, tools, code):
    with over_http(server, token, revision) as client:
        assert client.tool_names() == tools
        assert client.problem("sketches_burn", wrong=1)["code"] == code
    assert [(event["capability"], event["code"]) for event in events()] == [("sketches.burn", code)]


def test_a_failure_to_check_the_token_is_no_empty_list(server):
    with over_http(server, "outage") as client, pytest.raises(MCPError, match="Tokens cannot be checked"):
        client.list_tools()
    with over_http(server, "crashing-token") as client, pytest.raises(MCPError, match="The service failed"):
        client.list_tools()
    assert "cannot look up [secret]" in server.log() and "crashing-token" not in server.log()


def test_a_stream_that_stalls_gives_what_it_has(studio):
    with studio.serve(env={"STUDIO_MAX_STREAM_SECONDS": "1"}) as url, over_http(url, "visitor") as client:
        output = client.output("sketches_strokes", count=2, then="wait")
    assert output["truncated"] and output["result"] == [0, 1][: len(output["result"])]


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
