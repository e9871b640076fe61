"""The model's types as JSON Schema 2020-12.

What JSON Schema cannot say travels in `x-capsmith-*` keywords, which validators ignore. Results
share their parts, so copy before you change one.
"""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from capsmith.runtime.portable.patterns import python_reads
from capsmith.spec.model import (
    Action,
    Alias,
    Constant,
    Enum,
    Field,
    ListOf,
    MapOf,
    Named,
    NamedType,
    OneOf,
    Primitive,
    PrimitiveName,
    Record,
    SchemaSource,
    Spec,
    TaggedUnion,
    TypeRef,
    names_in,
)
from capsmith.spec.reachability import reachable
from capsmith.spec.scalars import FORMATTED_TEXT, SCALARS

Schema: TypeAlias = dict[str, Any]

EXTENSION = "x-capsmith-"
_BYTES = {"type": "string", "format": "byte", "contentEncoding": "base64"}
_PRIMITIVES: Mapping[PrimitiveName, Schema] = {
    **{name: {"type": scalar.json} for name, scalar in SCALARS.items()},
    **{name: {"type": "string", "format": format} for name, format in FORMATTED_TEXT.items()},
    "bytes": _BYTES,
    "json": {},
    "file": {
        "type": "object",
        "properties": {
            "name": {"type": "string"},
            "media_type": {"type": "string"},
            "data": {**_BYTES, "description": "The file's content in base64."},
        },
        "required": ["data"],
        "additionalProperties": False,
        f"{EXTENSION}type": "file",
    },
}


class Schemas:
    """Every named type is a `$ref` to `prefix` and its name."""

    def __init__(self, spec: Spec, prefix: str = "#/$defs/") -> None:
        self.spec = spec
        self.prefix = prefix

    def of(self, ref: TypeRef) -> Schema:
        match ref:
            case Primitive():
                if ref.name == "decimal":
                    return _decimal(dict(ref.constraints))
                schema = _PRIMITIVES[ref.name] | dict(ref.constraints)
                if "pattern" in schema and not python_reads(schema["pattern"]):
                    schema[f"{EXTENSION}pattern"] = schema.pop("pattern")
                return schema
            case Named(name):
                return {"$ref": self.prefix + name}
            case ListOf(item, constraints):
                return {"type": "array", "items": self.of(item), **dict(constraints)}
            case MapOf(value):
                return {"type": "object", "additionalProperties": self.of(value)}
            case OneOf(members):
                return {"anyOf": [self.of(member) for member in members]}
            case Constant(value):
                return {"type": "string", "const": value}

    def of_field(self, field: Field) -> Schema:
        schema = self.of(field.type) | described(field.doc, field.deprecated)
        if field.default is not None:
            schema["default"] = field.default.value
        name = field.name if field.name != field.wire else None
        if name or field.secret or field.display or field.blank or field.schema_from:
            schema |= extensions(
                name=name,
                secret=field.secret,
                display=field.display,
                blank=field.blank,
                schema_from=field.schema_from and _as_written(field.schema_from),
            )
        return schema

    def of_fields(self, fields: Iterable[Field], *, open: bool = False) -> Schema:
        """An object whose members are these fields, each under its `key`."""
        fields = tuple(fields)
        members = {field.key: self.of_field(field) | _placement(field) for field in fields}
        schema: Schema = {"type": "object", "properties": members}
        if required := [field.key for field in fields if field.required]:
            schema["required"] = required
        schema["additionalProperties"] = open
        return schema

    def definition(self, name: str) -> Schema:
        definition = self.spec.types[name]
        return (
            described(definition.doc, definition.deprecated)
            | self._structure(definition)
            | extensions(inline=definition.inline)
        )

    def definitions(self, refs: Iterable[TypeRef]) -> dict[str, Schema]:
        """The definitions that these types need, in the spec's order."""
        needed = reachable(self.spec, (name for ref in refs for name in names_in(ref)))
        return {name: self.definition(name) for name in self.spec.types if name in needed}

    def _structure(self, definition: NamedType) -> Schema:
        match definition:
            case Record():
                # Inherited fields are repeated: a closed object cannot be extended through `allOf`.
                return self.of_fields(definition.fields, open=definition.open) | extensions(
                    extends=definition.extends,
                    columns=list(definition.columns),
                    key=definition.row_key,
                    actions=[_as_written(action) for action in definition.actions],
                )
            case Enum():
                kind = "string" if isinstance(definition.values[0], str) else "integer"
                return {"type": kind, "enum": list(definition.values)} | extensions(tones=definition.tones)
            case TaggedUnion():
                mapping = {variant.value: self.prefix + variant.tagged for variant in definition.variants}
                return {
                    "oneOf": [{"$ref": target} for target in mapping.values()],
                    "discriminator": {"propertyName": definition.tag, "mapping": mapping},
                }
            case Alias():
                return self.of(definition.type) | extensions(secret=definition.secret)


def _as_written(hint: Action | SchemaSource) -> dict[str, Any]:
    keys = [key.name for key in dataclasses.fields(hint) if key.compare]
    return {key: value for key in keys if (value := getattr(hint, key))}


def _decimal(constraints: Mapping[str, Any]) -> Schema:
    """JSON Schema has no bounds for text, but a pattern can state the scale."""
    scale = constraints.get("scale")
    fraction = "[0-9]+" if scale is None else f"[0-9]{{1,{scale}}}0*" if scale else "0+"
    pattern = {"pattern": rf"^-?[0-9]+(\.{fraction})?$"}
    return _PRIMITIVES["decimal"] | pattern | {EXTENSION + key: value for key, value in constraints.items()}


def _placement(field: Field) -> Schema:
    placed = extensions(**{"in": field.location}, style=field.style) if field.location or field.style else {}
    return placed if field.explode else placed | {f"{EXTENSION}explode": False}


def described(doc: str, deprecated: str | None) -> Schema:
    schema: Schema = {"description": doc} if doc else {}
    if deprecated is not None:
        schema |= {"deprecated": True} | extensions(deprecated=deprecated)
    return schema


def extensions(**values: Any) -> Schema:
    """Our own keywords, without those that say nothing."""
    return {EXTENSION + name: value for name, value in values.items() if value}


def map_subschemas(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy with `change` applied to each schema directly inside this one."""
    copy = dict(schema)
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs"):
            copy[keyword] = {key: change(member) for key, member in value.items()}
        elif keyword in ("anyOf", "oneOf"):
            copy[keyword] = [change(member) for member in value]
        elif keyword in ("items", "additionalProperties") and isinstance(value, dict):
            copy[keyword] = change(value)
    return copy
