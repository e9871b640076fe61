"""Reads the values that a spec holds, its defaults and examples, as their types."""

import math
import re
from itertools import chain
from typing import Any, NamedTuple

from capsmith.runtime.portable.checks import MEETS, TEXT_FORMATS, is_number, whole_as_int
from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlList, YamlMap
from capsmith.spec.constraints import is_exact
from capsmith.spec.definitions import Definitions, built_in_field
from capsmith.spec.expressions import PRIMITIVES, spell
from capsmith.spec.model import (
    JSON,
    NULL,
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
from capsmith.spec.scalars import SCALARS

_RFC_3339 = re.compile(r".{10}T.{8}(\.[0-9]+)?(Z|[-+]..:..)")
_FILE = Record(
    name="file",
    fields=(
        built_in_field("name", PRIMITIVES["string"], Position(), required=False),
        built_in_field("media_type", PRIMITIVES["string"], Position(), required=False),
        built_in_field("data", PRIMITIVES["bytes"], Position()),
    ),
)


def meets(value: Any, ref: Primitive | ListOf) -> bool:
    """Whether a scalar is of this type, or a list within these constraints."""
    if isinstance(ref, Primitive) and not (ref.name in SCALARS and SCALARS[ref.name].accepts(value)):
        return False
    return not _unmet(value, ref.constraints, Position())


class Mismatch(NamedTuple):
    position: Position
    message: str
    hint: str | None = None


class _Reading(NamedTuple):
    value: Any  # As plain JSON.
    mismatches: list[Mismatch]


class Literals:
    def __init__(self, reader: Reader, definitions: Definitions) -> None:
        self._reader = reader
        self._types = definitions.types
        self._members = definitions.scope.members
        self._defaults = definitions.defaults
        self._subset = False
        # Unions of recursive records would otherwise read one value an exponential number of times.
        self._seen: dict[tuple[int, TypeRef, Position], _Reading] = {}

    def read(
        self,
        node: YamlMap,
        key: str,
        ref: TypeRef,
        code: str,
        *,
        subset: bool = False,
        at: Position | None = None,
    ) -> Any:
        """The value as plain JSON. Reports each way in which it does not fit. A subset may omit fields."""
        self._seen.clear()
        self._subset = subset
        reading = self._any_of(
            node.get(key, YamlMap(node.position)), ref, at or node.at(key), node.spellings.get(key)
        )
        for mismatch in reading.mismatches:
            self._reader.error(mismatch.position, code, mismatch.message, mismatch.hint)
        return reading.value

    def settle_defaults(self) -> None:
        """A default may be of a type that is declared after it, so all are read last."""
        for default, ref, node, position in self._defaults:
            value = self.read(node, "default", ref, "bad-default", at=position)
            object.__setattr__(default, "value", value)

    def _any_of(self, value: Any, ref: TypeRef, at: Position, spelling: str | None) -> _Reading:
        members = self._members(ref)
        if len(members) == 2 and NULL in members and value is not None:
            members = [member for member in members if member != NULL][:1] or [NULL]
        spelled = spelling if spelling and is_number(value) else value
        if len(members) == 1:
            return self._one(spelled if is_exact(members[0]) else value, members[0], at)
        key = (id(value), ref, at)
        if key not in self._seen:
            # A number is taken for a decimal only where nothing else takes it.
            attempts = chain(
                (self._one(value, member, at) for member in members),
                (self._one(spelled, member, at) for member in members if is_exact(member)),
            )
            refusal = _refused(value, Mismatch(at, f"expected {spell(ref)}, not {describe(value)}"))
            self._seen[key] = next((attempt for attempt in attempts if not attempt.mismatches), refusal)
        return self._seen[key]

    def _one(self, value: Any, ref: TypeRef, at: Position) -> _Reading:
        match self._types[ref.name] if type(ref) is Named else ref:
            case Primitive("json") if isinstance(value, dict | list):
                return self._contents(value, JSON)
            case Primitive("json"):
                if type(value) is float and not math.isfinite(value):
                    return _refused(value, Mismatch(at, "JSON has no infinite numbers and no NaN"))
            case Primitive("file"):
                return self._record(value, _FILE, at)
            case Primitive(name, limits):
                if not SCALARS[name].accepts(value):
                    return _expected(SCALARS[name].expected, value, at, name)
                return _Reading(_canonical(value, name), _unmet(value, limits, at))
            case ListOf(item, limits) if isinstance(value, list):
                items, mismatches = self._contents(value, item)
                # Items that differ may look alike when only some of their fields are named.
                limits = tuple(limit for limit in limits if not self._subset or limit[0] != "uniqueItems")
                return _Reading(items, mismatches + _unmet(items, limits, at))
            case ListOf():
                return _expected("a list", value, at)
            case MapOf(item) if isinstance(value, dict):
                return self._contents(value, item)
            case Constant(constant):
                if value != constant:
                    return _expected(f"'{constant}'", value, at)
            case Enum(values=values, name=name):
                value = whole_as_int(value)
                if values and (type(value) is not type(values[0]) or value not in values):
                    hint = self._reader.suggest(str(value), [str(choice) for choice in values])
                    return _refused(value, Mismatch(at, f"{describe(value)} is not a value of {name}", hint))
            case Record() as record:
                return self._record(value, record, at)
            case TaggedUnion() as union if isinstance(value, YamlMap):
                return self._variant(value, union, at)
            case _:
                return _expected("a mapping", value, at)
        return _Reading(value, [])

    def _contents(self, value: Any, ref: TypeRef) -> _Reading:
        is_list = isinstance(value, YamlList)
        read = {
            key: self._any_of(value[key], ref, value.at(key), value.spellings.get(key))
            for key in (range(len(value)) if is_list else value)
        }
        values = {key: item.value for key, item in read.items()}
        mismatches = [mismatch for item in read.values() for mismatch in item.mismatches]
        return _Reading(list(values.values()) if is_list else values, mismatches)

    def _record(self, value: Any, record: Record, at: Position) -> _Reading:
        if not isinstance(value, YamlMap):
            return _expected("a mapping", value, at)
        fields = {field.key: field for field in record.fields}
        values, mismatches, hints = {}, [], []
        for key, item in value.items():
            if key in fields or record.open:
                values[key], found = self._any_of(
                    item, fields[key].type if key in fields else JSON, value.at(key), value.spellings.get(key)
                )
                mismatches += found
            else:
                renamed = [f"did you mean '{f.key}'?" for f in record.fields if f.name == key]
                hints.append(renamed[0] if renamed else self._reader.suggest(key, fields))
                message = f"{record.name} has no field {describe(key)}"
                mismatches.append(Mismatch(value.at_key(key), message, hints[-1]))
        for key, field in () if self._subset else fields.items():
            if field.required and key not in value and f"did you mean '{key}'?" not in hints:
                mismatches.append(Mismatch(at, f"{record.name} needs '{key}'"))
        return _Reading(values, mismatches)

    def _variant(self, value: YamlMap, union: TaggedUnion, at: Position) -> _Reading:
        variants = {variant.value: Named(variant.tagged) for variant in union.variants}
        tag = value.get(union.tag)
        if not variants:
            return _Reading(value, [])
        if type(tag) is str and tag in variants:
            return self._one(value, variants[tag], at)
        if union.tag in value:
            message = f"{describe(tag)} is not a variant of {union.name}"
            return _refused(
                value, Mismatch(value.at(union.tag), message, self._reader.suggest(str(tag), variants))
            )
        for variant in variants.values() if self._subset else ():
            if not (attempt := self._one(value, variant, at)).mismatches:
                return attempt
        return _refused(
            value, Mismatch(at, f"{union.name} needs '{union.tag}'", self._reader.suggest("", variants))
        )


def _canonical(value: Any, scalar: str) -> Any:
    """In a spelling that every reader of the OpenAPI document takes."""
    if scalar == "datetime" and not _RFC_3339.fullmatch(value):
        return TEXT_FORMATS["date-time"].parse(value).isoformat()
    return whole_as_int(value) if scalar == "integer" else value


def _refused(value: Any, mismatch: Mismatch) -> _Reading:
    return _Reading(value, [mismatch])


def _expected(expected: str, value: Any, at: Position, primitive: str = "") -> _Reading:
    hint = "quote this" if primitive == "string" and type(value) in (int, float, bool) else None
    if value is None:
        hint = "to allow null, add '| null' to the type"
    return _refused(value, Mismatch(at, f"expected {expected}, not {describe(value)}", hint))


def _unmet(value: Any, limits: Constraints, at: Position) -> list[Mismatch]:
    return [
        Mismatch(at, f"{describe(value)} does not meet {keyword} {describe(bound)}")
        for keyword, bound in limits
        if not MEETS[keyword](value, bound)
    ]
