"""Schemas that stand alone, as MCP clients need them: references are inlined unless they are recursive."""

from typing import NamedTuple

from capsmith.emit.json_schema import Schema, Schemas, map_subschemas
from capsmith.emit.surfaces.mcp.host_schemas import plain
from capsmith.spec.model import Spec

MAX_DEPTH = 32
_NESTING = frozenset({"properties", "items", "anyOf", "additionalProperties"})


class _Inlined(NamedTuple):
    schema: Schema
    size: int  # Roughly the characters of its JSON. Parts are shared, so it takes far less memory.
    references: frozenset[str]


class Inliner:
    """Past `limit` characters, a schema keeps the levels that fit in `outline`. Those below accept anything.

    The outline is far smaller because, where types refer to each other widely, every tool gets one.
    """

    def __init__(self, schemas: Schemas, *, limit: int, outline: int, closed: bool) -> None:
        self._schemas = schemas
        self._limit = limit
        self._outline = outline
        self._closed = closed
        self._recursive = _cycle_breakers(schemas.spec)
        self._definitions: dict[str, Schema] = {}
        self._done: dict[tuple[str, int, bool], _Inlined] = {}

    def standalone(self, root: Schema) -> Schema:
        if whole := self._with_definitions(root):
            return whole
        best = self._inline(root, 1, refer=False)
        for depth in range(2, MAX_DEPTH):
            deeper = self._inline(root, depth, refer=False)
            if deeper.size > self._outline:
                break
            best = deeper
        return best.schema

    def _with_definitions(self, root: Schema) -> Schema | None:
        inlined = self._inline(root, MAX_DEPTH, refer=True)
        size, waiting = inlined.size, set(inlined.references)
        definitions: dict[str, Schema] = {}
        while waiting and size <= self._limit:
            name = waiting.pop()
            part = self._named(name, MAX_DEPTH, refer=True)
            definitions[name] = part.schema
            size += part.size
            waiting |= part.references - definitions.keys()
        if size > self._limit:
            return None
        return inlined.schema | ({"$defs": dict(sorted(definitions.items()))} if definitions else {})

    def _inline(self, schema: Schema, depth: int, *, refer: bool) -> _Inlined:
        own = plain(schema, closed=self._closed)
        if "$ref" in own:
            name = own["$ref"].removeprefix(self._schemas.prefix)
            if refer and name in self._recursive:
                return _Inlined(own, len(repr(own)), frozenset([name]))
            del own["$ref"]
            target = self._named(name, depth, refer=refer)
            return _Inlined(target.schema | own, target.size + len(repr(own)), target.references)
        if _NESTING.isdisjoint(own):
            return _Inlined(own, len(repr(own)), frozenset())
        if depth == 0:
            dropped = (*_NESTING, "required")
            own = {keyword: value for keyword, value in own.items() if keyword not in dropped}
            if own.get("type") == "array":  # VS Code refuses one without `items`.
                return _Inlined(own | {"items": {}}, len(repr(own)), frozenset())
        parts: list[_Inlined] = []

        def inline_part(part: Schema) -> Schema:
            parts.append(self._inline(part, depth - 1, refer=refer))
            return parts[-1].schema

        size = len(repr(map_subschemas(own, lambda _: {})))
        inlined = map_subschemas(own, inline_part)
        references = frozenset().union(*[part.references for part in parts])
        return _Inlined(inlined, size + sum(part.size for part in parts), references)

    def _named(self, name: str, depth: int, *, refer: bool) -> _Inlined:
        key = (name, depth, refer)
        if key not in self._done:
            if name not in self._definitions:
                self._definitions[name] = self._schemas.definition(name)
            self._done[key] = self._inline(self._definitions[name], depth, refer=refer)
        return self._done[key]


def _cycle_breakers(spec: Spec) -> set[str]:
    """At least one type from every cycle: those that a depth-first walk meets while still inside them."""
    breakers: set[str] = set()
    entered: set[str] = set()
    path = {"": iter(spec.types)}  # In order of entry, with what each has yet to visit.
    while path:
        name = next(path[next(reversed(path))], None)
        if name is None:
            path.popitem()
        elif name in path:
            breakers.add(name)
        elif name not in entered:
            entered.add(name)
            path[name] = iter(spec.mentions[name])
    return breakers
