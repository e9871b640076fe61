"""Who is calling, what they are offered, and how their calls reach the backend."""

import traceback
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from anyio import sleep_forever
from mcp import MCPError
from mcp.types import INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST

from capsmith.runtime.backend import Backend, Call, Peer, Reply
from capsmith.runtime.context import Caller, Progress
from capsmith.runtime.log import logger
from capsmith.runtime.mcp.argument_names import as_input
from capsmith.runtime.mcp.selection import Selection
from capsmith.runtime.mcp.table import PromptSources, Tool
from capsmith.runtime.portable.errors import Internal, Unauthenticated
from capsmith.runtime.portable.idempotency import quoted
from capsmith.runtime.problems import NotRun, problem_of
from capsmith.runtime.secrets import hide


@dataclass(slots=True)
class Session:
    backend: Backend
    token: str | None = field(default=None, repr=False)
    caller: Caller | None = None  # In place of a token.
    selection: Selection = Selection()
    request_id: str = ""
    peer: Peer | None = None
    on_progress: Callable[[Progress], None] | None = None
    until_abandoned: Callable[[], Awaitable[None]] = (
        sleep_forever  # Until the client gives up on the request.
    )

    async def visible(self, tools: Collection[Tool]) -> list[Tool]:
        """What `tools/list` shows."""
        return self._offered(self.caller or await self.identify(), tools)

    async def findable(self, tools: Collection[Tool]) -> list[Tool]:
        """What a search shows: nothing that would be refused for want of a tenant, either."""
        caller = self.caller or await self.identify()
        return [tool for tool in self._offered(caller, tools) if caller.tenant or not tool.tenant_required]

    async def permits(self, tool: Tool) -> bool:
        """Whether the backend would authorise a call."""
        caller = self.caller or await self.identify()
        allowed = tool.name not in self.selection.withheld and caller.may(tool.access)
        return allowed and bool(caller.tenant or not tool.tenant_required)

    def _offered(self, caller: Caller, tools: Collection[Tool]) -> list[Tool]:
        found = [
            tool for tool in tools if tool.name not in self.selection.withheld and caller.could(tool.access)
        ]
        if self.token and caller.anonymous and not found:
            # An empty list would leave the user guessing.
            raise protocol_error(problem_of(Unauthenticated("The token is not valid.")))
        return found

    async def sees_prompts(self, sources: PromptSources) -> bool:
        caller = self.caller or await self.identify()
        if self.token and caller.anonymous:
            return True  # The executor refuses the token, so that the refusal is observed.
        return sources.list.name not in self.selection.withheld and caller.may(sources.list.access)

    async def execute(self, tool: Tool, arguments: dict[str, Any], *, offered: bool = True) -> Reply:
        """Even what is not offered goes to the backend, so that the refusal is observed."""

        def read(operation: object) -> Any:
            return self.read(tool, arguments)

        offered = offered and tool.name not in self.selection.withheld
        call = Call(
            tool.capability, "mcp", read, self.token, self.caller, offered, self.request_id, self.peer
        )
        call.on_progress, call.until_abandoned = self.on_progress, self.until_abandoned
        if tool.key_argument and isinstance(key := arguments.get(tool.key_argument), str):
            call.idempotency_key = quoted(key)
        return await self.backend.execute(call)

    def read(self, tool: Tool, arguments: dict[str, Any]) -> Any:
        self.backend.limits.check_parsed(arguments)
        return as_input(tool, arguments)

    async def identify(self) -> Caller:
        service, secrets = self.backend.service, [self.token or ""]
        try:
            return await self.backend.identify(self.token, self.peer)
        except NotRun as refusal:
            raise protocol_error(problem_of(refusal)) from None
        except Exception as error:
            if isinstance(error, service.api_errors) and error.body is None:
                problem = problem_of(error)
                raise protocol_error(problem | {"detail": hide(problem["detail"], secrets)}) from None
            logger.error("authenticate failed\n%s", hide(traceback.format_exc(), secrets))
            raise protocol_error(problem_of(Internal())) from None


def protocol_error(problem: dict[str, Any]) -> MCPError:
    """For requests whose result has no `isError`. The problem document is the error's data."""
    status = problem["status"]
    code = (
        INTERNAL_ERROR if status >= 500 else INVALID_REQUEST if status in (401, 403, 413) else INVALID_PARAMS
    )
    # Clients show only the message.
    wrong = problem.get("errors", ()) if problem["code"] == "invalid_input" else ()
    causes = "; ".join(f"{error['field'] or 'input'}: {error['message']}" for error in wrong)
    return MCPError(code, f"{problem['detail']} {causes}".strip(), problem)
