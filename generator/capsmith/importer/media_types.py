"""Media types, sorted into the kinds that a spec knows."""

from typing import Literal, NamedTuple

from capsmith.importer.composition import flatten, merged, types_of
from capsmith.importer.document import Document
from capsmith.importer.nodes import Node, mapping
from capsmith.spec import grammar

Kind = Literal["json", "form", "multipart", "sse", "ndjson", "file"]

USUAL = {
    "json": "application/json",
    "form": "application/x-www-form-urlencoded",
    "multipart": "multipart/form-data",
    "sse": "text/event-stream",
    "ndjson": "application/x-ndjson",
    "file": "application/octet-stream",
}


class Media(NamedTuple):
    kind: Kind
    name: str
    node: Node


def offered(document: Document, node: Node) -> dict[Kind, Media]:
    """One media type for each kind in a body's or response's content, the usual one if it is there."""
    found: dict[Kind, Media] = {}
    for name in (content := mapping(node, "content")):
        media = document.follow(content[name])
        kind = _kind(document, name.partition(";")[0].strip().lower(), media)
        if kind not in found or name == USUAL[kind] or "*" in found[kind].name:
            found[kind] = Media(kind, name, media)
    return found


def _kind(document: Document, name: str, media: Node) -> Kind:
    parts = flatten(document, [media.get("schema")])
    if name.endswith(("ndjson", "jsonl", "jsonlines", "json-lines", "stream+json")):
        return "ndjson"
    if name == USUAL["sse"]:
        return "sse"
    if merged(parts).get("format") == "binary" or types_of(parts) == ["file"]:
        return "file"
    if name in (USUAL["form"], USUAL["multipart"]):
        return "form" if name == USUAL["form"] else "multipart"
    structured = bool(merged(parts).keys() & {"oneOf", "anyOf"}) or types_of(parts) not in ([], ["string"])
    return "json" if name.endswith("json") or (name in ("*/*", "application/*") and structured) else "file"


def is_concrete(name: str) -> bool:
    """Whether it can be sent as a Content-Type, which a range such as `image/*` cannot."""
    assert grammar.MEDIA_TYPE.pattern
    return grammar.MEDIA_TYPE.pattern.fullmatch(name) is not None
