"""Kubernetes' watches: an operation that answers with a stream of changes when `watch=true` is sent."""

from dataclasses import replace

from capsmith.importer import media_types
from capsmith.importer.document import Document
from capsmith.importer.nodes import EXTENSION, Amended, Node, location_of, mapping, text
from capsmith.importer.operations import Operation

_EVENT = "WatchEvent"


def split_watch(document: Document, operation: Operation) -> tuple[Operation, Operation | None]:
    """The operation as it is called without the switch, and as it is called with it."""
    response = document.follow(mapping(operation.node, "responses").get("200"))
    offer = next(filter(media_types.is_watch, media_types.every_offer(document, response)), None)
    if offer is None or document.is_own:
        return operation, None
    others = [
        one for one in operation.parameters if (location_of(one), text(one, "name")) != ("query", "watch")
    ]
    plain, schema = replace(operation, parameters=others), mapping(offer.node, "schema")
    if text(schema, "$ref").endswith(_EVENT) or len(others) == len(operation.parameters):
        return _streaming(plain, schema), None
    schemas = mapping(mapping(document.root, "components"), "schemas") or mapping(
        document.root, "definitions"
    )
    event: Node = next((node for name, node in schemas.items() if name.endswith(_EVENT)), {})
    return plain, replace(_streaming(plain, event), query=(*operation.query, ("watch", "true")))


def _streaming(operation: Operation, item: Node) -> Operation:
    own = {"stream": item, "framing": "ndjson", "produces": "application/json;stream=watch", "paging": False}
    return replace(operation, node=Amended(operation.node, {EXTENSION + key: own[key] for key in own}))
