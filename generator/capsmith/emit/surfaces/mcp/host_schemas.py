"""Schemas with only the keywords that every host's validator reads as the server does."""

from capsmith.emit.json_schema import EXTENSION, Schema, Schemas
from capsmith.emit.surfaces.mcp.javascript_patterns import for_javascript
from capsmith.spec.model import Primitive, TypeRef
from capsmith.spec.scalars import BOUNDS

_PLAIN_FORMATS = ("date", "datetime", "uuid")


class InputSchemas(Schemas):
    def of(self, ref: TypeRef) -> Schema:
        schema = dict(super().of(ref))
        pattern = schema.pop("pattern", None) or schema.get(f"{EXTENSION}pattern")
        if pattern and (portable := for_javascript(pattern)):
            schema["pattern"] = portable
        elif pattern:
            schema["title"] = f"Text that matches {pattern}"
        return schema


class OutputSchemas(Schemas):
    """A host throws away a result that fails its own check, after the handler has run."""

    def of(self, ref: TypeRef) -> Schema:
        schema = dict(super().of(ref))
        if not isinstance(ref, Primitive) or ref.name in _PLAIN_FORMATS:
            return schema
        # Engines disagree on patterns, and the server checks no other format.
        schema.pop("pattern", None)
        if "format" in schema:
            schema["title"] = schema.pop("format")
        if isinstance(schema.get("multipleOf"), float):
            del schema["multipleOf"]  # Hosts divide floats, and would refuse 0.07 as a multiple of 0.01.
        if ref.name == "file":
            schema["properties"] = schema["properties"] | {"data": self.of(Primitive("bytes"))}
        return schema


def plain(schema: Schema, *, closed: bool) -> Schema:
    """One level, without keywords that hosts do not know. More of them accept `anyOf` than `oneOf`."""
    kept = {
        "anyOf" if keyword == "oneOf" else keyword: value
        for keyword, value in schema.items()
        if keyword != "discriminator" and not keyword.startswith(EXTENSION)
    }
    if len(kept) < len(schema) and (bounds := _bounds(schema)):
        kept["title"] = f"Decimal with {', '.join(bounds)}"  # JSON Schema has no bounds for text.
    if not closed and kept.get("additionalProperties") is False:
        del kept["additionalProperties"]
    return kept


def _bounds(schema: Schema) -> list[str]:
    return [f"{key} {schema[EXTENSION + key]}" for key in sorted(BOUNDS) if EXTENSION + key in schema]
