"""Checks the values that a spec holds, its defaults and examples, against their types."""

import base64
import math
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from typing import Any, NamedTuple

from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlList, YamlMap
from capsmith.spec import constraints
from capsmith.spec.definitions import Definitions, built_in_field
from capsmith.spec.expressions import PRIMITIVES, spell
from capsmith.spec.model import (
    JSON,
    Constant,
    Constraints,
    Enum,
    ListOf,
    MapOf,
    Named,
    Primitive,
    Record,
    TaggedUnion,
    TypeRef,
)
from capsmith.spec.reader import Reader, describe

_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_DATE = re.compile(_DAY)
_DATETIME = re.compile(_DAY + r"[Tt ][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)?([Zz]|[-+][0-9]{2}:[0-9]{2})")
_UUID = re.compile("[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_FILE = Record(
    name="file",
    fields=(
        built_in_field("name", PRIMITIVES["string"], Position(), required=False),
        built_in_field("media_type", PRIMITIVES["string"], Position(), required=False),
        built_in_field("data", PRIMITIVES["bytes"], Position()),
    ),
)


def _parses(parse: Callable[[str], object], text: str) -> bool:
    try:
        parse(text)
    except ValueError:
        return False
    return True


def _text(test: Callable[[str], object]) -> Callable[[Any], object]:
    return lambda value: type(value) is str and test(value)


_PRIMITIVES: Mapping[str, tuple[str, Callable[[Any], object]]] = {
    "string": ("text", lambda value: type(value) is str),
    "integer": ("an integer", lambda value: type(value) is int),
    "number": ("a number", lambda value: type(value) in (int, float) and abs(value) < 1.8e308),
    "boolean": ("true or false", lambda value: type(value) is bool),
    "null": ("null", lambda value: value is None),
    "date": (
        "a date such as 2027-01-31",
        _text(lambda t: _DATE.fullmatch(t) and _parses(date.fromisoformat, t)),
    ),
    "datetime": (
        "a date and time with an offset, such as 2027-01-31T09:30:00Z",
        _text(lambda t: _DATETIME.fullmatch(t) and _parses(datetime.fromisoformat, t.upper())),
    ),
    "uuid": ("a UUID", _text(_UUID.fullmatch)),
    "bytes": ("standard base64", _text(lambda t: _parses(lambda t: base64.b64decode(t, validate=True), t))),
}


def meets(value: Any, ref: Primitive | ListOf) -> bool:
    """Whether a scalar is of this type, or a list within these constraints."""
    if isinstance(ref, Primitive) and not (ref.name in _PRIMITIVES and _PRIMITIVES[ref.name][1](value)):
        return False
    return not any(_unmet(value, ref.constraints, Position()))


class Mismatch(NamedTuple):
    position: Position
    message: str
    hint: str | None = None


class Values:
    def __init__(self, reader: Reader, definitions: Definitions) -> None:
        self._reader = reader
        self._types = definitions.types
        self._members = definitions.scope.members
        # Unions of recursive records would otherwise check one value an exponential number of times.
        self._seen: dict[tuple[int, TypeRef, bool, Position], list[Mismatch]] = {}

    def check(self, value: Any, ref: TypeRef, position: Position, code: str, *, subset: bool = False) -> None:
        """Report each way in which the value is not of the type. A subset may leave fields out."""
        self._seen.clear()
        for mismatch in self._any_of(value, ref, position, subset):
            self._reader.error(mismatch.position, code, mismatch.message, mismatch.hint)

    def _any_of(self, value: Any, ref: TypeRef, at: Position, subset: bool) -> list[Mismatch]:
        members = self._members(ref)
        if len(members) == 1:
            return list(self._one(value, members[0], at, subset))
        key = (id(value), ref, subset, at)
        if key not in self._seen:
            attempts = [list(self._one(value, member, at, subset)) for member in members]
            real = [
                found for member, found in zip(members, attempts, strict=True) if member != PRIMITIVES["null"]
            ]
            if not all(attempts):
                self._seen[key] = []
            elif len(real) == 1:
                self._seen[key] = real[0]
            else:
                self._seen[key] = [Mismatch(at, f"expected {spell(ref)}, not {describe(value)}")]
        return self._seen[key]

    def _one(self, value: Any, ref: TypeRef, at: Position, subset: bool) -> Iterator[Mismatch]:
        match self._types[ref.name] if type(ref) is Named else ref:
            case Primitive("json"):
                if isinstance(value, dict | list):
                    yield from self._contents(value, JSON, subset)
                elif type(value) is float and not math.isfinite(value):
                    yield Mismatch(at, "JSON has no infinite numbers and no NaN")
            case Primitive("file"):
                yield from self._record(value, _FILE, at, subset)
            case Primitive(name, limits):
                expected, test = _PRIMITIVES[name]
                yield from (
                    _unmet(value, limits, at) if test(value) else [_expected(expected, value, at, name)]
                )
            case ListOf(item, limits) if isinstance(value, list):
                yield from self._contents(value, item, subset)
                # Items that differ may look alike when only some of their fields are named.
                yield from _unmet(value, tuple(c for c in limits if not subset or c[0] != "uniqueItems"), at)
            case ListOf():
                yield _expected("a list", value, at)
            case MapOf(item) if isinstance(value, dict):
                yield from self._contents(value, item, subset)
            case Constant(constant):
                if value != constant:
                    yield _expected(f"'{constant}'", value, at)
            case Enum(values=values, name=name):
                if values and (type(value) is not type(values[0]) or value not in values):
                    hint = self._reader.suggest(str(value), [str(choice) for choice in values])
                    yield Mismatch(at, f"{describe(value)} is not a value of {name}", hint)
            case Record() as record:
                yield from self._record(value, record, at, subset)
            case TaggedUnion() as union if isinstance(value, YamlMap):
                yield from self._variant(value, union, at, subset)
            case _:
                yield _expected("a mapping", value, at)

    def _contents(self, value: Any, ref: TypeRef, subset: bool) -> Iterator[Mismatch]:
        for key in range(len(value)) if isinstance(value, YamlList) else value:
            yield from self._any_of(value[key], ref, value.at(key), subset)

    def _record(self, value: Any, record: Record, at: Position, subset: bool) -> Iterator[Mismatch]:
        if not isinstance(value, YamlMap):
            yield _expected("a mapping", value, at)
            return
        fields = {field.key: field for field in record.fields}
        hints = []
        for key, item in value.items():
            if key in fields or record.open:
                yield from self._any_of(
                    item, fields[key].type if key in fields else JSON, value.at(key), subset
                )
            else:
                renamed = [f"did you mean '{f.key}'?" for f in record.fields if f.name == key]
                hints.append(renamed[0] if renamed else self._reader.suggest(key, fields))
                yield Mismatch(value.at_key(key), f"{record.name} has no field {describe(key)}", hints[-1])
        for key, field in () if subset else fields.items():
            if field.required and key not in value and f"did you mean '{key}'?" not in hints:
                yield Mismatch(at, f"{record.name} needs '{key}'")

    def _variant(self, value: YamlMap, union: TaggedUnion, at: Position, subset: bool) -> Iterator[Mismatch]:
        variants = {variant.value: Named(variant.tagged) for variant in union.variants}
        tag = value.get(union.tag)
        if not variants:
            return
        if type(tag) is str and tag in variants:
            yield from self._one(value, variants[tag], at, subset)
        elif union.tag in value:
            hint = self._reader.suggest(str(tag), variants)
            yield Mismatch(value.at(union.tag), f"{describe(tag)} is not a variant of {union.name}", hint)
        elif not subset or all(list(self._one(value, other, at, subset)) for other in variants.values()):
            yield Mismatch(at, f"{union.name} needs '{union.tag}'", self._reader.suggest("", variants))


def _expected(expected: str, value: Any, at: Position, primitive: str = "") -> Mismatch:
    hint = "quote this" if primitive == "string" and type(value) in (int, float, bool) else None
    if value is None:
        hint = "to allow null, add '| null' to the type"
    return Mismatch(at, f"expected {expected}, not {describe(value)}", hint)


def _unmet(value: Any, limits: Constraints, at: Position) -> Iterator[Mismatch]:
    for keyword, bound in limits:
        if not constraints.MEETS[keyword](value, bound):
            yield Mismatch(at, f"{describe(value)} does not meet {keyword} {describe(bound)}")
