"""Prompty's `.prompty` files, of versions 1 and 2: front matter, and Jinja or Mustache with role lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from capsmith.importer.json_reader import load_json
from capsmith.source.diagnostics import InvalidSource, Source
from capsmith.source.yaml import YamlList, YamlMap, load_yaml
from kairo.importing.front_matter import (
    CHOOSE_MODEL,
    keep_rest,
    renamed_parameters,
    split,
    take,
    take_descriptions,
)
from kairo.importing.handlebars import Handlebars
from kairo.importing.jinja import Jinja
from kairo.importing.nodes import Foreign, Role
from kairo.importing.role_lines import RoleLines
from kairo.kernel.placeholders import type_of

_REFERENCE = re.compile(r"\$\{(\w+):(.*)\}")
_KINDS = {"float": "number", "double": "number", "int": "integer", "bool": "boolean", "list": "array"}
_JSON_TYPES = ("string", "number", "integer", "boolean", "array", "object")
_RICH_KINDS = ("thread", "image", "file")


def read_prompty(prompt: Foreign, folder: Path) -> None:
    """Files that it refers to are read only inside `folder`."""
    front, template, line = split(prompt.source)
    if front.pop("base", None):
        prompt.refuse(front.at("base").line, "Kairo's prompts have no base", "copy its keys into this file")
    _resolve_files(prompt, front, folder)
    take_descriptions(prompt, front)
    is_chat = _read_model(prompt, front)
    rich = _read_inputs(prompt, front)
    _read_outputs(prompt, front)
    if isinstance(tools := front.pop("tools", []), list):
        prompt.keys["tools"] = [*prompt.keys.get("tools", []), *_tools(prompt, tools, front.at("tools").line)]
    elif tools:
        prompt.keep(front.at("tools").line, "tools", tools)
    language = _language(front.pop("template", None))
    if language == "mustache":
        nodes = Handlebars(prompt, lambda _: None, mustache=True).read(template, line)
    elif language in ("jinja2", "jinja"):
        nodes = Jinja(prompt).read(template, line)
    else:
        return prompt.refuse(front.at("template").line, f"'{language}' is neither Jinja nor Mustache")
    prompt.nodes = [Role("system", line), *RoleLines(prompt, rich, line).marked(nodes)] if is_chat else nodes
    keep_rest(prompt, front)


def _language(template: Any) -> str:
    match template:
        case str():
            return template.lower()
        case {"format": inner} | {"kind": inner} | {"type": inner}:
            return _language(inner)
    return "jinja2"


def _resolve_files(prompt: Foreign, owner: YamlMap | YamlList, folder: Path) -> None:
    container: Any = owner
    for key in list(owner) if isinstance(owner, YamlMap) else range(len(owner)):
        value, line = container[key], container.at(key).line
        found = _REFERENCE.fullmatch(value) if isinstance(value, str) else None
        if isinstance(value, YamlMap | YamlList) and key not in ("configuration", "connection"):
            _resolve_files(prompt, value, folder)
        elif found and found[1].lower() == "file" and key not in ("configuration", "connection"):
            path = (Path(prompt.source.path).parent / found[2].replace("\0", "")).resolve()
            try:
                if not path.is_relative_to(folder.resolve()):
                    prompt.refuse(
                        line, f"{found[2]} lies outside what is imported", "import the folder that holds both"
                    )
                    continue
                read = {".json": load_json, ".yaml": load_yaml, ".yml": load_yaml}.get(path.suffix.lower())
                source = Source.read(path)
                container[key] = read(source) if read else source.text
            except InvalidSource as error:
                prompt.refuse(line, f"{found[2]} cannot be read: {error.diagnostics[0].message}")
        elif found:
            prompt.differs(
                line, f"Kairo reads no variable, so {value} stays as it is written", "write the value"
            )


def _read_model(prompt: Foreign, front: YamlMap) -> bool:
    """Whether it is a chat."""
    line = front.at_key("model").line
    name = front.pop("model") if isinstance(front.get("model"), str) else None
    model = take(prompt, front, "model")
    name = model.pop("id", name)
    for key in ("configuration", "connection"):
        if isinstance(connection := model.pop(key, None), dict):
            name = name or next(
                filter(None, map(connection.get, ("name", "model", "azure_deployment"))), None
            )
        if connection:
            prompt.leave_out(
                model.at_key(key).line, f"'{key}' is left out: Kairo calls no vendor, and stores no key"
            )
    if name:
        prompt.keep(line, "model", name, CHOOSE_MODEL)
    options = take(prompt, model, "options")
    parameters = {
        **take(prompt, model, "parameters"),
        **take(prompt, options, "additionalProperties"),
        **options,
    }
    if isinstance(parameters.get("tools"), list):
        prompt.keys["tools"] = parameters.pop("tools")
    prompt.keys["parameters"] = renamed_parameters(parameters)
    key = "api" if "api" in model else "apiType"
    api = model.pop(key, None) if model.get(key, "chat") == "chat" else model[key]
    keep_rest(prompt, model, "model.")
    return api not in ("completion", "embedding", "image")


def _read_inputs(prompt: Foreign, front: YamlMap) -> dict[str, str]:
    """Returns the kind of each input that is a conversation, an image or a file."""
    key = "inputs" if "inputs" in front else "inputSchema"
    rich, line = {}, front.at(key).line
    for name, declared in _properties(prompt, front.pop(key, None), line).items():
        kind = _kind(declared)
        if kind == "audio":
            prompt.refuse(line, f"a message cannot have an audio part, as '{name}' is")
        if kind in _RICH_KINDS:
            rich[name] = kind
        stated = {"thread": "messages", "integer": "number"}.get(
            kind, "string" if kind in _RICH_KINDS else kind
        )
        placeholder: dict[str, Any] = {"type": stated} if kind in (*_JSON_TYPES, *_RICH_KINDS) else {}
        placeholder |= {
            key: declared[key] for key in ("description", "default") if declared.get(key) is not None
        }
        if declared.get("required") and "default" not in placeholder:
            placeholder["required"] = True
        # Version 1 has no type for a list, and its files say `object`.
        prompt.placeholders[name] = {
            key: value for key, value in placeholder.items() if (key, value) != ("type", "object")
        }
        read = ("name", "kind", "type", "description", "default", "required")
        for key in (key for key in declared if key not in read):
            prompt.keep(line, f"inputs.{name}.{key}", declared[key])
    return rich


def _read_outputs(prompt: Foreign, front: YamlMap) -> None:
    """In version 1, where they have a `type` and no `kind`, they only describe."""
    key = "outputs" if "outputs" in front else "outputSchema"
    written, line = front.get(key), front.at(key).line
    outputs = _properties(prompt, written, line) if isinstance(written, dict | list) else {}
    if any("kind" in declared for declared in outputs.values()):
        prompt.keys["output_schema"] = _object(prompt, front.pop(key), line)


def _tools(prompt: Foreign, tools: list[Any], line: int) -> Iterator[dict[str, Any]]:
    others = []
    for tool in tools:
        if not isinstance(tool, dict) or _kind(tool) != "function":
            others.append(
                {key: tool[key] for key in tool if key != "connection"} if isinstance(tool, dict) else tool
            )
        elif "function" in tool:
            yield tool
        else:
            function = {"name": tool.get("name", tool.get("id"))}
            function |= {key: tool[key] for key in ("description", "strict") if key in tool}
            yield function | {"parameters": _object(prompt, tool.get("parameters"), line)}
            for key in (key for key in tool if key not in (*function, "id", "kind", "type", "parameters")):
                prompt.keep(line, f"tools.{function['name']}.{key}", tool[key])
    if others:
        prompt.keep(line, "tools", others, "only functions go to 'tools', and a 'connection' is left out")


def _properties(prompt: Foreign, written: Any, line: int) -> dict[str, dict[str, Any]]:
    """Prompty lists them, or maps each name to its declaration or to just a value."""
    match written:
        case None:
            return {}
        case {"properties": list() | dict() as inner}:
            return _properties(prompt, inner, line)
        case list() if all(isinstance(one, dict) and isinstance(one.get("name"), str) for one in written):
            return {one["name"]: one for one in written}
        case dict():
            return {name: _declaration(value) for name, value in written.items()}
    prompt.refuse(line, "these properties are neither a mapping nor a list with a 'name' in each item")
    return {}


def _declaration(value: Any) -> dict[str, Any]:
    if isinstance(value, dict) and value.keys() & {"kind", "type", "default", "description"}:
        return value
    return {} if value is None else {"kind": type_of(value), "default": value}


def _kind(declared: dict[str, Any]) -> str:
    kind = str(declared.get("kind") or declared.get("type") or "").lower()
    return _KINDS.get(kind, kind)


def _object(prompt: Foreign, written: Any, line: int) -> dict[str, Any]:
    if isinstance(written, dict) and written.get("type") == "object":
        return written
    properties = _properties(prompt, written, line)
    return {
        "type": "object",
        "properties": {name: _schema(prompt, one, line) for name, one in properties.items()},
        "required": [name for name, one in properties.items() if one.get("required")],
    }


def _schema(prompt: Foreign, declared: dict[str, Any], line: int) -> dict[str, Any]:
    kind = _kind(declared)
    schema: dict[str, Any] = {}
    for key, value in declared.items():
        if key == "properties":
            schema |= _object(prompt, value, line)
        elif key == "items" and isinstance(value, dict):
            schema["items"] = _schema(prompt, value, line)
        elif key in ("oneOf", "anyOf") and isinstance(value, list):
            schema[key] = [_schema(prompt, _declaration(one), line) for one in value]
        elif key not in ("name", "kind", "type", "required", "nullable"):
            schema |= (
                {"examples": [value]} if key == "example" else {key.replace("enumValues", "enum"): value}
            )
    if kind in _JSON_TYPES:
        schema["type"] = [kind, "null"] if declared.get("nullable") else kind
    return schema
