"""Asking the person before a tool destroys something, where the client can ask."""

import asyncio
import hashlib
import json
from typing import Any

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from capsmith.runtime.checking import check_input
from capsmith.runtime.mcp.results import Result, failure
from capsmith.runtime.mcp.session import Session
from capsmith.runtime.mcp.table import Tool
from capsmith.runtime.portable.errors import ApiError
from capsmith.runtime.problems import problem_of
from capsmith.runtime.secrets import masked
from capsmith.source.diagnostics import printable

_FORMS = types.ClientCapabilities(
    elicitation=types.ElicitationCapability(form=types.FormElicitationCapability())
)
_YES_OR_NO = {"type": "object", "properties": {}}
_LONGEST_VALUE = 1_000


class NotApproved(ApiError):
    code = "mcp.not_approved"
    status = 409
    _detail = "The user did not approve this call, so nothing was changed. Do not repeat it unless they ask."


async def hold_for_approval(
    request: ServerRequestContext[Any],
    answers: types.InputResponses | None,
    session: Session,
    tool: Tool,
    arguments: dict[str, Any],
) -> Result | None:
    """None if the call may go on to the backend. Nobody is asked about one that it would refuse."""
    if not tool.destroys or not request.session.check_client_capability(_FORMS):
        return None
    if not await session.permits(tool):
        # Not offered, so that a permission gained just now cannot let it run unasked. A token never gains
        # a scope, though, and its client must be told which one to ask for.
        lacks_scope = tool.access in (session.caller or await session.identify()).out_of_scope
        return failure((await session.execute(tool, arguments, offered=lacks_scope)).problem or {})
    try:
        question = await asyncio.to_thread(_question, session, tool, arguments)
    except ApiError:
        return None
    if request.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:
        try:
            answer: Any = await request.session.elicit_form(question, _YES_OR_NO, request.request_id)
        except MCPError:
            answer = None
    else:
        # The key ties an answer to its call, so that replicas need share no state and no secret.
        key = (
            "approve-"
            + hashlib.sha256(json.dumps([tool.name, arguments], sort_keys=True).encode()).hexdigest()[:16]
        )
        if (answer := (answers or {}).get(key)) is None:
            params = {"mode": "form", "message": question, "requestedSchema": _YES_OR_NO}
            asking = {key: {"method": "elicitation/create", "params": params}}
            return {"resultType": "input_required", "inputRequests": asking}
    return None if getattr(answer, "action", None) == "accept" else failure(problem_of(NotApproved()))


def _question(session: Session, tool: Tool, arguments: dict[str, Any]) -> str:
    service = session.backend.service
    operation = service.operation(tool.capability)
    checked = check_input(operation, session.read(tool, arguments))
    shown = masked(checked, operation.input_shape.to_document(checked))
    lines = [f"{_line(key)[1:-1]}: {_line(value)}" for key, value in shown.items()]
    ask = f"Run {tool.capability} on {service.name}? It may not be possible to undo."
    return printable("\n".join([f"{tool.definition['title']}.", ask, *lines]))


def _line(value: Any) -> str:
    """As JSON, in which an agent's text cannot pass for a line of ours."""
    text = json.dumps(value, ensure_ascii=False, sort_keys=True)
    rest = len(text) - _LONGEST_VALUE
    return text if rest <= 0 else f"{text[:_LONGEST_VALUE]}… and {rest:,} more characters"
