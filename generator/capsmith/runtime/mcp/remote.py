"""With `--url`, only the server knows what a token allows."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from mcp import MCPError
from pydantic_core import from_json

from capsmith.runtime.mcp.session import Session, protocol_error
from capsmith.runtime.mcp.table import PromptSources, Tool
from capsmith.runtime.portable.errors import ApiError, TransportError
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.problems import problem_of
from capsmith.runtime.remote import Remote

_ASK = Operation("POST", "/mcp", name="list", access="public", effect="write", input=None, body="json")


def _without_output_schema(tool: Tool) -> Tool:
    """Clients throw away a result that breaks the output's schema, even by one new enum value."""
    kept = {key: value for key, value in tool.definition.items() if key != "outputSchema"}
    return replace(tool, definition=kept)


@dataclass(slots=True)
class RemoteSession(Session):
    backend: Remote

    async def visible(self, tools: Collection[Tool]) -> list[Tool]:
        offered = await Session.visible(self, tools)
        if self.backend.service.handlers is None:  # Someone else's API may send more than it declares.
            return list(map(_without_output_schema, offered))
        allowed = await self._allowed("tools")
        return [tool for tool in offered if allowed is None or tool.name in allowed]

    async def sees_prompts(self, sources: PromptSources) -> bool:
        return bool(await Session.visible(self, [sources.list])) and await self._allowed("prompts") != set()

    async def _allowed(self, kind: str) -> set[str] | None:
        """None if the server cannot say. It still decides each call."""
        service = self.backend.service
        # A spec without handlers describes someone else's API, which has no /mcp of ours.
        if not self.token or service.handlers is None:
            return None
        request = {"jsonrpc": "2.0", "id": 1, "method": f"{kind}/list"}
        try:
            response = await replace(self.backend.transport, token=self.token).exchange(_ASK, request)
            answer = from_json(response.content)
            if "error" in answer:
                raise MCPError(**answer["error"])
            return {one["name"] for one in answer["result"][kind]}
        except (ApiError, service.module("errors").ApiError) as error:
            if error.status == 401:
                raise protocol_error(problem_of(error)) from None
            return None
        except (TransportError, ValueError, KeyError, TypeError):
            return None
