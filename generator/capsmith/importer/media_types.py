"""Media types, sorted into the kinds that a spec knows."""

import re
from typing import Literal, NamedTuple

from capsmith.importer.composition import flatten, merged, types_of
from capsmith.importer.document import Document
from capsmith.importer.nodes import Node, mapping
from capsmith.runtime.portable.media import JSON_PATCH, essence, is_text
from capsmith.spec import grammar

Kind = Literal["json", "form", "multipart", "sse", "ndjson", "file"]

MERGE_PATCH = "application/merge-patch+json"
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
    for offer in every_offer(document, node):
        found[offer.kind] = min(found.get(offer.kind, offer), offer, key=_rank)
    return found


def every_offer(document: Document, node: Node) -> list[Media]:
    content = {name: document.follow(media) for name, media in mapping(node, "content").items()}
    return [Media(_kind(document, essence(name), media), name, media) for name, media in content.items()]


def _rank(offer: Media) -> tuple[bool, ...]:
    name = essence(offer.name)
    return (
        offer.name != USUAL[offer.kind],
        "*" in name,
        name != MERGE_PATCH,
        name == JSON_PATCH,
        ";" in offer.name,
    )


def is_watch(offer: Media) -> bool:
    """Kubernetes' mark for an answer that is a stream of changes, when it is asked for as one."""
    return offer.kind == "json" and "stream=watch" in offer.name


def holds_text(document: Document, offer: Media) -> bool:
    """Whether it is written as text in UTF-8."""
    other_charset = re.search(r"(?i)charset=(?!\"?(utf-?8|us-ascii))", offer.name)
    return (
        is_text(offer.name)
        and not other_charset
        and not _is_binary(flatten(document, [offer.node.get("schema")]))
    )


def _is_binary(parts: list[Node]) -> bool:
    return merged(parts).get("format") == "binary" or types_of(parts) == ["file"]


def _kind(document: Document, name: str, media: Node) -> Kind:
    parts = flatten(document, [media.get("schema")])
    if name.endswith(("ndjson", "jsonl", "jsonlines", "json-lines", "stream+json")):
        return "ndjson"
    if name == USUAL["sse"]:
        return "sse"
    if _is_binary(parts):
        return "file"
    if name in (USUAL["form"], USUAL["multipart"]):
        return "form" if name == USUAL["form"] else "multipart"
    structured = bool(merged(parts).keys() & {"oneOf", "anyOf"}) or types_of(parts) not in ([], ["string"])
    return "json" if name.endswith("json") or (name in ("*/*", "application/*") and structured) else "file"


def is_concrete(name: str) -> bool:
    """Whether it can be sent as a Content-Type, which a range such as `image/*` cannot."""
    return grammar.MEDIA_TYPE.admits(name)


def spellable(offers: list[Media]) -> list[str]:
    """The names that a spec can list, each once, and the ranges last."""
    names = filter(grammar.MEDIA_RANGE.admits, dict.fromkeys(offer.name for offer in offers))
    return sorted(names, key=lambda name: "*" in name)
