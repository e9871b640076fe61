"""Dotprompt's `.prompt` files: front matter with Picoschema, and Handlebars."""

from collections.abc import Callable
from typing import Any

from capsmith.source.yaml import YamlMap
from kairo.importing.front_matter import (
    CHOOSE_MODEL,
    keep_rest,
    renamed_parameters,
    split,
    take,
    take_descriptions,
)
from kairo.importing.handlebars import Handlebars, Partial
from kairo.importing.nodes import Foreign

_SCALARS = ("string", "number", "integer", "boolean", "null")


def read_dotprompt(prompt: Foreign, find_partial: Callable[[str], Partial | None]) -> None:
    front, template, line = split(prompt.source)
    prompt.nodes = Handlebars(prompt, find_partial).read(template, line)
    take_descriptions(prompt, front)
    prompt.keys["parameters"] = renamed_parameters(take(prompt, front, "config"))
    given, output = take(prompt, front, "input"), take(prompt, front, "output")
    _read_input(prompt, given)
    prompt.keys["output_schema"] = _schema(prompt, output)
    if output.get("format") in ("text", "json" if prompt.keys["output_schema"] else "text"):
        del output["format"]
    if model := front.pop("model", None):
        prompt.keep(front.at_key("model").line, "model", model, CHOOSE_MODEL)
    if tools := front.pop("tools", None):
        hint = "the file has only their names: describe each under 'tools'"
        prompt.keep(front.at_key("tools").line, "tools", tools, hint)
    keep_rest(prompt, given, "input.")
    keep_rest(prompt, output, "output.")
    keep_rest(prompt, front)


def _read_input(prompt: Foreign, given: YamlMap) -> None:
    schema = _schema(prompt, given)
    if schema and not isinstance(schema.get("properties"), dict):
        prompt.keep(given.at("schema").line, "input.schema", schema, "Kairo's values have names")
        schema = {}
    if schema.get("additionalProperties") is False:
        del schema["additionalProperties"]  # Kairo lists the values that it ignores.
    for name, default in take(prompt, given, "default").items():
        if not isinstance(rules := schema.get("properties", {}).get(name), dict):
            prompt.placeholders[name] = {"default": default}
            continue
        schema["properties"][name] = rules | {"default": default}
        if isinstance(schema.get("required"), list):
            schema["required"] = [other for other in schema["required"] if other != name]
    prompt.keys["input_schema"] = {
        key: value for key, value in schema.items() if (key, value) != ("required", [])
    }


def _schema(prompt: Foreign, owner: YamlMap) -> dict[str, Any]:
    match schema := owner.pop("schema", None):
        case None:
            return {}
        case {"type": str(kind)} if kind in (*_SCALARS, "object", "array"):
            return dict(schema)
        case {"properties": dict()}:
            return {"type": "object", **schema}
    return _picoschema(prompt, schema, owner.at("schema").line)


def _picoschema(prompt: Foreign, written: Any, line: int) -> dict[str, Any]:
    if isinstance(written, str):
        kind, described = _described(written)
        if kind not in (*_SCALARS, "any"):
            hint = "write it out in the prompt's file"
            prompt.leave_out(line, f"the schema '{kind}' is defined in code, so any value passes here", hint)
        return ({"type": kind} if kind in _SCALARS else {}) | described
    if not isinstance(written, YamlMap):
        prompt.refuse(line, "this is not Picoschema", "give a type's name, or a mapping of fields")
        return {}
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {},
        "required": [],
        "additionalProperties": False,
    }
    for key, value in written.items():
        line = written.at_key(key).line
        if key == "(*)":
            schema["additionalProperties"] = _picoschema(prompt, value, line)
            continue
        name, _, parenthesis = (part.strip() for part in key.partition("("))
        rules = _field(prompt, parenthesis.removesuffix(")"), value, line)
        if not name.endswith("?"):
            schema["required"].append(name)
        elif "enum" in rules:
            rules["enum"] = [*(one for one in rules["enum"] if one is not None), None]
        elif rules.get("type", "null") != "null":
            rules["type"] = [rules["type"], "null"]
        schema["properties"][name.removesuffix("?")] = rules
    return schema


def _field(prompt: Foreign, parenthesis: str, value: Any, line: int) -> dict[str, Any]:
    kind, described = _described(parenthesis)
    if kind == "enum" and isinstance(value, list):
        return {"enum": value} | described
    if kind not in ("", "object", "array"):
        prompt.refuse(
            line, f"Picoschema has no ({kind}) of this form", "write (array), (object), or (enum) with a list"
        )
    rules = _picoschema(prompt, value, line)
    return ({"type": "array", "items": rules} if kind == "array" else rules) | described


def _described(text: str) -> tuple[str, dict[str, str]]:
    kind, _, description = (part.strip() for part in text.partition(","))
    return kind, {"description": description} if description else {}
