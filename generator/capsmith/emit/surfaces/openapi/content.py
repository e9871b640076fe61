"""How values travel: as parameters, headers, forms, raw files and streams."""

from collections.abc import Iterable
from typing import Any

from capsmith.emit.json_schema import Schema, Schemas, extensions
from capsmith.runtime.portable.wire import MEDIA_TYPES, Wire
from capsmith.spec.model import Field, ListOf, Spec

SCHEMAS = "#/components/schemas/"
JSON = MEDIA_TYPES["json"]
BINARY = {"type": "string", "format": "binary"}
BRACKETS = {"style": "deepObject", "explode": True}
PROBLEM_MEMBERS: Schema = {
    "type": {"type": "string"},
    "title": {"type": "string"},
    "status": {"type": "integer"},
    "detail": {"type": "string"},
    "code": {"type": "string"},
}


def parameter(schemas: Schemas, field: Field) -> dict[str, Any]:
    """What a parameter and a response's header have in common."""
    schema = schemas.of_field(field)
    lifted: Schema = {
        keyword: schema.pop(keyword) for keyword in ("description", "deprecated") if keyword in schema
    }
    sent = always_sent(schemas.spec, field)
    return {**lifted, "required": sent, "schema": schema | extensions(required=field.required and not sent)}


def always_sent(spec: Spec, field: Field) -> bool:
    """Outside JSON, an empty list is spelt by leaving the field out."""
    first = spec.alternatives(field.type)[0]
    return field.required and not (isinstance(first, ListOf) and not dict(first.constraints).get("minItems"))


def headers(schemas: Schemas, fields: Iterable[Field]) -> dict[str, Any]:
    found = {}
    for field in fields:
        header = found[field.wire] = parameter(schemas, field)
        if field.required and schemas.spec.nullable(field.type):  # A null is sent as no header.
            header["required"] = False
            header["schema"] |= extensions(required=True)
    return {"headers": found} if found else {}


def form(schemas: Schemas, fields: tuple[Field, ...], wire: Wire) -> dict[str, Any]:
    """The media type object of a form, in which whatever is not a scalar or a file is JSON text."""
    spec = schemas.spec
    schema = schemas.of_fields(fields, open=wire.open)
    encoding: dict[str, Any] = {}
    parts = (one for one in wire.parameters if one.location == "part")
    for field, planned in zip(fields, parts, strict=True):
        if planned.reads == "file":
            listed = next(
                (found for found in spec.alternatives(field.type) if isinstance(found, ListOf)), None
            )
            part = schemas.of(listed) | {"items": BINARY} if listed else BINARY
            typed = schemas.of(field.type)
            notes = {k: v for k, v in schema["properties"][field.key].items() if k not in typed}
            schema["properties"][field.key] = part | notes
        elif planned.style:
            encoding[field.wire] = BRACKETS
        elif "json" in planned.reads:
            encoding[field.wire] = {"contentType": JSON}
        elif not planned.explode:
            encoding[field.wire] = {"explode": False}
        if field.required and not always_sent(spec, field):
            schema["required"].remove(field.key)
            schema["properties"][field.key] |= extensions(required=True)
    return {"schema": schema, "encoding": encoding} if encoding else {"schema": schema}


def stream(item: Schema, framing: str) -> dict[str, Any]:
    """OpenAPI 3.1 has no word for streams. As is the custom, the schema describes one event or line."""
    problem = {"type": "object", "properties": PROBLEM_MEMBERS, "required": list(PROBLEM_MEMBERS)}
    if framing == "ndjson":
        failure = {"type": "object", "properties": {"$problem": problem}, "required": ["$problem"]}
        return {MEDIA_TYPES[framing]: {"schema": {"anyOf": [item, failure]}}}
    return {MEDIA_TYPES[framing]: {"schema": {"anyOf": [_event("message", item), _event("error", problem)]}}}


def _event(name: str, data: Schema) -> Schema:
    return {
        "type": "object",
        "properties": {
            "event": {"const": name},
            "data": {"type": "string", "contentMediaType": JSON, "contentSchema": data},
        },
        "required": ["data"] if name == "message" else ["event", "data"],
    }
