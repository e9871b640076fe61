"""What Dotprompt and Prompty share: YAML between two lines of dashes, then the template."""

import re
from typing import Any

from capsmith.source.diagnostics import Position, Source
from capsmith.source.yaml import YamlMap, load_yaml
from kairo.importing.nodes import Foreign

_OPENING = re.compile(r"(?:[^\S\n]*(?:#.*)?\n)*+[^\S\n]*---[^\S\n]*\n")
_CLOSING = re.compile(r"^[^\S\n]{0,1}---[^\S\n]*$\n?", re.MULTILINE)
# Kairo's messages have the shape of the Chat Completions API, and so do its parameters.
_PARAMETERS = {
    "maxOutputTokens": "max_tokens",
    "stopSequences": "stop",
    "topP": "top_p",
    "topK": "top_k",
    "frequencyPenalty": "frequency_penalty",
    "presencePenalty": "presence_penalty",
    "reasoningEffort": "reasoning_effort",
    "allowMultipleToolCalls": "parallel_tool_calls",
}
CHOOSE_MODEL = "to have Kairo choose the model, add a model_policy_key"


def split(source: Source) -> tuple[YamlMap, str, int]:
    """The front matter, the template, and the line on which that starts."""
    text = "\n".join(source.lines)
    if not (opening := _OPENING.match(text)):
        return YamlMap(), text, 1
    if not (closing := _CLOSING.search(text, opening.end())):
        raise source.fatal(Position(), "front-matter", "the front matter is never closed by a line of ---")
    front = Source("\n" * opening[0].count("\n") + text[opening.end() : closing.start()], source.path)
    found = load_yaml(front)
    front.raise_if_failed()
    if not isinstance(found, YamlMap | None):
        raise source.fatal(
            Position(2), "front-matter", "the front matter must be a mapping of keys to values"
        )
    return found or YamlMap(), text[closing.end() :], text.count("\n", 0, closing.end()) + 1


def take(prompt: Foreign, owner: YamlMap, key: str) -> YamlMap:
    """Remove a mapping. What is never taken goes to `keep_rest`."""
    value = owner.pop(key, None)
    if isinstance(value, YamlMap):
        return value
    if value is not None:
        prompt.refuse(owner.at(key).line, f"'{key}' must be a mapping of keys to values")
    return YamlMap(owner.at(key))


def take_descriptions(prompt: Foreign, front: YamlMap) -> None:
    for key in ("name", "description"):
        if isinstance(front.get(key), str):
            prompt.keys[key] = front.pop(key)
    if isinstance(front.get("metadata"), dict):
        prompt.metadata |= front.pop("metadata")
    if isinstance(tags := front.get("tags"), list) and all(isinstance(tag, str) for tag in tags):
        prompt.keys["tags"] = front.pop("tags")


def keep_rest(prompt: Foreign, owner: YamlMap, prefix: str = "") -> None:
    for key, value in owner.items():
        if value is not None:
            prompt.keep(owner.at_key(key).line, prefix + key, value)


def renamed_parameters(parameters: dict[str, Any]) -> dict[str, Any]:
    names = {old: new for old, new in _PARAMETERS.items() if new not in parameters}
    return {names.get(name, name): value for name, value in parameters.items()}
