"""JSON Schema's constraints: which types take them, and how they narrow what an alias already has."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from capsmith.runtime.portable.checks import json_identity
from capsmith.runtime.portable.patterns import for_pydantic
from capsmith.source.yaml import YamlMap
from capsmith.spec.model import Constraints, ListOf, Primitive, TypeRef
from capsmith.spec.reader import Reader

LOWER_BOUNDS = frozenset({"minimum", "exclusiveMinimum", "minLength", "minItems"})
UPPER_BOUNDS = frozenset({"maximum", "exclusiveMaximum", "maxLength", "maxItems"})
MAX_PATTERN_LENGTH = 10_000
MAX_SAFE_INTEGER = 2**53 - 1

_NUMERIC = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "format"})
_TAKEN_BY = {
    "string": frozenset({"minLength", "maxLength", "pattern", "format"}),
    "integer": _NUMERIC,
    "number": _NUMERIC,
    "list": frozenset({"minItems", "maxItems", "uniqueItems"}),
}


def keywords_of(ref: TypeRef) -> frozenset[str]:
    """The constraints that this type takes."""
    kind = ref.name if type(ref) is Primitive else "list" if type(ref) is ListOf else ""
    return _TAKEN_BY.get(kind, frozenset())


def takers_of(keyword: str) -> str:
    return " or ".join(kind for kind, keywords in _TAKEN_BY.items() if keyword in keywords)


def is_multiple(value: float, step: float) -> bool:
    """As the decimal numbers that were written, so that 0.3 is a multiple of 0.1."""
    return Fraction(str(value)) % Fraction(str(step)) == 0


@lru_cache(maxsize=4096)
def matcher(pattern: str) -> Callable[[str], bool]:
    """The server's own matching, which takes linear time. Raises ValueError for a pattern it cannot use."""
    from pydantic_core import SchemaError, SchemaValidator  # Most specs have no pattern.

    if len(pattern) > MAX_PATTERN_LENGTH:
        raise ValueError(f"it is longer than {MAX_PATTERN_LENGTH:,} characters")
    try:
        validator = SchemaValidator({"type": "str", "pattern": for_pydantic(pattern)})
    except SchemaError as error:
        raise ValueError(str(error).splitlines()[-1].split(": ", 1)[-1]) from None
    return validator.isinstance_python


MEETS: Mapping[str, Callable[[Any, Any], object]] = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
    "multipleOf": is_multiple,
    **dict.fromkeys(("minLength", "minItems"), lambda value, bound: len(value) >= bound),
    **dict.fromkeys(("maxLength", "maxItems"), lambda value, bound: len(value) <= bound),
    "pattern": lambda value, pattern: matcher(pattern)(value),
    "uniqueItems": lambda value, _: len(set(map(json_identity, value))) == len(value),
    "format": lambda value, _: True,
}


def narrow(reader: Reader, ref: Primitive | ListOf, given: Mapping[str, Any], node: YamlMap) -> TypeRef:
    """The type with those of the given constraints that it takes."""
    merged = dict(ref.constraints)
    whole = type(ref) is Primitive and ref.name == "integer"
    for keyword in sorted(keywords_of(ref) & given.keys()):
        value = given[keyword]
        if type(value) is float and value.is_integer() and (whole or abs(value) < 2**53):
            value = int(value)
        if fault := _fault(keyword, value, merged.get(keyword), whole):
            reader.error(node.at(keyword), "bad-constraint", *fault)
        elif value is not False:
            merged[keyword] = value
    constraints: Constraints = tuple(sorted(merged.items()))
    if admits_nothing(merged, whole):
        stated = ", ".join(f"{keyword} {value}" for keyword, value in constraints)
        reader.error(node.at(next(iter(given))), "bad-constraint", f"no value can meet {stated}")
        return ref
    return Primitive(ref.name, constraints) if isinstance(ref, Primitive) else ListOf(ref.item, constraints)


def _fault(keyword: str, value: Any, inherited: Any, whole: bool) -> tuple[str, str | None] | None:
    if whole and type(value) is float:
        return f"'{keyword}' of an integer must be a whole number", "round it, or make the type 'number'"
    if keyword == "multipleOf" and value <= 0:
        return "'multipleOf' must be greater than 0", None
    if keyword == "pattern":
        try:
            matcher(value)
        except ValueError as error:
            hint = "a pattern has no look-around or backreferences"
            if "size limit" in str(error):
                hint = "repeat with + or *, and state the length with maxLength"
            return f"this pattern cannot be used: {error}", hint
    if inherited is not None and not narrows(keyword, inherited, value):
        message = f"'{keyword}' can only narrow the alias, which has {keyword} {inherited}"
        return message, "use the alias's own type here, with all the constraints that you want"
    return None


def is_wide(ref: TypeRef) -> bool:
    """Whether it is an integer that the spec says may be too large for a JavaScript number."""
    return (
        isinstance(ref, Primitive)
        and ref.name == "integer"
        and any(
            value in ("int64", "uint64") if keyword == "format" else abs(value) > MAX_SAFE_INTEGER
            for keyword, value in ref.constraints
        )
    )


def narrows(keyword: str, old: Any, new: Any) -> bool:
    """Whether everything that meets the new value of this constraint meets the old one."""
    if keyword in LOWER_BOUNDS:
        return bool(new >= old)
    if keyword in UPPER_BOUNDS:
        return bool(new <= old)
    return is_multiple(new, old) if keyword == "multipleOf" else keyword == "format" or bool(new == old)


def admits_nothing(constraints: Mapping[str, Any], whole: bool) -> bool:
    lows = [(v, k == "exclusiveMinimum") for k, v in constraints.items() if k in LOWER_BOUNDS]
    highs = [(v, k == "exclusiveMaximum") for k, v in constraints.items() if k in UPPER_BOUNDS]
    if not lows or not highs:
        return False
    if whole or "multipleOf" in constraints:
        step = Fraction(str(constraints.get("multipleOf", 1)))
        first = max(_first_step(Fraction(str(low)) / step, exclusive) for low, exclusive in lows)
        last = min(-_first_step(-Fraction(str(high)) / step, exclusive) for high, exclusive in highs)
        return first > last
    return any(low > high or (low == high and (a or b)) for low, a in lows for high, b in highs)


def _first_step(bound: Fraction, exclusive: bool) -> int:
    return math.floor(bound) + 1 if exclusive else math.ceil(bound)
