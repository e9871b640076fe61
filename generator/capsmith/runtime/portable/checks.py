"""What JSON Schema's types, formats and constraints mean. The spec loader and the runtime both ask here.

So may a service that checks JSON itself. It needs the standard library, and pydantic-core for patterns.
"""

import math
import operator
import re
from base64 import b64decode
from collections.abc import Callable, Hashable, Mapping
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from .patterns import matcher

EXACT_FLOATS = 2**53
MAX_DIGITS = 100  # Of a decimal, on each side of its point.
_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_HOURS, _SIXTY = "(?:[01][0-9]|2[0-3])", "[0-5][0-9]"
LOCAL_TIME = re.compile(rf"{_DAY}[Tt ]{_HOURS}:{_SIXTY}(?::{_SIXTY}(?:[.,][0-9]+)?)?")


class TextFormat(NamedTuple):
    expected: str
    pattern: re.Pattern[str]
    parse: Callable[[str], Any]  # Gives equal results for two spellings of one value.
    sample: str  # A template for the `number`th of a series of examples.

    def accepts(self, value: object) -> bool:
        if not isinstance(value, str) or not self.pattern.fullmatch(value):
            return False
        try:
            self.parse(value)
        except ValueError:
            return False
        return True


TEXT_FORMATS: Mapping[str, TextFormat] = {
    "date": TextFormat("a date, such as 2027-01-31", re.compile(_DAY), date.fromisoformat, "{year}-01-31"),
    "date-time": TextFormat(
        "a date and time with a timezone offset, such as 2027-01-31T09:30:00Z",
        re.compile(rf"{LOCAL_TIME.pattern}(?:[Zz]|[-+]{_HOURS}:?{_SIXTY})"),
        lambda text: datetime.fromisoformat(text.upper()),
        "{year}-01-31T09:30:00Z",
    ),
    "uuid": TextFormat(
        "a UUID, such as 123e4567-e89b-12d3-a456-426614174000",
        re.compile("[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"),
        str.lower,
        "00000000-0000-4000-8000-{number:012}",
    ),
    "byte": TextFormat(
        "standard base64",
        re.compile("[A-Za-z0-9+/]*=*"),
        lambda text: b64decode(text, validate=True),
        "{number:04}",
    ),
    "decimal": TextFormat(
        'a decimal number as text, such as "12.50"',
        re.compile(rf"-?[0-9]{{1,{MAX_DIGITS}}}(?:\.[0-9]{{1,{MAX_DIGITS}}})?"),
        Decimal,
        "{number}",
    ),
}


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def whole_as_int(value: Any) -> Any:
    """JSON Schema counts 1.0 as an integer. Past 2^53 a float may have lost digits, so it stays a float."""
    exact = isinstance(value, float) and value.is_integer() and abs(value) <= EXACT_FLOATS
    return int(value) if exact else value


def as_written(number: Any) -> Fraction:
    """In binary, 19.99 is no multiple of 0.01."""
    return Fraction(str(number))


def _exact(number: Any) -> Decimal:
    """For comparing, which never rounds. A `Fraction` takes ten times as long to make."""
    return Decimal(str(number))


def is_multiple(value: Any, step: Any) -> bool:
    """A float may be off by a rounding error, as 0.1 + 0.2 is. Anything else must be exact."""
    if isinstance(value, float) and not value.is_integer():
        return abs(math.remainder(value, step)) <= max(step * 1e-9, 4 * math.ulp(value))
    return as_written(value) % as_written(step) == 0


def step_of(constraints: Mapping[str, Any]) -> Fraction:
    """The distance between two neighbouring values that `multipleOf` and `scale` allow."""
    step = as_written(constraints.get("multipleOf", 1))
    if "scale" not in constraints:
        return step
    unit = Fraction(1, 10 ** constraints["scale"])
    return step * (step / unit).denominator if "multipleOf" in constraints else unit


def json_identity(value: Any) -> Hashable:
    """Equal exactly when JSON Schema calls the values equal: 1 is 1.0, and is not true."""
    if isinstance(value, dict):
        return frozenset((key, json_identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(json_identity, value))
    return (bool, value) if isinstance(value, bool) else value


def _has_scale(scale: int, value: Decimal) -> bool:
    return bool(10**scale % value.as_integer_ratio()[1] == 0)


# Each takes what the schema states, and then the value.
_BOUNDS = {
    "minimum": operator.le,
    "maximum": operator.ge,
    "exclusiveMinimum": operator.lt,
    "exclusiveMaximum": operator.gt,
}


def decimal_test(keyword: str, stated: Any) -> Callable[[Decimal], bool]:
    """For a bound or a scale that many values are held against."""
    return partial(_has_scale, stated) if keyword == "scale" else partial(_BOUNDS[keyword], _exact(stated))


def _as_decimal(keyword: str, value: Any, stated: Any) -> bool:
    return decimal_test(keyword, stated)(_exact(value))


# By keyword: whether a value of the right type meets what the schema states.
MEETS: Mapping[str, Callable[[Any, Any], bool]] = {
    **{keyword: partial(_as_decimal, keyword) for keyword in (*_BOUNDS, "scale")},
    "multipleOf": is_multiple,
    **dict.fromkeys(("minLength", "minItems"), lambda value, bound: len(value) >= bound),
    **dict.fromkeys(("maxLength", "maxItems"), lambda value, bound: len(value) <= bound),
    "pattern": lambda value, pattern: matcher(pattern)(value),
    "uniqueItems": lambda value, unique: not unique or len(set(map(json_identity, value))) == len(value),
    "format": lambda value, _: True,  # On a plain string or number it is a hint.
}
