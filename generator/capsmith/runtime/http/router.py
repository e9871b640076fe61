"""Finding a capability by method and path.

Paths are matched as they were sent, still percent-encoded, so that `%2F` in a value is never a slash.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote_to_bytes

_PLACEHOLDER = re.compile(rb"\{[^{}]*\}")
_WHOLE_SEGMENT = (b"", b"")


@dataclass(slots=True)
class _Node:
    capability: str | None = None
    literals: dict[bytes, "_Node"] = field(default_factory=dict)
    # By the text round a segment's placeholders, with the most text first.
    patterns: dict[tuple[bytes, ...], "_Node"] = field(default_factory=dict)


class Router:
    def __init__(self, routes: Mapping[str, tuple[str, str]]) -> None:
        self.fixed: dict[tuple[str, bytes], str] = {}  # The routes without a placeholder.
        self._roots: dict[str, _Node] = {}
        # For the first capability at a path where routes fix a query: each of them, the most demanding first.
        self.by_query: dict[str, list[tuple[frozenset[tuple[str, str]], str]]] = {}
        for capability, (method, target) in routes.items():
            path, _, query = target.partition("?")
            node = self._roots.setdefault(method, _Node())
            for segment in path.encode().split(b"/"):
                node = _child(node, segment)
            node.capability = first = node.capability or capability
            if "{" not in path:
                self.fixed[method, path.encode()] = first
            if query or first in self.by_query:
                rivals = self.by_query.setdefault(
                    first, [] if first == capability else [(frozenset(), first)]
                )
                rivals.append((query_pairs(query), capability))
                rivals.sort(key=lambda rival: -len(rival[0]))

    def choose(self, first: str, query: bytes) -> str | None:
        given = query_pairs(query.decode("latin-1"))
        return next((capability for fixed, capability in self.by_query[first] if fixed <= given), None)

    def find(self, method: str, path: bytes) -> tuple[str, list[bytes]] | None:
        """The capability, and the still encoded values of its placeholders, in order."""
        root = self._roots.get(method)
        found = _descend(root, path.split(b"/"), 0) if root else None
        return self.find("GET", path) if found is None and method == "HEAD" else found

    def methods(self, path: bytes) -> list[str]:
        return sorted(method for method in {*self._roots, "HEAD"} if self.find(method, path))


def query_pairs(query: str) -> frozenset[tuple[str, str]]:
    return frozenset(parse_qsl(query, keep_blank_values=True))


def _child(node: _Node, segment: bytes) -> _Node:
    texts = tuple(_PLACEHOLDER.split(segment))
    if len(texts) == 1:
        return node.literals.setdefault(unquote_to_bytes(segment), _Node())
    if texts not in node.patterns:
        patterns = [*node.patterns.items(), (texts, _Node())]
        node.patterns = dict(sorted(patterns, key=lambda entry: -sum(map(len, entry[0]))))
    return node.patterns[texts]


def _descend(node: _Node, segments: list[bytes], depth: int) -> tuple[str, list[bytes]] | None:
    if depth == len(segments):
        return None if node.capability is None else (node.capability, [])
    segment = segments[depth]
    literal = node.literals.get(unquote_to_bytes(segment) if b"%" in segment else segment)
    if literal and (found := _descend(literal, segments, depth + 1)):
        return found
    for texts, child in node.patterns.items():
        values = [segment] if texts == _WHOLE_SEGMENT else _between(texts, segment)
        if values and (found := _descend(child, segments, depth + 1)):
            return found[0], values + found[1]
    return None


def _between(texts: tuple[bytes, ...], segment: bytes) -> list[bytes] | None:
    first, *separators, last = texts
    if not segment.startswith(first) or not segment[len(first) :].endswith(last):
        return None
    rest, values = segment[len(first) : len(segment) - len(last)], []
    for separator in separators:
        if not separator or separator not in rest:
            return None
        value, _, rest = rest.partition(separator)
        values.append(value)
    return [*values, rest]
