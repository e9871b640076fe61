"""A well-formed call that needs nothing of the client, answered without the SDK's dispatcher.

The dispatcher costs more than the call. The SDK's own checks decide what is well-formed, and nothing is
refused here: any other message goes to the SDK's server.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from mcp import types
from mcp.server import Server
from mcp.shared.inbound import InboundModernRoute, classify_inbound_request
from mcp.types.methods import parse_client_request, serialize_server_result
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import ValidationError
from pydantic_core import from_json, to_json

from capsmith.runtime.log import logger
from capsmith.runtime.mcp.results import ToolCall, call_tool
from capsmith.runtime.mcp.session import Session, protocol_error
from capsmith.runtime.mcp.toolbox import Toolbox
from capsmith.runtime.portable.errors import Internal
from capsmith.runtime.problems import problem_of

if TYPE_CHECKING:
    from capsmith.runtime.mcp.tracing import Tracing

_METHOD = "tools/call"


@dataclass(slots=True)
class DirectCall:
    request: types.JSONRPCRequest
    revision: str
    headers: Mapping[str, str] | None
    call: ToolCall
    progress_token: types.ProgressToken | None


def request_in(message: bytes) -> types.JSONRPCRequest | None:
    try:  # `model_validate_json` would hold the arguments twice.
        return types.JSONRPCRequest.model_validate(from_json(message))
    except ValueError:
        return None


class DirectCalls:
    def __init__(self, server: Server[Any], toolbox: Toolbox, tracing: "Tracing | None") -> None:
        self._toolbox = toolbox
        self._tracing = tracing
        self._signature = {"_meta": {types.SERVER_INFO_META_KEY: server.server_info_stamp}}

    def read(
        self, request: types.JSONRPCRequest, revision: str, headers: Mapping[str, str] | None = None
    ) -> DirectCall | None:
        """`headers` are those of HTTP. None leaves the request to the SDK's server."""
        if request.method != _METHOD:
            return None
        earlier = revision in HANDSHAKE_PROTOCOL_VERSIONS
        if not earlier:
            route = classify_inbound_request({"method": _METHOD, "params": request.params}, headers=headers)
            if not isinstance(route, InboundModernRoute) or route.protocol_version != revision:
                return None
        try:
            params: types.CallToolRequestParams = parse_client_request(
                _METHOD, revision, request.params
            ).params
        except ValidationError:
            return None
        meta = params.meta or {}
        if earlier and types.PROTOCOL_VERSION_META_KEY in meta:
            return None
        call = self._toolbox.plain_call(params.name, params.arguments or {})
        # Under an earlier revision, nobody can be asked over HTTP: the answer might reach another replica.
        if call is None or (call.tool.destroys and not (earlier and headers)):
            return None
        return DirectCall(request, revision, headers, call, meta.get("progress_token"))

    async def answer(self, session: Session, direct: DirectCall) -> bytes:
        request, run = direct.request, partial(call_tool, session, direct.call)
        if self._tracing:
            span = (_METHOD, request.id, request.params or {}, direct.revision, direct.headers)
            run = partial(self._tracing.in_span, run, *span)
        response: dict[str, Any] = {"jsonrpc": "2.0", "id": request.id}
        try:
            result = serialize_server_result(_METHOD, direct.revision, await run())
            signature = {} if direct.revision in HANDSHAKE_PROTOCOL_VERSIONS else self._signature
            return to_json(response | {"result": result | signature}, inf_nan_mode="null")
        except Exception:
            logger.exception("the result of %s could not be sent", direct.call.tool.name)
            return to_json(response | {"error": protocol_error(problem_of(Internal())).error})
