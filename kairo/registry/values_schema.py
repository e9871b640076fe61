"""What a version takes as `values`, as a JSON Schema that a form can be drawn from."""

from typing import Any

from kairo import kernel
from kairo.registry.execution import CONTEXT_KEYS

_TYPES: dict[str, dict[str, Any]] = {"json": {}, "messages": {"type": "array"}}
_CONVERSATION = 'A list of messages, such as `[{"role": "user", "content": "Hello"}]`.'
_FROM_CALLER = "Taken from the caller, unless `use_context` is off."


def values_schema(prompt: kernel.Prompt) -> dict[str, Any]:
    stated = prompt.input_schema or {}
    properties: dict[str, Any] = {}
    required = []
    contextual = {each.key for each in prompt.placeholders if each.context_kind and each.key in CONTEXT_KEYS}
    for each in sorted(prompt.placeholders, key=lambda each: each.key in contextual):
        narrower = stated.get("properties", {}).get(each.key)
        schema = _TYPES.get(each.type, {"type": each.type}) | (narrower if isinstance(narrower, dict) else {})
        form = _CONVERSATION if each.type == "messages" else ""
        if words := f"{each.description} {_FROM_CALLER if each.key in contextual else form}".strip():
            schema["description"] = words
        if each.default is not None:
            schema["default"] = each.default
        elif each.key not in contextual and (each.required or each.key in stated.get("required", ())):
            required.append(each.key)
        properties[each.key] = schema
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        # Other values are ignored, unless the version's own schema asks for them.
        "additionalProperties": not {*stated.get("required", ())} <= properties.keys(),
        **{key: stated[key] for key in ("$defs", "definitions") if key in stated},
    }
