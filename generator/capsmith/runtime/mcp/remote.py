"""With `--url`, only the server knows what a token allows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from time import monotonic

from capsmith.runtime.mcp.server_list import names_offered
from capsmith.runtime.mcp.session import Session, protocol_error
from capsmith.runtime.mcp.table import PromptSources, Tool
from capsmith.runtime.portable.errors import ApiError
from capsmith.runtime.problems import problem_of
from capsmith.runtime.remote import Remote

# A large API's list is megabytes, which is too much to fetch for each search.
_SEARCHES_TRUST_SECONDS = 60


def _without_output_schema(tool: Tool) -> Tool:
    """Clients throw away a result that breaks the output's schema, even by one new enum value."""
    kept = {key: value for key, value in tool.definition.items() if key != "outputSchema"}
    return replace(tool, definition=kept)


@dataclass(slots=True, kw_only=True)
class RemoteSession(Session):
    backend: Remote
    has_mcp: bool  # Someone else's API has no /mcp of ours to ask.
    _allowed: set[str] | None = None
    _trusted_until: float = 0

    async def visible(self, tools: Collection[Tool]) -> list[Tool]:
        self._trusted_until = 0
        offered = await self.findable(tools)
        if self.backend.service.handlers is None:  # The API may be ahead of this package's spec.
            return list(map(_without_output_schema, offered))
        return offered

    async def findable(self, tools: Collection[Tool]) -> list[Tool]:
        offered = await Session.visible(self, tools)
        if monotonic() > self._trusted_until:
            self._allowed = await self._ask("tools")
            self._trusted_until = monotonic() + _SEARCHES_TRUST_SECONDS
        return [tool for tool in offered if self._allowed is None or tool.name in self._allowed]

    async def permits(self, tool: Tool) -> bool:
        if not await Session.visible(self, [tool]):
            return False
        allowed = await self._ask("tools", only=tool.capability)
        return allowed is None or tool.name in allowed

    async def sees_prompts(self, sources: PromptSources) -> bool:
        return bool(await Session.visible(self, [sources.list])) and await self._ask("prompts") != set()

    async def _ask(self, kind: str, only: str = "") -> set[str] | None:
        if not (self.token and self.has_mcp):
            return None
        try:
            return await names_offered(self.backend, self.token, kind, only)
        except ApiError as error:
            raise protocol_error(problem_of(error)) from None
