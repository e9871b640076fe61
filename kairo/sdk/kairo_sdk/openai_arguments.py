"""A call as OpenAI's Chat Completions take it. Only what was written in Anthropic's form has to change."""

import json
from collections.abc import Iterator
from typing import Any

from kairo.kernel.messages import Message, content_part
from kairo_sdk.arguments import function_of, keywords, renamed, without_none

_KEYWORDS = {
    *("model", "messages", "tools", "tool_choice", "parallel_tool_calls", "response_format", "stream"),
    *("stream_options", "temperature", "top_p", "max_tokens", "max_completion_tokens", "stop", "n", "seed"),
    *("frequency_penalty", "presence_penalty", "logit_bias", "logprobs", "top_logprobs", "reasoning_effort"),
    *("metadata", "store", "service_tier", "user"),
}
_CHOICES = {"auto": "auto", "any": "required", "none": "none"}


def build(
    messages: list[Message], parameters: dict[str, Any], schema: dict[str, Any] | None
) -> dict[str, Any]:
    arguments = {"messages": [one for message in messages for one in _messages(message)]}
    arguments |= renamed(parameters, {"stop_sequences": "stop"})
    return keywords(arguments | _translated(parameters, schema), _KEYWORDS)


def _translated(parameters: dict[str, Any], schema: dict[str, Any] | None) -> dict[str, Any]:
    changed: dict[str, Any] = {"tools": [_tool(tool) for tool in parameters["tools"] or ()] or None}
    match parameters.get("tool_choice"):
        case {"type": "tool", "name": name}:
            changed["tool_choice"] = {"type": "function", "function": {"name": name}}
        case {"type": kind} if kind in _CHOICES:
            changed["tool_choice"] = _CHOICES[kind]
    if schema and "response_format" not in parameters:
        changed["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "output", "schema": schema},
        }
    return changed


def _tool(tool: dict[str, Any]) -> dict[str, Any]:
    function = function_of(tool)
    if function is None:
        return tool
    function.pop("cache_control", None)
    return {"type": "function", "function": function}


def _messages(message: Message) -> Iterator[Message]:
    message = without_none(message | {"annotations": None, "tool_calls": message.get("tool_calls") or None})
    if not isinstance(message.get("content"), list):
        yield message
        return
    parts = []
    for part in message.pop("content"):
        if part["type"] == "tool_result":
            yield {"role": "tool", "tool_call_id": part["tool_use_id"], "content": part.get("content") or ""}
        elif part["type"] == "tool_use":
            function = {"name": part["name"], "arguments": json.dumps(part["input"], ensure_ascii=False)}
            call = {"id": part["id"], "type": "function", "function": function}
            message["tool_calls"] = [*message.get("tool_calls", ()), call]
        elif part["type"] not in ("thinking", "redacted_thinking"):  # Only their own vendor can read them.
            parts.append(_part(part))
    if parts or "tool_calls" in message:
        yield message | ({"content": parts} if parts else {})


def _part(part: dict[str, Any]) -> dict[str, Any]:
    match part:
        case {"type": "image" | "document" as kind, "source": {"type": "url" | "base64"} as source}:
            url = source.get("url") or f"data:{source['media_type']};base64,{source['data']}"
            return (
                content_part("image", url, "") if kind == "image" else content_part("file", url, "document")
            )
        case {"type": "text", "text": text}:
            return content_part("text", text, "")
    return part
