"""From the URL alone to a tool call, with the official client."""

import anyio
import httpx2
import pytest
from mcp import Client, types
from mcp.client.oauth import BrowserAuth, ServerSettings
from mcp.client.streamable_http import streamable_http_client

from tests.oidc.conftest import bearer
from tests.oidc.provider import browse
from tests.oidc.test_rights import METADATA, mounted
from tests.support.mcp import REVISIONS

HEADERS = {"accept": "application/json, text/event-stream", "mcp-protocol-version": "2025-11-25"}


def signed_in(url, work, revision="2026-07-28", scopes=None, **options):
    """What the work returns, and how often the user was sent to sign in."""
    visits = []

    async def main():
        async def open_url(address):
            visits.append(address)
            browser.start_soon(anyio.to_thread.run_sync, browse, address)

        settings = scopes and {url: ServerSettings(scopes=scopes)}
        auth = BrowserAuth("tests", open_url=open_url, server_settings=settings)
        async with (
            anyio.create_task_group() as browser,
            httpx2.AsyncClient(auth=auth, timeout=60) as http,
            Client(
                streamable_http_client(url, http_client=http), mode=REVISIONS[revision], **options
            ) as client,
        ):
            return await work(client)

    return anyio.run(main), len(visits)


@pytest.mark.parametrize(
    ("revision", "options"), [("2026-07-28", {}), ("2025-11-25", {"wrap": mounted, "path": "/diary"})]
)
def test_a_client_needs_only_the_url(serve, revision, options):
    async def work(client):
        return (await client.call_tool("notes_shared", {})).structured_content

    seen, visits = signed_in(f"{serve(**options)}/mcp?tenant=south", work, revision)
    assert seen == {"subject": "ada", "tenant": "south", "permissions": ["notes.read", "notes.write"]}
    assert visits == 1


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_client_steps_up_to_a_tool_that_it_is_shown(serve, revision):
    async def work(client):
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert "notes_write" in names and "notes_burn" not in names
        assert (await client.call_tool("notes_burn", {})).is_error
        return [
            (await client.call_tool(name, {})).structured_content for name in ("notes_read", "notes_write")
        ]

    (before, after), visits = signed_in(f"{serve()}/mcp", work, revision, ["notes.read"])
    assert (before["permissions"], after["permissions"]) == (["notes.read"], ["notes.read", "notes.write"])
    assert visits == 2


def test_a_client_steps_up_to_a_tool_that_needs_approval_and_then_asks(serve):
    questions = []

    async def person(context, question):
        questions.append(question.message)
        return types.ElicitResult(action="accept")

    async def work(client):
        return await client.call_tool("call_write", {"name": "notes_tear"})

    url = f"{serve()}/mcp?tools=search"
    result, visits = signed_in(url, work, scopes=["notes.read"], elicitation_callback=person)
    assert (result.is_error, visits, len(questions)) == (False, 2, 1), result


def test_refusals_are_those_of_http(serve, provider, http):
    url = serve()
    where = f'resource_metadata="{url}{METADATA}/mcp"'

    def call(tool, token=None, query="", **arguments):
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        answer = http.post(
            f"{url}/mcp{query}",
            json=message | {"params": {"name": tool, "arguments": arguments}},
            headers=HEADERS | (bearer(token) if token else {}),
        )
        return answer.status_code, answer.headers.get("www-authenticate")

    assert call("notes_about") == (401, f"Bearer {where}")
    assert call("notes_about", provider.mint("other")) == (401, f'Bearer error="invalid_token", {where}')
    narrow = provider.mint(url, roles="writer", scope="notes.read")
    step_up = (403, f'Bearer error="insufficient_scope", scope="notes.write", {where}')
    assert call("notes_write", narrow) == call("notes_follow", narrow) == step_up
    assert call("notes_write", narrow, "?read_only=true") == (200, None)
    assert call("notes_read", "own") == (200, None)
