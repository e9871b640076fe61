"""Giving up on a request over HTTP: by closing it or, before 2026-07-28, by a notification in another."""

import asyncio
import secrets
from collections.abc import Hashable
from contextlib import suppress

from mcp import types
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import ValidationError
from pydantic_core import from_json

from capsmith.runtime.http.exchange import Exchange, Headers
from capsmith.runtime.mcp.direct import request_in

_LABEL = "mcp-session-id"
# More than any notification needs. A larger body is not worth parsing twice.
_LONGEST_NOTICE = 10_000


def client_label(body: bytes) -> Headers:
    """For the answer to `initialize`. Clients all number their requests alike, and may share a token.

    The label tells them apart. Nothing is kept under it, so any replica can answer the next request.
    """
    if b'"initialize"' in body and (request := request_in(body)) and request.method == "initialize":
        return [(_LABEL.encode(), secrets.token_hex(16).encode())]
    return ()


class Cancellations:
    """The requests of this process that would stop if they were cancelled."""

    def __init__(self) -> None:
        self._waiting: dict[asyncio.Task[None], Hashable] = {}

    async def wait(self, exchange: Exchange, token: str | None, body: bytes) -> None:
        """Until the request that has this body is closed or cancelled."""
        request_id = from_json(body)["id"]
        closed = asyncio.create_task(exchange.until_gone())
        self._waiting[closed] = _identity(exchange, token, request_id)
        try:
            await asyncio.wait([closed])
        finally:
            closed.cancel()
            del self._waiting[closed]

    def notice(self, exchange: Exchange, token: str | None, body: bytes) -> None:
        """Act on the body if it cancels a request."""
        if not self._waiting or len(body) > _LONGEST_NOTICE:
            return
        if exchange.header("mcp-protocol-version") not in (None, *HANDSHAKE_PROTOCOL_VERSIONS):
            return  # Such a client has no label, and closes its request.
        with suppress(ValidationError):
            message = types.JSONRPCNotification.model_validate_json(body)
            if message.method == "notifications/cancelled":
                cancelled = _identity(exchange, token, (message.params or {}).get("requestId"))
                for closed, identity in self._waiting.items():
                    if identity == cancelled:
                        closed.cancel()


def _identity(exchange: Exchange, token: str | None, request_id: object) -> Hashable:
    return token, exchange.header(_LABEL) or exchange.address, str(request_id)
