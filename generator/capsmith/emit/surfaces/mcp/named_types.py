"""Each tool's schemas with their types still named, so that search mode can give them a level at a time."""

from typing import Any

from pydantic_core import to_json

from capsmith.emit.json_schema import Schema, map_subschemas
from capsmith.emit.surfaces.mcp.host_schemas import InputSchemas, plain
from capsmith.emit.surfaces.mcp.tools import Tools
from capsmith.spec.model import ListOf, Spec, TypeRef


def named_types(spec: Spec, tools: Tools) -> str:
    schemas = InputSchemas(spec)
    described: dict[str, Any] = {}
    used: list[TypeRef] = []
    for capability in filter(spec.is_tool, spec.capabilities.values()):
        entry: dict[str, Any] = {"input": _brief(tools.arguments(capability))}
        used += (field.type for field in spec.record(capability.input).fields)
        if output := capability.output:
            used.append(output)
            entry["output"] = _brief(schemas.of(ListOf(output) if capability.shape == "stream" else output))
        if examples := [example.input for example in capability.examples if not example.error]:
            entry["example"] = examples[0]
        described[capability.tool] = entry
    types = {name: _brief(schema) for name, schema in schemas.definitions(used).items()}
    return f'{{"tools": {_one_to_a_line(described)},\n"types": {_one_to_a_line(types)}}}\n'


def _brief(schema: Schema) -> Schema:
    return map_subschemas(plain(schema, closed=False), _brief)


def _one_to_a_line(members: dict[str, Any]) -> str:
    lines = (b"\n%b: %b" % (to_json(name), to_json(member)) for name, member in members.items())
    return f"{{{b','.join(lines).decode()}\n}}"
