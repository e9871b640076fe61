"""Type expressions, such as `optional list<Book> | null`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from capsmith.spec.model import NULL, ListOf, MapOf, Named, OneOf, Primitive, TypeRef, names_in
from capsmith.spec.scalars import SCALARS

MAX_DEPTH = 16
MAX_LENGTH = 20_000
PRIMITIVES = {name: Primitive(name) for name in (*SCALARS, "file", "json")}
# Format 1 lets a spec give these names to types of its own, which then hide the built-in ones.
SHADOWABLE = frozenset({"decimal"})
KEYWORDS = frozenset({*PRIMITIVES, "optional", "list", "map", "page", "stream"}) - SHADOWABLE

_TOKEN = re.compile(r"\w+|\S")
_LIST_HINT = "write a list as list<Item>"
_HINTS = {
    "[": _LIST_HINT,
    "?": "write 'optional' before the type",
    ",": "a map's keys are always text: write map<Value>",
    "'": "write a choice of values as {enum: [first, second]}",
    '"': "write a choice of values as {enum: [first, second]}",
    "<": "only list, map, page and stream take a type in < >",
}


class Expression(NamedTuple):
    type: TypeRef
    names: tuple[str, ...]
    optional: bool = False
    shape: Literal["value", "page", "stream"] = "value"


class BadExpression(ValueError):
    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.hint = hint


def members_of(ref: TypeRef) -> tuple[TypeRef, ...]:
    return ref.members if type(ref) is OneOf else (ref,)


def one_of(members: Sequence[TypeRef]) -> TypeRef:
    """A union in its normal form: flat, without repeats, and with null last."""
    if len(members) == 1:
        return members[0]
    flat = (inner for member in members for inner in members_of(member))
    distinct = sorted(dict.fromkeys(flat), key=lambda member: member == NULL)
    return distinct[0] if len(distinct) == 1 else OneOf(tuple(distinct))


def spell(ref: TypeRef) -> str:
    """The expression for a type, without its constraints."""
    match ref:
        case Primitive() | Named():
            return ref.name
        case ListOf(item):
            return f"list<{spell(item)}>"
        case MapOf(value):
            return f"map<{spell(value)}>"
        case OneOf(members):
            return " | ".join(map(spell, members))
        case _:
            return repr(ref.value)


@lru_cache(maxsize=16384)
def parse_expression(text: str, shadowed: frozenset[str] = frozenset()) -> Expression:
    if len(text) > MAX_LENGTH:
        raise BadExpression(f"a type expression has at most {MAX_LENGTH:,} characters")
    parser = _Parser(text, shadowed)
    optional = parser.take("optional")
    shape: Literal["value", "page", "stream"] = (
        "page" if parser.take("page") else "stream" if parser.take("stream") else "value"
    )
    ref = parser.union(0) if shape == "value" else parser.argument(shape, 0)
    parser.expect("")
    return Expression(ref, tuple(names_in(ref)), optional, shape)


class _Parser:
    def __init__(self, text: str, shadowed: frozenset[str]) -> None:
        self.shadowed = shadowed
        self.tokens = ["", *reversed(_TOKEN.findall(text))]

    def take(self, token: str) -> bool:
        found = self.tokens[-1] == token
        if found:
            self.tokens.pop()
        return found

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.unexpected(f"'{token}'" if token else "the end of the type")

    def unexpected(self, wanted: str) -> BadExpression:
        found = self.tokens[-1]
        if not found:
            hint = "inside { }, a comma ends the value; a map is map<Value>" if wanted == "'>'" else None
            return BadExpression(f"the type ends where {wanted} should be", hint)
        return BadExpression(f"expected {wanted}, not '{found[:60]}'", _HINTS.get(found))

    def argument(self, container: str, depth: int) -> TypeRef:
        if depth >= MAX_DEPTH:
            raise BadExpression(f"the type nests deeper than {MAX_DEPTH} levels")
        if not self.take("<"):
            raise BadExpression(
                f"'{container}' needs the type of what it holds", f"write {container}<string>"
            )
        inner = self.union(depth + 1)
        self.expect(">")
        return inner

    def union(self, depth: int) -> TypeRef:
        members = [self.member(depth)]
        while self.take("|"):
            members.append(self.member(depth))
        return one_of(members)

    def member(self, depth: int) -> TypeRef:
        if not self.tokens[-1].isidentifier():
            raise self.unexpected("a type")
        word = self.tokens.pop()
        if word == "list":
            return ListOf(self.argument(word, depth))
        if word == "map":
            return MapOf(self.argument(word, depth))
        if word == "optional":
            raise BadExpression(
                "'optional' comes first in a field's type", "to allow null here, add '| null'"
            )
        if word in ("page", "stream"):
            raise BadExpression(f"{word}<T> can only be a capability's whole output", _LIST_HINT)
        return PRIMITIVES[word] if word in PRIMITIVES and word not in self.shadowed else Named(word)
