"""A tool's call, and its result."""

import asyncio
import base64
from contextlib import aclosing, suppress
from typing import Any

import anyio
from pydantic_core import from_json, to_json

from capsmith.runtime.backend import StreamFailed
from capsmith.runtime.mcp.keys import with_plain_keys
from capsmith.runtime.mcp.session import Session
from capsmith.runtime.mcp.table import Tool

# What models can look at.
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
# The loop holds its tasks only weakly.
_gathering: set[asyncio.Task[Any]] = set()


async def call_tool(session: Session, tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    if tool.stream:
        return await _call_stream(session, tool, arguments)
    # As over HTTP, a call that has begun ends and is observed, even if the client gives up on it.
    with anyio.CancelScope(shield=True):
        reply = await session.execute(tool, arguments)
    if reply.problem is not None:
        return _failure(tool, reply.problem)
    output = reply.json() or b"{}"
    # Another API may answer with anything at all, even where no output is declared.
    wrapped = tool.wrapped or not output.lstrip().startswith(b"{")
    result = _success(b'{"result":%b}' % output if wrapped else output)
    if reply.document is not None:
        result["content"] += filter(None, map(_readable, [reply.document, *reply.document.values()]))
    return result


async def _call_stream(session: Session, tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    items: list[bytes] = []
    # In a task, so that the answer does not wait for a handler that is slow to stop.
    task = asyncio.create_task(_gather(session, tool, arguments, items))
    _gathering.add(task)
    task.add_done_callback(_gathering.discard)
    try:
        await asyncio.wait([task], timeout=session.backend.limits.stream_seconds)
        ended = task.done() and task.result()
    except StreamFailed as failure:
        return _failure(tool, failure.problem)
    finally:
        task.cancel()
    return _success(b'{"result":[%b]%b}' % (b",".join(items), b"" if ended else b',"truncated":true'))


async def _gather(session: Session, tool: Tool, arguments: dict[str, Any], items: list[bytes]) -> bool:
    """Fill `items`, and say whether that is all of them."""
    limits, size = session.backend.limits, 0
    reply = await session.execute(tool, arguments)
    if reply.items is None:
        raise StreamFailed(reply.problem or {})
    async with aclosing(reply.items):
        async for item in reply.items:
            size += len(item)
            if len(items) == limits.stream_items or size > limits.body:
                return False
            items.append(item)
    return True


def _success(document: bytes) -> dict[str, Any]:
    return {
        "resultType": "complete",
        "content": [{"type": "text", "text": document.decode()}],
        "structuredContent": from_json(document),
        "isError": False,
    }


def _failure(tool: Tool, problem: dict[str, Any]) -> dict[str, Any]:
    text = to_json(with_plain_keys(tool, problem)).decode()
    return {"resultType": "complete", "content": [{"type": "text", "text": text}], "isError": True}


def _readable(file: Any) -> dict[str, str] | None:
    """A model can make nothing of base64, so an image or a text comes once more as what it is."""
    if not isinstance(file, dict) or not isinstance(file.get("data"), bytes):
        return None
    media_type = file.get("media_type", "").partition(";")[0].strip().lower()
    if media_type in _IMAGES:
        return {"type": "image", "mimeType": media_type, "data": base64.b64encode(file["data"]).decode()}
    if media_type.startswith("text/") or media_type.endswith(("json", "xml", "yaml")):
        with suppress(UnicodeDecodeError):
            return {"type": "text", "text": file["data"].decode("utf-8-sig")}
    return None
