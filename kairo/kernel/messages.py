"""Messages, in the shape of the Chat Completions API, which most vendors and gateways accept."""

from collections.abc import Iterator
from typing import Any, TypeAlias

Message: TypeAlias = dict[str, Any]

ROLES = ("system", "developer", "user", "assistant", "tool")
# For each kind of part in a file: the key that may stand beside it.
PART_OPTIONS = {"text": None, "image": "detail", "file": "filename"}


def content_part(kind: str, filled: str, option: str) -> dict[str, Any]:
    if kind == "text":
        return {"type": "text", "text": filled}
    source = filled.strip()
    if kind == "image":
        return {"type": "image_url", "image_url": {"url": source} | ({"detail": option} if option else {})}
    is_url = source[:8].lower().startswith(("data:", "http://", "https://"))
    file = {"file_data" if is_url else "file_id": source}
    return {"type": "file", "file": file | ({"filename": option} if option else {})}


def text_of(message: Message) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n\n".join([part["text"] for part in content if part["type"] == "text"])


def is_plain(message: Any) -> bool:
    """A user's or an assistant's text, and nothing else: most of any conversation."""
    return (
        type(message) is dict
        and len(message) == 2
        and message.get("role") in ("user", "assistant")
        and type(content := message.get("content")) is str
        and content != ""
    )


def conversation_faults(messages: list[Any]) -> Iterator[tuple[str, str]]:
    """The path and the fault of whatever keeps a list from being a conversation."""
    for number, message in enumerate(messages):
        if is_plain(message):
            continue
        faults = _faults(message) if isinstance(message, dict) else [("", "must be an object with a role")]
        yield from ((f"{number}.{path}".removesuffix("."), fault) for path, fault in faults)


def _faults(message: Message) -> Iterator[tuple[str, str]]:
    content, calls = message.get("content"), message.get("tool_calls")
    if message.get("role") not in ROLES:
        yield "role", f"must be one of {', '.join(ROLES)}"
    elif message["role"] == "tool" and not isinstance(message.get("tool_call_id"), str):
        yield "tool_call_id", "must be the id of the call that this answers"
    if isinstance(content, list):
        for number, part in enumerate(content):
            if not _has_text(part, "type"):
                yield f"content.{number}", "must be an object with a type"
            elif part["type"] == "text" and not _has_text(part, "text"):
                yield f"content.{number}.text", "must be text"
    elif not isinstance(content, str) and (content is not None or message.get("role") != "assistant"):
        yield "content", "must be text, or a list of parts"
    if not isinstance(calls, list | None):
        yield "tool_calls", "must be a list"
    else:
        for number, call in enumerate(calls or ()):
            if not _has_text(call, "id"):
                yield f"tool_calls.{number}", "must be an object with an id"


def _has_text(value: Any, key: str) -> bool:
    return isinstance(value, dict) and isinstance(value.get(key), str)
