"""MCP's prompts, from the two capabilities that `service.mcp_prompts` names."""

from typing import Any

from pydantic_core import from_json

from capsmith.runtime.backend import Reply
from capsmith.runtime.mcp.session import Session, protocol_error
from capsmith.runtime.mcp.table import PromptSources


async def list_prompts(session: Session, sources: PromptSources, cursor: str | None) -> dict[str, Any]:
    # Clients ask on every start. A caller who may not look sees none, and that is no refusal to observe.
    if not await session.sees_prompts(sources):
        return {"prompts": []}
    output = _output(await session.execute(sources.list, {"cursor": cursor} if cursor else {}))
    page = {"items": output} if isinstance(output, list) else output
    return {"prompts": page["items"], "nextCursor": page.get("next_cursor")}


async def get_prompt(
    session: Session, sources: PromptSources, name: str, arguments: dict[str, str]
) -> dict[str, Any]:
    output = _output(await session.execute(sources.get, {"name": name, "arguments": arguments}))
    messages = [
        {
            # MCP knows no system role.
            "role": "assistant" if message["role"] == "assistant" else "user",
            "content": {"type": "text", "text": message["content"]},
        }
        for message in output["messages"]
    ]
    return {"description": output.get("description"), "messages": messages}


def _output(reply: Reply) -> Any:
    if reply.problem is not None:
        raise protocol_error(reply.problem)
    return from_json(reply.body or b"")
