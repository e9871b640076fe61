"""A tool's arguments are plainer than the input: `size` for `page[size]`, `version` for `If-Match`."""

from collections.abc import Iterable, Iterator
from typing import Any

from capsmith.runtime.mcp.table import Tool
from capsmith.runtime.portable.errors import InvalidInput
from capsmith.runtime.portable.idempotency import HEADER


def as_input(tool: Tool, arguments: dict[str, Any]) -> Any:
    """Whatever comes under its real key passes unchanged."""
    document = _with_real_keys(tool, arguments) if tool.real_keys else dict(arguments)
    if tool.key_argument and not isinstance(document.pop(tool.key_argument, None), str | None):
        raise InvalidInput.at(tool.key_argument, "Input should be a valid string")
    for name, key in tool.headers.items():
        if name in document and (name == key or key not in document):
            value = document.pop(name)
            document[key] = _quoted(value) if key in tool.entity_tags else value
    return document


def _quoted(tag: Any) -> Any:
    bare = type(tag) is int or (isinstance(tag, str) and tag not in ("", "*") and '"' not in tag)
    return f'"{tag}"' if bare else tag


def _with_real_keys(tool: Tool, arguments: dict[str, Any]) -> Any:
    """Follows the schema, since the same key in a map or in free JSON must stay as it is."""
    root = tool.definition["inputSchema"]

    def opened(schemas: Iterable[Any]) -> Iterator[dict[str, Any]]:
        for schema in schemas:
            if not isinstance(schema, dict):
                continue
            if "$ref" in schema:
                yield from opened([root["$defs"][schema["$ref"].rpartition("/")[2]]])
            yield from opened(schema.get("anyOf", ()))
            yield schema

    def restore(value: Any, schemas: Iterable[Any]) -> Any:
        if not isinstance(value, dict | list) or not (choices := list(opened(schemas))):
            return value
        if isinstance(value, list):
            return [restore(item, (choice.get("items") for choice in choices)) for item in value]
        restored = {}
        for key, member in value.items():
            declared = [
                choice["properties"][key] for choice in choices if key in choice.get("properties", ())
            ]
            if declared:
                restored[tool.real_keys.get(key, key)] = restore(member, declared)
            else:
                restored[key] = restore(member, (choice.get("additionalProperties") for choice in choices))
        return restored

    return restore(arguments, [root])


def with_plain_keys(tool: Tool, problem: dict[str, Any]) -> dict[str, Any]:
    """Names a refused field as the client knows it."""
    if problem["code"] != "invalid_input":
        return problem
    errors, names = [], {key: name for name, key in tool.headers.items()}
    if tool.key_argument:
        names[HEADER] = tool.key_argument
    for error in problem.get("errors", ()):
        path = f".{names.get(error['field'], error['field'])}."
        for plain, real in tool.real_keys.items():
            path = path.replace(f".{real}.", f".{plain}.")
        errors.append(error | {"field": path[1:-1]})
    return problem | {"errors": errors}
