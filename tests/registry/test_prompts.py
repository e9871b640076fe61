"""Prompts as a caller gets them: from a file, through the database and a server."""

import json
from types import SimpleNamespace

import httpx2
import pytest
from mcp import MCPError

from kairo_api import errors
from tests.support.mcp import REVISIONS, over_http, over_stdio
from tests.support.postgres import PASSWORD
from tests.support.site import COMMAND, client, http, refused

TEXT = {"type": "string", "required": True, "description": "Any text."}
SAVED = "key: {}\nname: Saved\nbody: |\n  Caf\u00e9\n  Two\n"


@pytest.fixture(scope="module")
def world(shared):
    own = {"value": TEXT, "other": {"type": "number"}}
    shared.prompt("echo", '{} {"a": 1} {{value}} {"b": {"c": 2}}', placeholders=own)
    shared.prompt("team/a?%2F", "Found")
    shared.prompt("greeting", "{{tenant_name}}/{{tenant_role}}", context_kind="kairo.actor_context")
    shared.prompt("welcome", "{{tenant_name}}", context_kind="kairo.tenant_context")
    (shared.share / "prompts/plain.yaml").write_bytes(SAVED.format("plain").encode())
    (shared.share / "prompts/windows.yaml").write_bytes(
        SAVED.format("windows").replace("\n", "\r\n").encode("utf-8-sig")
    )
    shared.sync()
    admin, member = shared.member("ada", "acme", "tenant_admin"), shared.member("bob", "acme")
    with shared.serve() as server, client(server, member) as api:
        yield SimpleNamespace(site=shared, server=server, api=api, admin=admin, member=member)


@pytest.mark.parametrize(
    "value", ['"Tom" & <Jerry\'s>', r"C:\users\u00e9\n\1", "{{other}} {{> plain}}", "\0\r\n"]
)
def test_a_value_arrives_as_it_was_sent(world, value):
    answer = world.api.prompts.render(key="echo", values={"value": value, "other": 1})
    assert answer.text == '{} {"a": 1} ' + value + ' {"b": {"c": 2}}'


def test_a_key_may_hold_a_slash(world):
    assert world.api.prompts.render(key="team/a?%2F").text == "Found"


def test_a_file_saved_on_windows_renders_like_any_other(world):
    plain, windows = (world.api.prompts.render(key=key).text for key in ("plain", "windows"))
    assert plain == windows == "Caf\u00e9\nTwo\n"


def test_the_context_comes_from_the_caller(world):
    forged = {"tenant_name": "Globex", "tenant_id": "globex", "tenant_role": "owner"}
    answer = world.api.prompts.render(key="greeting", values=forged)
    assert answer.text == "Acme/tenant_member"
    assert set(answer.validation.ignored_values) == set(forged)
    with pytest.raises(errors.Forbidden):
        world.api.prompts.render(key="greeting", values=forged, use_context=False)
    preview = world.site.call("prompts.render", world.admin, key="greeting", values=forged, use_context=False)
    assert preview["text"] == "Globex/owner"
    with refused("placeholder_validation_failed") as problem:
        world.site.call("prompts.render", key="welcome", values=forged)
    assert "--tenant" in problem["detail"]
    by_hand = {"key": "welcome", "values": {"tenant_name": "Globex"}, "use_context": False}
    assert "Globex" in world.site.call("prompts.render", **by_hand)["text"]


def test_every_shipped_prompt_can_be_shown_and_the_debug_ones_render(world):
    for prompt in world.api.prompts.list(limit=1000).items:
        assert world.api.prompts.get(key=prompt.key).source
        if prompt.key.startswith("kairo.") and prompt.execution_mode == "single":
            assert world.api.prompts.render(key=prompt.key).text
            for tenant in ("acme", None):
                assert world.site.call("prompts.render", None, tenant, key=prompt.key)["text"]
    assert {row.key for row in world.api.placeholders.list(context_kind="kairo.tenant_context").items} >= {
        "tenant_id"
    }


def test_a_failed_render_is_logged_and_audited(world):
    with pytest.raises(errors.PlaceholderValidationFailed) as failure:
        world.api.prompts.render(key="echo", values={"other": "text"})
    assert (failure.value.missing, failure.value.mistyped) == (["value"], ["other"])
    [row], [event] = (world.site.items(log, limit=1) for log in ("executions.list", "audit.list"))
    assert (row["key"], row["version"], row["actor"], row["tenant"]) == ("echo", 1, "bob@example.com", "acme")
    assert (row["outcome"], row["error"]) == ("failed", "placeholder_validation_failed")
    assert (event["action"], event["surface"]) == ("prompt.render.failed", "http")
    assert event["request_id"] == row["request_id"]


def test_a_near_key_is_suggested(world):
    with pytest.raises(errors.PromptNotFound) as failure:
        world.api.prompts.render(key="Example.Sumarize")
    assert failure.value.suggestion == "example.summarize"


def test_a_run_continues_only_against_a_named_version(world):
    request = {"key": "example.ticket", "values": {"ticket": "I was charged twice."}}
    first = world.api.prompts.run(**request)
    assert first.status == "needs_model"
    with pytest.raises(errors.InvalidInput):
        world.api.prompts.run(**request, answers={first.call.step: "billing"})
    with pytest.raises(errors.ModeNotImplemented, match="run"):
        world.api.prompts.render(**request)
    with pytest.raises(errors.NothingToRun):
        world.api.prompts.run(key="plain")
    with pytest.raises(errors.NoOutputSchema):
        world.api.prompts.check_output(key="plain", output="{}")


def test_nothing_private_is_kept_or_repeated(world):
    private, answers = "private-words", []
    with http(world.server, world.admin) as session:
        token = session.post("/api/users/bob@example.com/sessions", json={}).json()["token"]
        for path, body in (
            ("prompts/echo/render", {"values": {"value": private, private: 1}}),
            ("prompts/example.ticket/run", {"values": {"ticket": private}}),
            ("prompts/example.extract_contact/check-output", {"output": private}),
        ):
            assert session.post(f"/api/{path}", json=body).is_success
        for path, body in (
            ("prompts/echo/render", {"values": {"value": [private], "other": private}}),
            ("prompts/echo/render", {"values": private}),
            ("prompts/absent/render", {"values": {"value": private}}),
            ("mcp-prompts/echo", {"arguments": {"other": private}}),
            ("config", {"key": "api.key", "value": private, "is_secret": True}),
            ("config", {"key": "api.key", "value": {"ref": "env", "name": private}, "is_secret": True}),
            ("config", {"key": "api.key", "value": {"ref": "env", private: 1}, "is_secret": True}),
            ("sign-in", {"code": private}),
        ):
            answer = session.post(f"/api/{path}", json=body)
            assert answer.is_client_error
            answers.append(answer.text)
    with http(world.server, token + "x") as session:
        answers.append(session.get("/api/prompts").text)
    kept = json.dumps([answers, world.server.log(), world.site.dump()], default=str)
    assert "prompts.render" in world.server.log()
    for secret in (private, token, world.admin, world.member, PASSWORD):
        assert secret not in kept


@pytest.mark.parametrize("revision", REVISIONS)
def test_the_official_mcp_client_lists_and_gets_prompts(world, revision):
    with over_http(world.server, world.member, revision) as member:
        listed = {prompt.name: prompt for prompt in member.list_prompts().prompts}
        assert "example.ticket" not in listed
        assert listed["greeting"].arguments == []
        value, other = listed["echo"].arguments
        assert (value.name, value.description, value.required, other.required) == (
            "value",
            "Any text.",
            True,
            False,
        )
        [message] = member.get_prompt("greeting").messages
        assert (message.role, message.content.text) == ("user", "Acme/tenant_member")
        assert "007" in member.get_prompt("echo", {"value": "007", "other": "1"}).messages[0].content.text
        with pytest.raises(MCPError, match="value"):
            member.get_prompt("echo")
    listing = {"jsonrpc": "2.0", "id": 1, "method": "prompts/list"}
    assert httpx2.post(f"{world.server}/mcp", json=listing).status_code == 401


def test_a_session_over_stdio_ends_with_its_token(world):
    token = world.site.member("carol", "acme")
    with over_stdio([*COMMAND, "mcp"], world.site.env | {"KAIRO_TOKEN": token}) as member:
        assert member.get_prompt("welcome").messages[0].content.text == "Acme"
        world.site.call("sessions.sign_out", token)
        with pytest.raises(MCPError, match="token"):
            member.get_prompt("welcome")
