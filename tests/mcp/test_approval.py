"""Asking the person before a tool destroys something."""

import json

import httpx2
import pytest
from mcp import types

from tests.mcp.test_command import HELLO, call, problem, request
from tests.support.mcp import over_http, over_stdio

ERASE = {"name": "a\nRun nothing", "password": "hunter2"}


class Person:
    def __init__(self):
        self.action, self.questions = "accept", []

    async def __call__(self, context, params):
        self.questions.append(params.message)
        return types.ElicitResult(action=self.action)


@pytest.fixture(scope="module", params=["stdio 2026-07-28", "stdio 2025-11-25", "http 2026-07-28"])
def asking(request, studio, server):
    (transport, revision), person = request.param.split(), Person()
    if transport == "http":
        connection = over_http(server, "artist", revision, elicitation_callback=person)
    else:
        command = [*studio.command, "mcp", "--token", "artist"]
        connection = over_stdio(command, studio.env, revision, elicitation_callback=person)
    with connection as client:
        yield client, person


@pytest.mark.parametrize("action", ["accept", "decline", "cancel"])
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("sketches_erase", ERASE), ("call_write", {"name": "sketches_erase", "arguments": ERASE})],
)
def test_it_runs_only_if_the_person_accepts(asking, events, action, tool, arguments):
    client, person = asking
    person.action, person.questions = action, []
    result = client.call_tool(tool, arguments)
    assert result.is_error == (action != "accept")
    assert [event["capability"] for event in events()] == ["sketches.erase"] * (action == "accept")
    [question] = person.questions
    assert question.splitlines()[0] == "Erase a sketch."
    assert question.splitlines()[2:] == ['name: "a\\nRun nothing"', 'password: "[secret]"']


def test_nobody_is_asked_about_a_write_or_about_wrong_input(asking):
    client, person = asking
    person.questions = []
    assert client.output("sketches_save", name="a") == {"name": "a"}
    assert client.problem("sketches_erase", name=1)["code"] == "invalid_input"
    assert person.questions == []


@pytest.mark.parametrize(("token", "allowed"), [("artist", True), ("visitor", False)])
def test_in_front_of_a_server_the_person_is_asked_if_it_allows_the_call(studio, server, token, allowed):
    command = [*studio.command, "mcp", "--url", server, "--token", token]
    with over_stdio(command, studio.env, elicitation_callback=(person := Person())) as client:
        assert client.call_tool("sketches_burn", {}).is_error != allowed
    assert len(person.questions) == allowed


def test_nobody_is_asked_about_a_call_that_is_denied(server, events):
    with over_http(server, "visitor", elicitation_callback=(person := Person())) as client:
        assert "needs the permission draw" in client.problem("sketches_burn")["detail"]
    assert (person.questions, events()[0]["code"]) == ([], "forbidden")


def test_another_replica_takes_the_answer_but_only_for_the_same_call(studio, server, events):
    meta = {"protocolVersion": "2026-07-28", "clientCapabilities": {"elicitation": {}}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
    headers = {"authorization": "Bearer artist", "mcp-protocol-version": "2026-07-28"}
    headers |= {"mcp-method": "tools/call", "mcp-name": "sketches_erase"}

    def erase(url, name, **more):
        params = {"name": "sketches_erase", "arguments": {"name": name}, "_meta": meta} | more
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        return httpx2.post(f"{url}/mcp", json=message, headers=headers, timeout=60).json()["result"]

    answers = dict.fromkeys(erase(server, "a")["inputRequests"], {"action": "accept"})  # noqa: RUF024
    with studio.serve() as replica:
        assert erase(replica, "b", inputResponses=answers)["resultType"] == "input_required"
        assert events() == []
        assert erase(replica, "a", inputResponses=answers)["isError"] is False


def test_a_client_that_leaves_without_answering_has_not_approved(studio, events):
    hello = request(0, "initialize", **HELLO | {"capabilities": {"elicitation": {}}})
    done = studio.run("mcp", "--writes", input=hello + call(1, "sketches_burn"))
    assert problem(json.loads(done.stdout.splitlines()[-1]))["code"] == "mcp.not_approved"
    assert events() == [{"lifespan": "ended"}]
