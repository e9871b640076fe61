"""The events, as the requests that a customer's endpoint gets."""

from typing import Any

from capsmith.emit.json_schema import Schema, Schemas, described, extensions
from capsmith.emit.rendering import sparse
from capsmith.runtime.portable.events import ID, SIGNATURE, TIMESTAMP
from capsmith.spec.model import Constant, Event, Primitive

_HEADERS = {
    ID: "The same in each attempt to deliver this event.",
    TIMESTAMP: "When this attempt was signed, in seconds since 1970.",
    SIGNATURE: "Standard Webhooks signatures, with spaces between them: one for each secret.",
}


def webhooks(schemas: Schemas) -> dict[str, Any]:
    return {name: {"post": _request(schemas, event)} for name, event in schemas.spec.events.items()}


def _request(schemas: Schemas, event: Event) -> dict[str, Any]:
    headers = [
        {"name": name, "in": "header", "required": True, "description": doc, "schema": {"type": "string"}}
        for name, doc in _HEADERS.items()
    ]
    return {
        "summary": event.summary,
        **described(event.doc, event.deprecated),
        # How another API signs is not known.
        **sparse(parameters=not schemas.spec.service.imported and headers),
        "requestBody": {"required": True, "content": {"application/json": {"schema": _body(schemas, event)}}},
        "responses": {"2XX": {"description": "The event is received."}},
        **extensions(bare=not event.envelope),
    }


def _body(schemas: Schemas, event: Event) -> Schema:
    if not event.envelope:
        return schemas.of(event.payload)
    properties = {
        "type": schemas.of(Constant(event.name)),
        "timestamp": schemas.of(Primitive("datetime")),
        "data": schemas.of(event.payload),
    }
    return {"type": "object", "properties": properties, "required": list(properties)}
