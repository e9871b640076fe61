"""Finding a capability by method and path.

Paths are matched as they were sent, still percent-encoded, so that `%2F` in a value is never a slash.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote_to_bytes

from capsmith.runtime.http.forms import PERCENT

_PLACEHOLDER = re.compile(rb"\{[^{}]*\}")
_SPANNING = re.compile(rb"\{[^{}=]*=([^{}]*)\}")
_ANY_SEGMENTS = b"{**}"
_WHOLE_SEGMENT = (b"", b"")


@dataclass(slots=True)
class _Node:
    capability: str | None = None
    literals: dict[bytes, "_Node"] = field(default_factory=dict)
    # By the text round a segment's placeholders, with the most text first.
    patterns: dict[tuple[bytes, ...], "_Node"] = field(default_factory=dict)
    # The same, for a placeholder that takes any number of segments.
    spans: dict[tuple[bytes, ...], "_Node"] = field(default_factory=dict)
    height: int = 0  # The most segments that a route has after this one.


class Router:
    def __init__(self, routes: Mapping[str, tuple[str, str]]) -> None:
        self.fixed: dict[tuple[str, bytes], str] = {}  # The routes without a placeholder.
        self._roots: dict[str, _Node] = {}
        # Where a value spans segments: how each of the route's values is made of what its wildcards match.
        self._templates: dict[str, list[bytes]] = {}
        # For the first capability at a path where routes fix a query: each of them, the most demanding first.
        self.by_query: dict[str, list[tuple[frozenset[tuple[str, str]], str]]] = {}
        for capability, (method, target) in routes.items():
            path, _, query = target.partition("?")
            node = self._roots.setdefault(method, _Node())
            segments = _SPANNING.sub(_spelled_out, path.encode()).split(b"/")
            for depth, segment in enumerate(segments, 1):
                node = _child(node, segment)
                node.height = max(node.height, len(segments) - depth)
            if _SPANNING.search(path.encode()):
                written = _PLACEHOLDER.findall(path.encode())
                self._templates[capability] = [one[:-1].partition(b"=")[2] or b"*" for one in written]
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
        if found and found[0] in self._templates:
            return found[0], _filled(self._templates[found[0]], iter(found[1]))
        return self.find("GET", path) if found is None and method == "HEAD" else found

    def methods(self, path: bytes) -> list[str]:
        return sorted(method for method in {*self._roots, "HEAD"} if self.find(method, path))


def query_pairs(query: str) -> frozenset[tuple[str, str]]:
    return frozenset(parse_qsl(query, keep_blank_values=True))


def _spelled_out(placeholder: re.Match[bytes]) -> bytes:
    return re.sub(rb"\*+", rb"{\g<0>}", placeholder[1])


def _filled(templates: list[bytes], matched: Iterator[bytes]) -> list[bytes]:
    return [re.sub(rb"\*+", lambda _: next(matched), template) for template in templates]


def _child(node: _Node, segment: bytes) -> _Node:
    texts = tuple(_PLACEHOLDER.split(segment))
    if len(texts) == 1:
        return node.literals.setdefault(unquote_to_bytes(segment), _Node())
    children = node.spans if _ANY_SEGMENTS in segment else node.patterns
    if texts not in children:
        children[texts] = _Node()
        for known in sorted(children, key=lambda known: -sum(map(len, known))):
            children[known] = children.pop(known)
    return children[texts]


def _descend(node: _Node, segments: list[bytes], depth: int) -> tuple[str, list[bytes]] | None:
    for segment in segments[depth:]:
        literal = node.literals.get(unquote_to_bytes(segment) if PERCENT in segment else segment)
        if not literal or node.patterns or node.spans:
            break
        node, depth = literal, depth + 1  # The only way on, so there is nothing to come back to.
    else:
        return None if node.capability is None else (node.capability, [])
    if literal and (found := _descend(literal, segments, depth + 1)):
        return found
    for texts, child in node.patterns.items():
        values = [segment] if texts == _WHOLE_SEGMENT else _between(texts, segment)
        if values and (found := _descend(child, segments, depth + 1)):
            return found[0], values + found[1]
    for texts, child in node.spans.items():
        # As few segments as will do, so that `/{path=**}/history` wins over `/{path=**}`.
        for end in range(max(depth + 1, len(segments) - child.height), len(segments) + 1):
            values = _between(texts, b"/".join(segments[depth:end]))
            if values and (found := _descend(child, segments, end)):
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
