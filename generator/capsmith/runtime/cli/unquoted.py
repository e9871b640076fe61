"""In YAML, an unquoted `007` or `12.50` stays as it is written wherever the input takes only text."""

from collections.abc import Iterable, Iterator
from typing import Any

from capsmith.runtime.portable.core_schemas import Schema
from capsmith.runtime.portable.operation import Operation
from capsmith.source.yaml import YamlList, YamlMap


def with_text_kept(document: Any, operation: Operation, field: str | None) -> Any:
    """The document is the operation's whole input, or one field of it."""
    root: Any = operation.input_shape.schema
    definitions = {one["ref"]: one for one in root.get("definitions", ())}

    def alternatives(schemas: Iterable[Schema]) -> Iterator[Schema]:
        for schema in schemas:
            if "schema_ref" in schema:
                yield from alternatives([definitions[schema["schema_ref"]]])
            elif choices := schema.get("choices"):
                yield from alternatives(choices.values() if isinstance(choices, dict) else choices)
            elif "schema" in schema:
                yield from alternatives([schema["schema"]])
            else:
                yield schema

    def inside(schemas: list[Schema], key: str | None) -> list[Schema]:
        """What may stand under a key, or without one in a list."""
        found: list[Schema] = []
        for schema in schemas:
            if schema["type"] == "any":
                found.append(schema)
            elif key is None:
                found += [schema["items_schema"]] if schema["type"] == "list" else []
            elif schema["type"] == "dict":
                found.append(schema["values_schema"])
            else:
                fields = schema.get("fields", {}).items()
                found += [one for name, one in fields if one.get("serialization_alias", name) == key]
        # Each once, or a recursive union's would double with each level.
        return list({id(one): one for one in alternatives(found)}.values())

    def keep(value: Any, spelling: str | None, schemas: list[Schema]) -> Any:
        if isinstance(value, YamlMap):
            return {
                key: keep(item, value.spellings.get(key), inside(schemas, key)) for key, item in value.items()
            }
        if isinstance(value, YamlList):
            items = inside(schemas, None)
            return [keep(item, value.spellings.get(at), items) for at, item in enumerate(value)]
        is_text = value is not None and spelling is not None and schemas and all(map(_is_text, schemas))
        return spelling if is_text else value

    schemas = list(alternatives([root]))
    if field is not None:
        schemas = inside(schemas, field)
        if not isinstance(document, YamlList):  # A list's flag also takes one item.
            schemas += inside(schemas, None)
    return keep(document, None, schemas)


def _is_text(schema: Schema) -> bool:
    if schema["type"] == "literal":
        return isinstance(schema["expected"][0], str)
    return schema["type"] not in ("int", "float", "bool", "any")
