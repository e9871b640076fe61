"""A span for each request. The SDK's own would record the caller's text: names, and errors' messages."""

from collections.abc import Collection
from typing import Any

from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult

from capsmith.runtime.telemetry.spans import Telemetry

_METHODS = ("tools/call", "tools/list", "prompts/get", "prompts/list")


class Tracing:
    def __init__(self, telemetry: Telemetry, tools: Collection[str]) -> None:
        self._telemetry = telemetry
        self._tools = tools

    async def __call__(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        if ctx.method not in _METHODS:
            return await call_next(ctx)
        name = (ctx.params or {}).get("name") if ctx.method == "tools/call" else None
        tool = name if isinstance(name, str) and name in self._tools else None
        headers = None if ctx.request is None else dict(ctx.request.headers)
        with self._telemetry.mcp(
            ctx.method, tool, ctx.request_id, ctx.protocol_version, ctx.meta, headers
        ) as attributes:
            try:
                result = await call_next(ctx)
            except MCPError as error:
                attributes |= dict.fromkeys(("error.type", "rpc.response.status_code"), str(error.error.code))
                raise
            if isinstance(result, dict) and result.get("isError"):
                attributes["error.type"] = "tool_error"
            return result
