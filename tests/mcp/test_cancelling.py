"""Over HTTP. The stream under test would stall for 25 seconds, and then be cut anyway."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.support.mcp import REVISIONS, over_http
from tests.support.servers import wait_for

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
SOON = 15


def post(server, headers, **message):
    return httpx2.post(f"{server}/mcp", json={"jsonrpc": "2.0"} | message, headers=headers, timeout=60)


def connect(server, revision):
    headers = {"authorization": "Bearer artist", "accept": "application/json, text/event-stream"}
    label = post(server, headers, id=0, method="initialize", params=HELLO).headers["mcp-session-id"]
    return headers | {"mcp-session-id": label, "mcp-protocol-version": revision}


# The first is answered without the SDK.
@pytest.mark.parametrize("revision", ["2025-11-25", "2025-03-26"])
def test_a_notification_closes_the_stream_of_its_own_client_only(server, events, revision):
    first, second = connect(server, revision), connect(server, revision)

    def follow(headers, count):
        params = {"name": "sketches_strokes", "arguments": {"count": count, "then": "dawdle"}}
        return post(server, headers, id=7, method="tools/call", params=params)

    def cancel(headers):
        sent = post(server, headers, method="notifications/cancelled", params={"requestId": 7})
        assert sent.status_code == 202

    with ThreadPoolExecutor() as threads:
        calls = threads.submit(follow, first, 1), threads.submit(follow, second, 2)
        wait_for(lambda: {"dawdling": 1} in events() and {"dawdling": 2} in events())
        cancel(second | {"authorization": "Bearer visitor"})
        cancel(first)
        wait_for(lambda: {"closed": 1} in events(), SOON)
        assert calls[0].result().json()["result"]["structuredContent"]["truncated"]
        assert not calls[1].done()
        cancel(second)
        wait_for(lambda: sum("code" in event for event in events()) == 2, SOON)


@pytest.mark.parametrize("revision", REVISIONS)
def test_the_official_client_s_way_of_giving_up_closes_a_stream(server, events, revision):
    async def give_up(client):
        call = asyncio.create_task(client.call_tool("sketches_strokes", {"count": 3, "then": "dawdle"}))
        await asyncio.to_thread(wait_for, lambda: {"dawdling": 3} in events())
        call.cancel()

    with over_http(server, "artist", revision) as client:
        client.run(give_up)
        wait_for(lambda: {"closed": 3} in events() and "code" in events()[-1], SOON)
