"""A span for each request. The SDK's own would record the caller's text: names, and errors' messages."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial
from typing import Any, TypeVar

from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp.server.context import CallNext, HandlerResult

from capsmith.runtime.telemetry.spans import Telemetry

_T = TypeVar("_T")
_METHODS = ("tools/call", "tools/list", "prompts/get", "prompts/list")


class Tracing:
    def __init__(self, telemetry: Telemetry, tools: Collection[str]) -> None:
        self._telemetry = telemetry
        self._tools = tools

    async def __call__(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        if ctx.method not in _METHODS:
            return await call_next(ctx)
        headers = None if ctx.request is None else dict(ctx.request.headers)
        answer = partial(call_next, ctx)
        return await self.in_span(
            answer, ctx.method, ctx.request_id, ctx.params or {}, ctx.protocol_version, headers
        )

    async def in_span(
        self,
        answer: Callable[[], Awaitable[_T]],
        method: str,
        request_id: object,
        params: Mapping[str, Any],
        revision: str,
        headers: Mapping[str, str] | None,
    ) -> _T:
        """Nothing has checked `params` yet."""
        name = params.get("name") if method == "tools/call" else None
        tool = name if isinstance(name, str) and name in self._tools else None
        meta = params["_meta"] if isinstance(params.get("_meta"), dict) else None
        with self._telemetry.mcp(method, tool, request_id, revision, meta, headers) as attributes:
            try:
                result = await answer()
            except MCPError as error:
                attributes |= dict.fromkeys(("error.type", "rpc.response.status_code"), str(error.error.code))
                raise
            if isinstance(result, dict) and result.get("isError"):
                attributes["error.type"] = "tool_error"
            return result
