"""Reading members of a document that may be malformed: what has the wrong type counts as absent."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from capsmith.source.diagnostics import Position

Node: TypeAlias = Mapping[str, Any]

EXTENSION = "x-capsmith-"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NOTHING: Node = {}


class Amended(dict[str, Any]):
    """A mapping with some members changed. Diagnostics about it point at the original."""

    def __init__(self, node: Node, changes: Node) -> None:
        super().__init__({**node, **changes})
        self.original = original(node)


def original(node: Node) -> Node:
    return node.original if isinstance(node, Amended) else node


def position_of(node: Node) -> Position:
    return getattr(original(node), "position", Position())


def mapping(node: Node, key: str) -> Node:
    found = node.get(key)
    return found if isinstance(found, dict) else _NOTHING


def sequence(node: Node, key: str) -> list[Any]:
    found = node.get(key)
    return found if isinstance(found, list) else []


def mappings(node: Node, key: str) -> list[Node]:
    return [item for item in sequence(node, key) if isinstance(item, dict)]


def strings(node: Node, key: str) -> list[str]:
    return [item for item in sequence(node, key) if isinstance(item, str)]


def text(node: Node, key: str) -> str:
    """A scalar as it was written, so that `version: 1.10` keeps its zero."""
    found = node.get(key, "")
    if isinstance(found, str):
        return found
    return str(getattr(node, "spellings", {}).get(key, found)) if isinstance(found, int | float) else ""


def prose(node: Node, key: str) -> str:
    written = text(node, key).strip()
    if written.isprintable():
        return written
    return _UNPRINTABLE.sub("", "\n".join(map(str.rstrip, written.splitlines()))).strip()


def label_of(operation: Node) -> tuple[str, ...]:
    """What its name is made from."""
    return text(operation, "operationId"), *strings(operation, "tags")[:1]


def location_of(parameter: Node) -> str:
    return text(parameter, "in").strip().lower()


def deprecation(node: Node) -> str | bool:
    return text(node, f"{EXTENSION}deprecated") or node.get("deprecated") is True


def own_keys(node: Node, *keys: str) -> dict[str, Any]:
    """The keys of a spec that a document carries as `x-capsmith-*` extensions."""
    return {key: node[EXTENSION + key] for key in keys if EXTENSION + key in node}


def walk(value: Any) -> Iterator[Node]:
    """Every mapping within a value."""
    waiting = [value]
    while waiting:
        found = waiting.pop()
        if isinstance(found, dict):
            yield found
            waiting.extend(found.values())
        elif isinstance(found, list):
            waiting.extend(found)
