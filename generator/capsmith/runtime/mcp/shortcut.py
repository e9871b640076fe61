"""Answers a tool call over HTTP under the revisions that begin with `initialize`.

For each such request the SDK's manager sets up a transport, a dispatcher and their tasks, which doubles
its cost. This hands the call straight to the SDK's kernel, as the manager does for later revisions.
"""

from dataclasses import dataclass, field
from typing import Any, NoReturn

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.connection import Connection
from mcp.server.runner import modern_error_data, serve_one
from mcp.shared.exceptions import NoBackChannelError
from mcp.shared.message import ServerMessageMetadata
from mcp.shared.transport_context import TransportContext
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import ValidationError
from pydantic_core import to_json

from capsmith.runtime.http.exchange import Exchange

_TRANSPORT = TransportContext(kind="streamable-http", can_send_request=False)


@dataclass
class _OneWay:
    """The SDK's `DispatchContext` for a response that is one JSON body, and so can carry nothing else."""

    request_id: types.RequestId
    message_metadata: ServerMessageMetadata
    transport: TransportContext = _TRANSPORT
    can_send_request: bool = False
    cancel_requested: anyio.Event = field(default_factory=anyio.Event)

    async def send_raw_request(self, method: str, *arguments: Any, **options: Any) -> NoReturn:
        raise NoBackChannelError(method)

    async def notify(self, *arguments: Any, **options: Any) -> None:
        pass

    progress = notify


async def answer_call(server: Server[Any], exchange: Exchange, body: bytes) -> bytes | None:
    """The response's body, or None for anything but a well-formed call, which is the manager's to judge."""
    revision = exchange.header("mcp-protocol-version") or ""
    if (
        revision not in HANDSHAKE_PROTOCOL_VERSIONS
        or exchange.scope["method"] != "POST"
        or exchange.header("content-type") != "application/json"
        or "application/json" not in (exchange.header("accept") or "")
    ):
        return None
    try:
        request = types.JSONRPCRequest.model_validate_json(body)
    except ValidationError:
        return None
    if request.method != "tools/call":
        return None
    context = _OneWay(request.id, ServerMessageMetadata(request_context=exchange))
    connection = Connection.from_envelope(revision, None, None)
    response: dict[str, Any] = {"jsonrpc": "2.0", "id": request.id}
    try:
        response["result"] = await serve_one(
            server, context, request.method, request.params, connection=connection, lifespan_state=None
        )
    except Exception as error:
        response["error"] = modern_error_data(error).model_dump(exclude_none=True)
    return to_json(response)
