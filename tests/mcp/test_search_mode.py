"""The four tools that stand in for all the others."""

import json

import httpx2
import pytest
from jsonschema import Draft202012Validator

from tests.mcp.test_command import call, converse, names, problem, request
from tests.support.mcp import REVISIONS, over_http
from tests.support.project import Project

FOUR = {"search_capabilities", "describe_capability", "call_read", "call_write"}
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def found(client, query, **options):
    return [one["name"] for one in client.output("search_capabilities", query=query, **options)["results"]]


@pytest.fixture(scope="module", params=REVISIONS)
def agent(request, server):
    with over_http(server, "artist", request.param, "?tools=search") as client:
        yield client


def test_four_tools_with_true_hints(agent):
    tools = agent.list_tools().tools
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
        name: name != "call_write" for name in FOUR
    }
    assert {tool.name for tool in tools if tool.annotations.destructive_hint} == {"call_write"}


def test_search_describe_and_call(agent, events):
    assert agent.output("search_capabilities", query="store a sketch")["results"][0] == {
        "name": "sketches_save",
        "summary": "Save a sketch, slowly and noisily.",
        "effect": "write",
        "http": "PUT /sketches/{name}",
    }
    described = agent.output("describe_capability", name="sketches_save")
    assert (described["call_with"], described["returns"]) == ("call_write", {"name": "string"})
    Draft202012Validator(described["inputSchema"]).validate(described["example"])
    assert agent.output("call_write", name="sketches.save", arguments=described["example"]) == {
        "name": "text"
    }
    assert (events()[-1]["capability"], events()[-1]["surface"]) == ("sketches.save", "mcp")
    assert agent.output("about_hours") == agent.output("call_read", name="about_hours", arguments=None)


def test_no_query_gives_the_groups(agent):
    groups = agent.output("search_capabilities")["groups"]
    assert groups == [{"name": "about", "count": 3}, {"name": "sketches", "count": 7}]
    assert found(agent, "", group="About") == ["about_hours", "about_me", "about_local"]
    assert agent.output("search_capabilities", group="about", limit=1)["more"].startswith("2 more")


def test_call_read_refuses_a_write(agent, events):
    assert "use call_write" in agent.problem("call_read", name="sketches_burn")["detail"]
    assert events() == []


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("search_capabilities", {"words": "a"}, "invalid_input"),
        ("search_capabilities", {"group": "briefs"}, "not_found"),
        ("describe_capability", {}, "invalid_input"),
        ("describe_capability", {"name": "about_hidden"}, "not_found"),
        ("describe_capability", {"name": "about_me", "type": "Layer"}, "not_found"),
        ("call_read", {"name": "briefs.list"}, "not_found"),
        ("call_read", {"name": "sketches_echo", "arguments": {"size": "1"}}, "invalid_input"),
        ("call_write", {"name": "sketches_burn", "fields": ["a[b"]}, "invalid_input"),
    ],
)
def test_a_mistake_is_an_error_that_the_model_sees(agent, tool, arguments, code):
    assert agent.problem(tool, **arguments)["code"] == code


def test_a_type_that_was_cut_can_be_opened(agent):
    arguments = agent.output("describe_capability", name="sketches_echo")["inputSchema"]["properties"]
    assert {"size", "revision"} <= arguments.keys()
    assert arguments["layer"]["properties"]["layers"]["items"] == {"cut": "Layer"}
    opened = agent.output("describe_capability", name="sketches_echo", type="Layer")["schema"]
    assert opened["required"] == ["name"]


def test_a_long_result_says_how_to_get_the_rest(agent):
    rows = [{"id": number, "text": "x" * 300} for number in range(200)]
    asked = {"name": "sketches_echo", "arguments": {"extra": rows}}
    assert agent.output("call_read", **asked, fields=["extra[:2].id"]) == {
        "result": {"extra": [{"id": 0}, {"id": 1}]}
    }
    got, fields = [], []
    while fields is not None:
        part = agent.output("call_read", **asked, fields=fields)
        assert len(json.dumps(part)) < 26_000
        got += part["result"]["extra"]
        fields = [part["_omitted"]["too_long"][0].split()[0]] if "_omitted" in part else None
    assert got == rows


def test_a_stream_takes_fields_too(agent):
    asked = {"name": "sketches_strokes", "arguments": {"count": 99}, "fields": ["result[18:]"]}
    assert agent.output("call_read", **asked) == {"result": [18, 19], "truncated": True}


@pytest.mark.parametrize("revision", REVISIONS)
@pytest.mark.parametrize(
    ("token", "query"),
    [
        ("visitor", "?tools=search"),
        ("artist", "?read_only=true"),
        ("artist", "?readOnly"),
        ("artist", "?only=about,sketches.echo&only=sketches.copy"),
    ],
)
def test_a_caller_finds_only_what_it_may_call(server, events, revision, token, query):
    with over_http(server, token, revision, query) as client:
        assert "sketches_burn" not in client.tool_names()
        assert "sketches_echo" in (hits := found(client, "destroy sketches")) and "sketches_burn" not in hits
        assert client.problem("describe_capability", name="sketches_burn")["code"] == "not_found"
        assert client.problem("call_write", name="sketches_burn")["code"] == "forbidden"
        assert client.problem("sketches_burn")["code"] == "forbidden"
    assert [event["code"] for event in events()] == ["forbidden"] * 2


@pytest.mark.parametrize("query", ["tools=some", "read_only=ture", "only=sketch", "only="])
def test_a_wrong_query_is_refused(server, query):
    response = httpx2.post(f"{server}/mcp?{query}", json=LIST)
    assert response.status_code == 400
    assert query.partition("=")[0] in response.json()["error"]["message"]


def test_a_search_with_a_token_that_is_not_valid_gets_401(server):
    message = LIST | {"method": "tools/call", "params": {"name": "search_capabilities"}}
    assert (
        httpx2.post(f"{server}/mcp", json=message, headers={"authorization": "Bearer no"}).status_code == 401
    )


def test_in_front_of_a_server_it_finds_what_the_token_allows(studio, server):
    options = ["--url", server, "--token", "visitor", "--tools", "search"]
    lines = call(2, "search_capabilities", query="sketches"), call(3, "call_write", name="sketches_burn")
    answers, _ = converse(studio, options, request(1, "tools/list"), *lines)
    assert names(answers[1]) == FOUR
    assert {one["effect"] for one in answers[2]["result"]["structuredContent"]["results"]} == {"read"}
    assert problem(answers[3])["code"] == "forbidden"


def test_above_100_offered_tools_it_is_the_default(tmp_path):
    reads = {"summary": "Get.", "access": "public", "effect": "read", "output": "string"}
    capabilities = {f"things.get{n}": reads for n in range(99)} | {"call.read": reads}
    capabilities["things.own"] = reads | {"access": "authenticated", "tenant": "required"}
    service = {"name": "hundred", "version": "1", "summary": "Long. " * 2000, "handlers": "hundred"}
    spec = {"capsmith": 1, "service": service, "roles": {"user": []}, "capabilities": capabilities}
    project = Project(tmp_path, json.dumps(spec), {}, {"HUNDRED_TOKENS": "user=user"})
    with project.serve("--mock") as url:
        with over_http(url) as anyone:
            assert len(anyone.tool_names()) == 100
            assert anyone.output("call_read") == {"result": "text"}  # The spec's own.
        with over_http(url, "user", "2025-11-25") as user:
            assert user.tool_names() == FOUR
            assert user.output("things_get1") == user.output("call_read", name="call_read")
            assert "things_own" not in found(user, "things.own")  # It needs a tenant.
        with over_http(url, "user", query="?tools=all") as user:
            assert len(user.tool_names()) == 101
        assert len(httpx2.post(f"{url}/mcp?tools=search", json=LIST).content) < 6000
    answers, _ = converse(project, ["--url", url, "--token", "user"], request(1, "tools/list"))
    assert names(answers[1]) == FOUR
