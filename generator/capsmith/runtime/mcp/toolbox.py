"""What a client lists and calls: the capabilities' own tools, or the four that search among them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import anyio
from mcp import MCPError, types

from capsmith.runtime.mcp import search_tools
from capsmith.runtime.mcp.excerpts import Excerpt
from capsmith.runtime.mcp.results import Result, ToolCall, call_tool, failure, success
from capsmith.runtime.mcp.search_tools import DESCRIBE, READ, SEARCH, WRITE, read_arguments
from capsmith.runtime.mcp.session import Session
from capsmith.runtime.mcp.table import Table, Tool
from capsmith.runtime.portable.errors import ApiError, Forbidden, NotFound
from capsmith.runtime.problems import problem_of
from capsmith.runtime.search.catalogue import Catalogue
from capsmith.runtime.service import Service

if TYPE_CHECKING:
    from capsmith.runtime.mcp.descriptions import Descriptions

# Gives the result that takes the call's place, if it may not run yet.
Hold: TypeAlias = Callable[[Tool, dict[str, Any]], Awaitable[Result | None]]


class Toolbox:
    def __init__(self, service: Service, table: Table) -> None:
        self._service = service
        self._tools = table.tools

    @cached_property
    def _by_any_name(self) -> dict[str, Tool]:
        return {tool.capability: tool for tool in self._tools.values()} | self._tools

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue.load(self._service)

    @cached_property
    def _descriptions(self) -> "Descriptions":
        from capsmith.runtime.mcp.descriptions import Descriptions

        return Descriptions(self._service)

    @cached_property
    def _search_tools(self) -> list[dict[str, Any]]:
        open_world = any(tool.definition["annotations"]["openWorldHint"] for tool in self._tools.values())
        return search_tools.definitions(self._service, open_world=open_world)

    async def listed(self, session: Session) -> list[dict[str, Any]]:
        tools = await session.visible(self._tools.values())
        return self._search_tools if session.selection.searches(len(tools)) else [t.definition for t in tools]

    def plain_call(self, name: str, arguments: dict[str, Any]) -> ToolCall | None:
        """The capability's call that this is, whoever makes it. None if only `call` can tell."""
        if name in self._tools:
            return None if name in search_tools.NAMES else ToolCall(self._tools[name], arguments)
        with suppress(ApiError):
            return self._invoked(name, arguments) if name in (READ, WRITE) else None
        return None

    async def call(self, session: Session, name: str, arguments: dict[str, Any], hold: Hold) -> Result:
        tool = self._tools.get(name)
        # Where a capability has the name of one of the four, it means whichever the client was shown.
        if tool and (name not in search_tools.NAMES or await self.listed(session) is not self._search_tools):
            return await _run(session, ToolCall(tool, arguments), hold)
        try:
            if name == SEARCH:
                return success(await self._search(session, read_arguments(search_tools.Search, arguments)))
            if name == DESCRIBE:
                asked = read_arguments(search_tools.Describe, arguments)
                return success(await self._describe(session, asked))
            if name in (READ, WRITE):
                return await _run(session, self._invoked(name, arguments), hold)
        except ApiError as error:
            return failure(problem_of(error))
        raise MCPError(types.INVALID_PARAMS, f"There is no tool {name[:100]!r}.")

    async def _search(self, session: Session, asked: search_tools.Search) -> dict[str, Any]:
        group = asked.group.strip().lower().replace("-", "_")
        tools = await session.findable(self._tools.values())
        names = {tool.name for tool in tools if not group or tool.within(group)}
        if group and not names:
            raise NotFound(f"There is no group {group[:100]!r}. Search with no arguments for the groups.")
        # In a thread, since the first search builds the index.
        found = await asyncio.to_thread(
            lambda: self._catalogue.search(asked.query, lambda entry: entry.tool in names)
        )
        if not (group or asked.query.strip()):
            return {"groups": self._catalogue.groups(found)}
        results = [entry.result(entry.tool) for entry in found[: asked.limit]]
        rest = 0 if asked.query.strip() else len(found) - len(results)
        return {"results": results} | ({"more": f"{rest} more: raise limit, or add a query."} if rest else {})

    async def _describe(self, session: Session, asked: search_tools.Describe) -> dict[str, Any]:
        tool = self._named(asked.name)
        if not await session.findable([tool]):
            raise _unknown(asked.name)
        if asked.type:
            return await asyncio.to_thread(lambda: self._descriptions.of_part(tool, asked.type))
        head = {"name": tool.name, "effect": tool.effect, "call_with": READ if tool.reads else WRITE}
        return head | await asyncio.to_thread(lambda: self._descriptions.of_tool(tool))

    def _invoked(self, through: str, arguments: dict[str, Any]) -> ToolCall:
        asked = read_arguments(search_tools.Invoke, arguments)
        tool = self._named(asked.name)
        excerpt = Excerpt(asked.fields, repeatable=tool.reads)
        if through == READ and not tool.reads:
            raise Forbidden(
                f"{READ} only reads, and {tool.name} changes something. It was not run: use {WRITE}."
            )
        return ToolCall(tool, asked.arguments, excerpt)

    def _named(self, name: str) -> Tool:
        if name not in self._by_any_name:
            raise _unknown(name)
        return self._by_any_name[name]


async def _run(session: Session, call: ToolCall, hold: Hold) -> Result:
    if held := await hold(call.tool, call.arguments):
        return held
    # As over HTTP, a call that has begun ends and is observed, even if the SDK gives up on it.
    with anyio.CancelScope(shield=not call.tool.stream):
        result = await call_tool(session, call)
    return result  # noqa: RET504  To mypy, the scope might swallow an error and return nothing.


def _unknown(name: str) -> NotFound:
    return NotFound(f"You have no capability {name[:100]!r}. Find its name with {SEARCH}.")
