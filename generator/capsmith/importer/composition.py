"""A schema as the list of parts that must all hold, once `$ref` and `allOf` are followed."""

from collections.abc import Iterable, Sequence
from typing import Any

from capsmith.importer.document import Document, Target
from capsmith.importer.nodes import Node, mapping, mappings, sequence, text

COMBINATORS = ("oneOf", "anyOf")
_LEADING_ON = frozenset({"$ref", "allOf"})
_IMPLIED_TYPES = {
    "object": ("properties", "additionalProperties", "patternProperties"),
    "array": ("items", "prefixItems"),
    "string": ("pattern", "minLength", "maxLength"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
STRUCTURE = frozenset({*_IMPLIED_TYPES["object"], *_IMPLIED_TYPES["array"], *COMBINATORS, "enum", "const"})
SHAPING = STRUCTURE | {
    *_IMPLIED_TYPES["string"],
    *_IMPLIED_TYPES["number"],
    "minItems",
    "maxItems",
    "uniqueItems",
}


def flatten(document: Document, nodes: Sequence[Any], *, follow: bool = True) -> list[Node]:
    """Each part once, and after the parts that it builds on."""
    if len(nodes) == 1 and isinstance(nodes[0], dict) and _LEADING_ON.isdisjoint(nodes[0]):
        return [nodes[0]]
    parts: list[Node] = []
    seen: set[int] = set()
    waiting = [(node, False) for node in nodes][::-1]
    while waiting:
        node, opened = waiting.pop()
        if opened:
            parts.append(node)
        elif isinstance(node, dict) and id(node) not in seen:
            seen.add(id(node))
            waiting.append((node, True))
            if "allOf" in node:
                waiting += [(part, False) for part in reversed(mappings(node, "allOf"))]
            if follow and "$ref" in node and (target := referenced(document, node)):
                waiting.append((target.value, False))
    return parts


def referenced(document: Document, node: Node) -> Target | None:
    return document.target(node) if text(node, "$ref") else None


def merged(parts: Iterable[Node]) -> dict[str, Any]:
    """Each keyword's value in the last part that has it."""
    found: dict[str, Any] = {}
    for part in parts:
        found.update(part)
    return found


def properties_of(parts: list[Node]) -> dict[str, list[Any]]:
    """Each property, with its schema in every part that has it."""
    found: dict[str, list[Any]] = {}
    for part in parts:
        for name, node in mapping(part, "properties").items():
            found.setdefault(name, []).append(node)
    return found


def shapes(part: Node) -> bool:
    return not SHAPING.isdisjoint(part) or bool(sequence(part, "required"))


def allows_null(parts: list[Node]) -> bool:
    """`nullable` counts wherever it stands, since that is what authors mean by it."""
    stated: list[str] = []
    for part in parts:
        if part.get("nullable") is True or part.get("x-nullable") is True:
            return True
        stated = _stated_types(part) or stated
    return "null" in stated


def types_of(parts: list[Node]) -> list[str]:
    """The JSON types that all parts allow. Where they disagree, the last part is taken to override."""
    allowed: list[str] = []
    for part in parts:
        if kinds := _stated_types(part):
            narrowed = ["integer" if kind == "number" and "integer" in allowed else kind for kind in kinds]
            allowed = [kind for kind in narrowed if kind in allowed] or kinds
    return allowed or [
        kind
        for kind, keywords in _IMPLIED_TYPES.items()
        if any(k in part for part in parts for k in keywords)
    ]


def _stated_types(part: Node) -> list[str]:
    stated = part.get("type", [])
    if isinstance(stated, str):
        return [stated.lower()] if stated else []
    kinds = stated if isinstance(stated, list) else [stated]
    return [str(kind or "null").lower() for kind in kinds if isinstance(kind, str | None) and kind != ""]
