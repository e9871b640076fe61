"""JSON Schema's constraints: which types take them, and how they narrow what an alias already has."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from capsmith.runtime.portable.checks import as_written, is_multiple, step_of, whole_as_int
from capsmith.runtime.portable.patterns import matcher
from capsmith.source.yaml import YamlMap
from capsmith.spec.model import Constraints, ListOf, Primitive, TypeRef
from capsmith.spec.reader import Reader, describe
from capsmith.spec.scalars import BOUNDS, SCALARS

LOWER_BOUNDS = frozenset({"minimum", "exclusiveMinimum", "minLength", "minItems"})
UPPER_BOUNDS = frozenset({"maximum", "exclusiveMaximum", "maxLength", "maxItems"})
MAX_PATTERN_LENGTH = 10_000
MAX_SAFE_INTEGER = 2**53 - 1

_TAKEN_BY = {name: scalar.keywords for name, scalar in SCALARS.items()}
_TAKEN_BY["list"] = frozenset({"minItems", "maxItems", "uniqueItems"})


def keywords_of(ref: TypeRef) -> frozenset[str]:
    """The constraints that this type takes."""
    kind = ref.name if type(ref) is Primitive else "list" if type(ref) is ListOf else ""
    return _TAKEN_BY.get(kind, frozenset())


def is_exact(ref: TypeRef) -> bool:
    return type(ref) is Primitive and ref.name in SCALARS and SCALARS[ref.name].exact


def takers_of(keyword: str) -> str:
    return " or ".join(kind for kind, keywords in _TAKEN_BY.items() if keyword in keywords)


def check_pattern(pattern: str) -> None:
    """Raises ValueError for one that a server cannot use."""
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise ValueError(f"it is longer than {MAX_PATTERN_LENGTH:,} characters")
    matcher(pattern)


def narrow(reader: Reader, ref: Primitive | ListOf, given: Mapping[str, Any], node: YamlMap) -> TypeRef:
    """The type with those of the given constraints that it takes."""
    merged = dict(ref.constraints)
    whole = type(ref) is Primitive and ref.name == "integer"
    # What a bound must be: a decimal's are decimals, kept as text.
    bound = SCALARS[ref.name if type(ref) is Primitive and is_exact(ref) else "number"]
    for keyword in sorted(keywords_of(ref) & given.keys()):
        value = whole_as_int(given[keyword])
        if whole and type(value) is float and value.is_integer():
            value = int(value)
        if bound.exact and keyword in BOUNDS:
            value = node.spellings.get(keyword, value)
        if keyword in BOUNDS and not bound.accepts(value):
            reader.error(
                node.at(keyword), "bad-value", f"'{keyword}' must be {bound.expected}, not {describe(value)}"
            )
        elif fault := _fault(keyword, value, merged.get(keyword), whole):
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
    if keyword == "multipleOf" and as_written(value) <= 0:
        return "'multipleOf' must be greater than 0", None
    if keyword == "pattern":
        try:
            check_pattern(value)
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
        return as_written(new) >= as_written(old)
    if keyword in UPPER_BOUNDS or keyword == "scale":
        return as_written(new) <= as_written(old)
    if keyword == "multipleOf":
        return is_multiple(as_written(new), old)
    return keyword == "format" or bool(new == old)


def admits_nothing(constraints: Mapping[str, Any], whole: bool) -> bool:
    if LOWER_BOUNDS.isdisjoint(constraints) or UPPER_BOUNDS.isdisjoint(constraints):
        return False
    return _is_empty_range(whole, **constraints)


@lru_cache(maxsize=4096, typed=True)  # Fractions are slow, and a spec's ranges repeat.
def _is_empty_range(whole: bool, **constraints: Any) -> bool:
    lows = [(as_written(v), k == "exclusiveMinimum") for k, v in constraints.items() if k in LOWER_BOUNDS]
    highs = [(as_written(v), k == "exclusiveMaximum") for k, v in constraints.items() if k in UPPER_BOUNDS]
    if whole or "multipleOf" in constraints or "scale" in constraints:
        step = step_of(constraints)
        first = max(_first_step(low / step, exclusive) for low, exclusive in lows)
        last = min(-_first_step(-high / step, exclusive) for high, exclusive in highs)
        return first > last
    return any(low > high or (low == high and (a or b)) for low, a in lows for high, b in highs)


def _first_step(bound: Fraction, exclusive: bool) -> int:
    return math.floor(bound) + 1 if exclusive else math.ceil(bound)
