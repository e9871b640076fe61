"""One tool's schema in few tokens: the levels that fit, and the name of each type that was cut."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

from pydantic_core import from_json, to_json

from capsmith.runtime.mcp.table import TYPES_FILE, Tool
from capsmith.runtime.mock.samples import Samples
from capsmith.runtime.portable.errors import NotFound
from capsmith.runtime.service import Service

Schema: TypeAlias = dict[str, Any]

# In bytes. The top level is given whatever its size.
_ROOM = 4_000
_TINY = 60
_LONGEST_DOC = 1_500
_SHORT_DOC = 140
_MOST_BESIDE_A_LIST = 6
_MOST_CHOICES = 4
_SENTENCE_END = re.compile(r"(?<=[a-z)`][.!?])\s|\n\n")
_HOW = "To open a type marked cut or named in returns, or an argument whose text ends in …, pass it as type."


class Descriptions:
    def __init__(self, service: Service) -> None:
        self._service = service
        document = from_json(service.file(TYPES_FILE).read_bytes())
        self._tools: dict[str, dict[str, Any]] = document["tools"]
        self._types: dict[str, Schema] = document["types"]

    def of_tool(self, tool: Tool) -> dict[str, Any]:
        known, doc = self._tools[tool.name], tool.definition["description"]
        schema = self._outline(self._arguments(tool))
        described = {
            "description": doc if len(doc) <= _LONGEST_DOC else f"{doc[:_LONGEST_DOC]}…",
            "inputSchema": schema,
        }
        with suppress(Exception):  # Some constraints defeat any guess, and the schema is still of use.
            described["example"] = self._example(tool)
        if output := known.get("output"):
            fields = self._fields(output)
            described["returns"] = {"result": fields} if tool.wrapped else fields
        text = to_json(described)
        return described | ({"more": _HOW} if b'"cut":' in text or "…".encode() in text else {})

    def of_part(self, tool: Tool, name: str) -> dict[str, Any]:
        """Only what the tool leads to, since the caller may be allowed no other."""
        arguments = self._arguments(tool)["properties"]
        if name in arguments:
            return {"schema": self._outline(arguments[name])}
        if name == "description":
            return {"description": tool.definition["description"]}
        if name in self._reached(self._tools[tool.name]):
            return {"schema": self._outline(self._types[name])}
        raise NotFound(f"{tool.name} has no argument or type {name[:100]!r}.")

    def _arguments(self, tool: Tool) -> Schema:
        schema: Schema = self._tools[tool.name]["input"]
        plain = {key: name for name, key in tool.real_keys.items()}
        renamed = {"properties": {plain.get(key, key): one for key, one in schema["properties"].items()}}
        required = [plain.get(key, key) for key in schema.get("required", ())]
        return schema | renamed | ({"required": required} if required else {})

    def _example(self, tool: Tool) -> dict[str, Any]:
        example = self._tools[tool.name].get("example")
        if example is None:
            example = Samples(self._service.operation(tool.capability).input_shape).complete(..., [])
        names = {key: name for name, key in (tool.real_keys | tool.headers).items()}
        return {
            names.get(key, key): value.strip('"') if key in tool.entity_tags and value[:1] == '"' else value
            for key, value in example.items()
        }

    def _outline(self, root: Schema) -> Schema:
        outline, whole = self._expanded(root, brief=False)
        return outline if whole else self._expanded(root, brief=True)[0]

    def _expanded(self, root: Schema, *, brief: bool) -> tuple[Schema, bool]:
        """Level by level while there is room, and whether that was enough."""
        outline = _copy(root, brief) | {key: root[key] for key in ("description",) if key in root}
        room = _ROOM - len(to_json(outline))
        whole = room >= 0
        waiting = deque((part, frozenset[str]()) for part in _references(outline))
        while waiting:
            part, inside = waiting.popleft()
            name = _name(part.pop("$ref"))
            target = _copy(self._types[name], brief)
            size = len(to_json(target))
            tiny = size <= _TINY and not _references(target)  # Its name would be no shorter.
            if name in inside or (size > room and part is not outline and not tiny):
                part["cut"] = name
                whole &= name in inside
                continue
            room -= size
            part |= target | part
            waiting += ((inner, inside | {name}) for inner in _references(part))
        return outline, whole

    def _fields(self, schema: Schema, *, top: bool = True) -> Any:
        """Names and types, which is all that it takes to choose `fields`."""
        opened = self._types[_name(schema["$ref"])] if "$ref" in schema else schema
        if "items" in opened and top:
            return [self._fields(opened["items"], top=False)]
        if "properties" not in opened:
            return _label(schema)
        wraps = top and len(opened["properties"]) <= _MOST_BESIDE_A_LIST
        return {
            key: self._fields(member) if wraps and "items" in member else _label(member)
            for key, member in opened["properties"].items()
        }

    def _reached(self, known: dict[str, Any]) -> Iterator[str]:
        seen, waiting = set[str](), [known["input"], known.get("output", {})]
        while waiting:
            for name in {_name(part["$ref"]) for part in _references(waiting.pop())} - seen:
                seen.add(name)
                waiting.append(self._types[name])
                yield name


def _name(reference: str) -> str:
    return reference.rpartition("/")[2]


def _parts(schema: Schema) -> Iterator[Schema]:
    yield from schema.get("properties", {}).values()
    yield from schema.get("anyOf", ())
    yield from (schema[key] for key in ("items", "additionalProperties") if isinstance(schema.get(key), dict))


def _references(schema: Schema) -> list[Schema]:
    return [schema] if "$ref" in schema else [found for part in _parts(schema) for found in _references(part)]


def _copy(schema: Schema, brief: bool) -> Schema:
    copy: Schema = from_json(to_json(schema))
    waiting = [copy] if brief else []
    while waiting:
        part = waiting.pop()
        waiting += _parts(part)
        doc = part.get("description", "")
        if (start := _SENTENCE_END.split(doc, maxsplit=1)[0][:_SHORT_DOC]) != doc:
            part["description"] = f"{start.removesuffix('.')}…"
    return copy


def _label(schema: Schema) -> str:
    if "$ref" in schema:
        return _name(schema["$ref"])
    if "anyOf" in schema:
        labels = list(dict.fromkeys(map(_label, schema["anyOf"])))
        return " | ".join([*labels[:_MOST_CHOICES], "..."] if labels[_MOST_CHOICES:] else labels)
    if "items" in schema:
        return f"list<{_label(schema['items'])}>"
    if isinstance(values := schema.get("additionalProperties"), dict):
        return f"map<{_label(values)}>"
    return str(schema.get("format") or schema.get("type", "json"))
