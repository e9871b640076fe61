"""A tool's call, and its result."""

import asyncio
import base64
import sys
from collections.abc import Iterable
from contextlib import aclosing, suppress
from typing import Any, NamedTuple, TypeAlias, TypeGuard

from pydantic_core import from_json, to_json

from capsmith.runtime.backend import StreamFailed
from capsmith.runtime.deadlines import in_background
from capsmith.runtime.limits import Limits
from capsmith.runtime.mcp.argument_names import with_plain_keys
from capsmith.runtime.mcp.excerpts import LONGEST_RESULT, Excerpt
from capsmith.runtime.mcp.session import Session
from capsmith.runtime.mcp.table import Tool
from capsmith.runtime.portable.content import is_on_disk
from capsmith.runtime.portable.errors import TooLarge
from capsmith.runtime.portable.media import essence
from capsmith.runtime.problems import problem_of

Result: TypeAlias = dict[str, Any]

# The bytes of a message that are kept for what surrounds the result.
_ENVELOPE = 512
_NOT_REPEATED = {"type": "text", "text": "The result is in structuredContent, and too large to repeat here."}
# What models can look at.
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")


class ToolCall(NamedTuple):
    tool: Tool
    arguments: dict[str, Any]
    excerpt: Excerpt | None = None


async def call_tool(session: Session, call: ToolCall) -> Result:
    tool, arguments, excerpt = call
    if tool.stream:
        return await _call_stream(session, tool, arguments, excerpt)
    reply = await session.execute(tool, arguments)
    if reply.problem is not None:
        return failure(with_plain_keys(tool, reply.problem))
    limits = session.backend.limits
    room = limits.body - _ENVELOPE
    files = list(filter(_is_file, [reply.document, *(reply.document or {}).values()]))
    if sum(len(file["data"]) for file in files) > room:
        return failure(problem_of(_too_large(limits)))
    output = reply.json() or b"{}"
    # Another API may answer with anything at all, even where no output is declared.
    if tool.wrapped or not output.lstrip().startswith(b"{"):
        output = b'{"result":%b}' % output
    if excerpt:
        output = excerpt(output)
    if len(output) > room:
        return failure(problem_of(_too_large(limits)))
    return _success(output, room, [_readable(file, LONGEST_RESULT if excerpt else None) for file in files])


async def _call_stream(
    session: Session, tool: Tool, arguments: dict[str, Any], excerpt: Excerpt | None
) -> Result:
    items: list[bytes] = []
    # In a task, so that the answer does not wait for a handler that is slow to stop.
    task = in_background(_gather(session, tool, arguments, items))
    abandoned = asyncio.ensure_future(session.until_abandoned())
    try:
        seconds = session.backend.limits.stream_seconds
        await asyncio.wait([task, abandoned], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        ended = task.done() and task.result()
    except StreamFailed as failed:
        return failure(with_plain_keys(tool, failed.problem))
    finally:
        abandoned.cancel()
        task.cancel()
    document = b'{"result":[%b]%b}' % (b",".join(items), b"" if ended else b',"truncated":true')
    return _success(excerpt(document) if excerpt else document, session.backend.limits.body - _ENVELOPE)


async def _gather(session: Session, tool: Tool, arguments: dict[str, Any], items: list[bytes]) -> bool:
    """Fill `items`, and say whether that is all of them."""
    limits, size = session.backend.limits, 0
    reply = await session.execute(tool, arguments)
    if reply.items is None:
        raise StreamFailed(reply.problem or {})
    async with aclosing(reply.items):
        async for item in reply.items:
            size += len(item) + 1
            if len(items) == limits.stream_items or size > limits.body - _ENVELOPE:
                return False
            items.append(item)
    return True


def _success(document: bytes, room: int, copies: Iterable[dict[str, str] | None] = ()) -> Result:
    """`content` repeats the document, as far as the message has room. What a model can read goes first."""
    room -= len(document)

    def fits(block: dict[str, str]) -> bool:
        nonlocal room
        size = len(to_json(block))
        if size <= room:
            room -= size
            return True
        return False

    readable = [block for block in copies if block and fits(block)]
    text = {"type": "text", "text": document.decode()}
    return {
        "resultType": "complete",
        "content": [text if fits(text) else _NOT_REPEATED, *readable],
        "structuredContent": from_json(document),
        "isError": False,
    }


def success(output: dict[str, Any]) -> Result:
    return _success(to_json(output), sys.maxsize)


def failure(problem: dict[str, Any]) -> Result:
    text = to_json(problem).decode()
    return {"resultType": "complete", "content": [{"type": "text", "text": text}], "isError": True}


def _too_large(limits: Limits) -> TooLarge:
    return TooLarge(
        f"The call succeeded, but its result is larger than the {limits.body:,} bytes of an MCP message. "
        "Ask for less, or use HTTP or the command line."
    )


def _is_file(value: Any) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict) and (isinstance(data := value.get("data"), bytes) or is_on_disk(data))


def _readable(file: dict[str, Any], longest: int | None) -> dict[str, str] | None:
    """A model can make nothing of base64, so an image or a text comes once more as what it is."""
    media_type = essence(file.get("media_type", ""))
    if media_type in _IMAGES:
        return {
            "type": "image",
            "mimeType": media_type,
            "data": base64.b64encode(bytes(file["data"])).decode(),
        }
    if media_type.startswith("text/") or media_type.endswith(("json", "xml", "yaml")):
        with suppress(UnicodeDecodeError):
            text = bytes(file["data"]).decode("utf-8-sig")
            if longest and len(text) > longest:
                text = f"{text[:longest]}\n[The file goes on for {len(text) - longest:,} characters.]"
            return {"type": "text", "text": text}
    return None
