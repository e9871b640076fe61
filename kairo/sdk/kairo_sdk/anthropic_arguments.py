"""A call as Anthropic's Messages API takes it."""

import json
from base64 import b64decode
from typing import Any

from kairo.kernel.messages import Message, text_of
from kairo.kernel.text import is_blank
from kairo_sdk.arguments import function_of, keywords, renamed, without_none
from kairo_sdk.errors import InvalidInput

MAX_TOKENS = 4096  # The API requires a limit.

# Not `temperature`, `top_p` and `top_k`, which only older versions of the SDK have as keywords.
_KEYWORDS = {
    *("model", "messages", "system", "max_tokens", "tools", "tool_choice", "stop_sequences", "stream"),
    *("thinking", "output_config", "metadata", "service_tier"),
}
_NAMES = {"stop": "stop_sequences", "max_completion_tokens": "max_tokens"}
_CHOICES = {"auto": "auto", "required": "any", "none": "none"}


def build(
    messages: list[Message], parameters: dict[str, Any], schema: dict[str, Any] | None
) -> dict[str, Any]:
    system = "\n\n".join(text_of(message) for message in messages if _is_system(message))
    arguments: dict[str, Any] = {
        "max_tokens": MAX_TOKENS,
        "system": system or None,
        "messages": _turns(messages),
    }
    arguments |= renamed(parameters, _NAMES)
    arguments["tools"] = [_tool(tool) for tool in parameters["tools"] or ()] or None
    if isinstance(arguments.get("stop_sequences"), str):
        arguments["stop_sequences"] = [arguments["stop_sequences"]]
    match arguments.get("tool_choice"):
        case {"type": "function", "function": {"name": name}}:
            arguments["tool_choice"] = {"type": "tool", "name": name}
        case str(word):
            arguments["tool_choice"] = {"type": _CHOICES.get(word, word)}
    if arguments.pop("parallel_tool_calls", None) is False and arguments["tools"]:
        choice = arguments.get("tool_choice") or {"type": "auto"}
        arguments["tool_choice"] = choice | (
            {} if choice["type"] == "none" else {"disable_parallel_tool_use": True}
        )
    if schema and (config := arguments.get("output_config", {})) is not None and "format" not in config:
        from anthropic import transform_schema  # The API takes only a part of JSON Schema.

        arguments["output_config"] = config | {
            "format": {"type": "json_schema", "schema": transform_schema(schema)}
        }
    return keywords(arguments, _KEYWORDS)


def _is_system(message: Message) -> bool:
    return message["role"] in ("system", "developer")


def _tool(tool: dict[str, Any]) -> dict[str, Any]:
    function = function_of(tool)
    if function is None:
        return tool
    schema = {"type": "object"} | (function.pop("parameters", None) or {})
    return without_none(function) | {"input_schema": schema}


def _turns(messages: list[Message]) -> list[Message]:
    turns: list[Message] = []
    follows_result = False
    for message in messages:
        content = _content(message.get("content"))
        if message["role"] == "tool":
            # The results of calls that were made together must arrive together.
            if not follows_result:
                turns.append({"role": "user", "content": []})
            result = {
                "type": "tool_result",
                "tool_use_id": message["tool_call_id"],
                "content": content or None,
            }
            turns[-1]["content"].append(without_none(result))
        elif calls := message.get("tool_calls"):
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            turns.append({"role": message["role"], "content": [*blocks, *map(_tool_use, calls)]})
        elif content and not _is_system(message):
            turns.append({"role": message["role"], "content": content})
        follows_result = message["role"] == "tool"
    return turns


def _content(content: str | list[dict[str, Any]] | None) -> str | list[dict[str, Any]]:
    """The API refuses blank text."""
    if isinstance(content, list):
        return [_block(part) for part in content if part["type"] != "text" or not is_blank(part["text"])]
    return [] if content is None or is_blank(content) else content


def _tool_use(call: dict[str, Any]) -> dict[str, Any]:
    try:
        function = call["function"]
        given = function.get("arguments") or {}
        arguments = json.loads(given) if isinstance(given, str) else given
        return {"type": "tool_use", "id": call["id"], "name": function["name"], "input": arguments}
    except (KeyError, ValueError):
        message = f"The tool call {call['id']} needs a `function` with a `name` and `arguments` in JSON."
        raise InvalidInput(message) from None


def _block(part: dict[str, Any]) -> dict[str, Any]:
    match part:
        case {"type": "image_url", "image_url": {"url": url}}:
            return {"type": "image", "source": _source(url)}
        case {"type": "file", "file": dict(file)}:
            stored = {"type": "file", "file_id": file.get("file_id")}
            source = _source(file["file_data"]) if file.get("file_data") else stored
            return without_none({"type": "document", "source": source, "title": file.get("filename")})
    return without_none(part)


def _source(url: str) -> dict[str, Any]:
    if url[:5].lower() != "data:":
        return {"type": "url", "url": url}
    header, _, data = url[5:].partition(",")
    media_type, *options = header.lower().split(";")
    if "base64" not in options:
        raise InvalidInput("A data URL must be in base64.")
    if media_type.startswith("text/"):
        return {"type": "text", "media_type": "text/plain", "data": b64decode(data).decode()}
    return {"type": "base64", "media_type": media_type, "data": data}
