"""Filling in what an example leaves out, so that the answer is a whole value of its type."""

import base64
import math
from collections.abc import Iterator, Mapping, Sequence
from decimal import Context
from fractions import Fraction
from typing import Any, TypeAlias

from jsonschema import Draft202012Validator, ValidationError, validators
from pydantic.json_schema import GenerateJsonSchema

from capsmith.runtime.mock.patterns import text_matching
from capsmith.runtime.portable.checks import MAX_DIGITS, MEETS, TEXT_FORMATS, as_written, step_of
from capsmith.runtime.portable.core_schemas import Schema
from capsmith.runtime.portable.types import CONSTRAINTS
from capsmith.runtime.portable.validation import Shape

Hints: TypeAlias = Sequence[Mapping[str, Any]]
"""Values to borrow, by key, the best first."""

_FORMATS = {
    **{name: format.sample for name, format in TEXT_FORMATS.items()},
    "email": "user{number}@example.com",
    "uri": "https://example.com/{number}",
}
# Below this many records, lists are empty and what may be null is, so that a big schema gives a small answer.
_DETAILED_DEPTH = 3


class _Endless(Exception):
    """The choices made so far lead round a circle of required fields."""


def _format(validator: Any, name: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    if isinstance(value, str) and name in TEXT_FORMATS and not TEXT_FORMATS[name].accepts(value):
        yield ValidationError(name)


def _constraints(validator: Any, stated: Schema, value: Any, schema: Schema) -> Iterator[ValidationError]:
    if stated and validator.evolve(schema=schema | {CONSTRAINTS: {}}).is_valid(value):
        yield from (ValidationError(key) for key, bound in stated.items() if not MEETS[key](value, bound))


_Validator = validators.extend(Draft202012Validator, {"format": _format, CONSTRAINTS: _constraints})  # type: ignore[no-untyped-call]


class Samples:
    """In this module `...` stands for a value that the example does not state."""

    def __init__(self, shape: Shape) -> None:
        self._root = GenerateJsonSchema().generate(shape.schema)
        self._validator = _Validator(self._root)

    def complete(self, stated: Any, hints: Hints, echoed: Mapping[str, Any] | None = None) -> Any:
        """A whole value that agrees with `stated`, except where `echoed` has a valid value for a field."""
        value = self._value(self._root, stated, hints, ())
        fields = self._resolve(self._root).get("properties", {})
        for key, sent in (echoed or {}).items():
            if key in fields and value.get(key, ...) is not sent and self._fits(fields[key], sent):
                value = value | {key: sent}
        return value

    def _resolve(self, schema: Schema) -> Schema:
        while "$ref" in schema:
            schema = self._root["$defs"][schema["$ref"].rpartition("/")[2]]
        return schema

    def _fits(self, schema: Schema, value: Any) -> bool:
        return bool(self._validator.evolve(schema=schema).is_valid(value))

    def _value(
        self, schema: Schema, stated: Any, hints: Hints, inside: tuple[int, ...], number: int = 1
    ) -> Any:
        """`inside` has the records being made up round this value; `number` tells a list's items apart."""
        if stated is not ... and not isinstance(stated, dict | list):
            return stated
        schema = self._resolve(schema)
        if members := schema.get("anyOf") or schema.get("oneOf"):
            return self._choose(members, stated, hints, inside, number)
        if "properties" in schema and not isinstance(stated, list):
            return self._record(schema, stated, hints, inside, number)
        if isinstance(stated, dict):
            values = schema.get("additionalProperties")
            inner = values if isinstance(values, dict) else {}
            return {key: self._value(inner, item, hints, inside) for key, item in stated.items()}
        if isinstance(stated, list):
            items = schema.get("items", {})
            return [self._value(items, item, hints, inside, at) for at, item in enumerate(stated, 1)]
        if schema.get("type") == "array":
            return self._list(schema, hints, inside)
        return _scalar(schema, number)

    def _choose(
        self, members: list[Schema], stated: Any, hints: Hints, inside: tuple[int, ...], number: int
    ) -> Any:
        if stated is ... and len(inside) >= _DETAILED_DEPTH and {"type": "null"} in members:
            return None
        for member in members:
            try:
                value = self._value(member, stated, hints, inside, number)
            except _Endless:
                continue
            if self._fits(member, value):
                return value
        if stated is ...:
            raise _Endless
        return stated

    def _record(self, schema: Schema, stated: Any, hints: Hints, inside: tuple[int, ...], number: int) -> Any:
        if stated is ...:
            if id(schema) in inside:
                raise _Endless
            stated, inside = {}, (*inside, id(schema))
        record = dict(stated)
        for key, field in schema["properties"].items():
            required = key in schema.get("required", ())
            if key in stated:
                record[key] = self._value(field, stated[key], hints, inside)
            elif required or (hints and key in hints[0] and not inside[1:]):
                # Only a list's first item borrows, or all would be alike.
                offered = (known[key] for known in hints if number == 1 and known.get(key) is not None)
                if (borrowed := next((one for one in offered if self._fits(field, one)), None)) is not None:
                    record[key] = borrowed
                elif required:
                    record[key] = self._value(field, ..., hints, inside, number)
        return record

    def _list(self, schema: Schema, hints: Hints, inside: tuple[int, ...]) -> list[Any]:
        fewest = schema.get("minItems", 0)
        wanted = min(int(len(inside) < _DETAILED_DEPTH), schema.get("maxItems", 1))
        if id(schema) in inside and not fewest:
            return []
        try:
            return [
                self._value(schema.get("items", {}), ..., hints, (*inside, id(schema)), number)
                for number in range(1, max(fewest, wanted) + 1)
            ]
        except _Endless:
            if fewest:
                raise
            return []


def _scalar(schema: Schema, number: int) -> Any:
    if listed := schema.get("enum"):
        return listed[(number - 1) % len(listed)]
    if "const" in schema:
        return schema["const"]
    match schema.get("type"):
        case "string" if schema.get("format") == "decimal":
            return _decimal(schema, number)
        case "string":
            return _text(schema, number)
        case "integer" | "number":
            value = _number(schema, number)
            return int(value) if value.denominator == 1 else float(value)
        case "boolean":
            return number % 2 == 1
        case "null":
            return None
    return {}


def _text(schema: Schema, number: int) -> str:
    shortest, longest = schema.get("minLength", 0), schema.get("maxLength")
    if "pattern" in schema:
        return text_matching(schema["pattern"], shortest, longest, number)
    if schema.get("format") in _FORMATS:
        return _FORMATS[schema["format"]].format(year=2029 + number, number=number)
    text = ("text" if number == 1 else f"{number} text").ljust(shortest, "x")[:longest]
    return base64.b64encode(text.encode()).decode() if schema.get("format") == "binary" else text


def _decimal(schema: Schema, number: int) -> str:
    value = Context(prec=3 * MAX_DIGITS).divide(*_number(schema, number).as_integer_ratio())
    scale = schema.get(CONSTRAINTS, {}).get("scale")
    return f"{value:f}" if scale is None else f"{value:.{scale}f}"


def _number(schema: Schema, number: int) -> Fraction:
    """The `number`th positive value that is permitted, or else the largest."""
    schema = schema | schema.get(CONSTRAINTS, {})
    step = step_of(schema)
    if schema["type"] == "integer":
        step = Fraction(step.numerator)
    lows = {key: as_written(schema[key]) for key in ("minimum", "exclusiveMinimum") if key in schema}
    highs = {key: as_written(schema[key]) for key in ("maximum", "exclusiveMaximum") if key in schema}
    first = [math.ceil(low / step) if key == "minimum" else low // step + 1 for key, low in lows.items()]
    last = [high // step if key == "maximum" else math.ceil(high / step) - 1 for key, high in highs.items()]
    steps = min([max([1, *first]) + number - 1, *last])
    if steps < max(first, default=steps):  # No whole step lies between the bounds.
        return (max(lows.values()) + min(highs.values())) / 2
    return steps * step
