"""The SDK's server, and the calls that go past it, for either transport."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from mcp import types
from mcp.server import Server, ServerRequestContext

from capsmith.runtime.mcp.approval import hold_for_approval
from capsmith.runtime.mcp.direct import DirectCalls
from capsmith.runtime.mcp.progress import with_progress
from capsmith.runtime.mcp.prompts import get_prompt, list_prompts
from capsmith.runtime.mcp.results import Result
from capsmith.runtime.mcp.search_tools import NAMES as SEARCH_TOOLS
from capsmith.runtime.mcp.session import Session
from capsmith.runtime.mcp.table import PromptSources, Table
from capsmith.runtime.mcp.toolbox import Toolbox
from capsmith.runtime.service import Service
from capsmith.runtime.telemetry import find_telemetry

_Request: TypeAlias = ServerRequestContext[Any]

# Results are plain data, which the SDK checks once, and trims to the client's revision.
_COMPLETE = {"resultType": "complete"}
# A list depends on who asks, and a token may be revoked at any time.
_LIST = _COMPLETE | {"cacheScope": "private", "ttlMs": 0}


def create_server(
    service: Service, table: Table, session_of: Callable[[_Request], Session]
) -> tuple[Server[Any], DirectCalls]:
    toolbox = Toolbox(service, table)

    async def on_list(request: _Request, params: types.PaginatedRequestParams) -> Result:
        return _LIST | {"tools": await toolbox.listed(session_of(request))}

    async def on_call(request: _Request, params: types.CallToolRequestParams) -> Result:
        session = session_of(request)
        hold = partial(hold_for_approval, request, params.input_responses, session)
        call = partial(toolbox.call, name=params.name, arguments=params.arguments or {}, hold=hold)
        # Over HTTP the endpoint sends progress itself.
        if request.request is not None or (request.meta or {}).get("progress_token") is None:
            return await call(session)
        return await with_progress(call, session, request.session.report_progress)

    server: Server[Any] = Server(
        service.name,
        version=service.version,
        description=service.summary,
        instructions=table.instructions,
        # No argument travels in a header. Without this, the SDK would list the tools on every call to see.
        get_tool_input_schema=lambda name: None,
    )
    server.middleware.clear()  # Its own tracing.
    tracing = None
    if telemetry := find_telemetry(service):
        from capsmith.runtime.mcp.tracing import Tracing

        tracing = Tracing(telemetry, {*table.tools, *SEARCH_TOOLS})
        server.middleware.append(tracing)
    server.add_request_handler("tools/list", types.PaginatedRequestParams, on_list)
    server.add_request_handler("tools/call", types.CallToolRequestParams, on_call)
    if table.prompts:
        _add_prompts(server, table.prompts, session_of)
    return server, DirectCalls(server, toolbox, tracing)


def _add_prompts(
    server: Server[Any], sources: PromptSources, session_of: Callable[[_Request], Session]
) -> None:
    async def on_list(request: _Request, params: types.PaginatedRequestParams) -> Result:
        return _LIST | await list_prompts(session_of(request), sources, params.cursor)

    async def on_get(request: _Request, params: types.GetPromptRequestParams) -> Result:
        return _COMPLETE | await get_prompt(session_of(request), sources, params.name, params.arguments or {})

    server.add_request_handler("prompts/list", types.PaginatedRequestParams, on_list)
    server.add_request_handler("prompts/get", types.GetPromptRequestParams, on_get)
