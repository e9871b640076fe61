"""The table of scalar types. A surface takes what it can from here, and maps the rest by name."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from capsmith.runtime.portable.checks import TEXT_FORMATS, is_number, whole_as_int


class Scalar(NamedTuple):
    json: Literal["string", "integer", "number", "boolean", "null"]  # Its type in JSON Schema.
    expected: str  # As a message names it.
    accepts: Callable[[Any], bool]
    keywords: frozenset[str] = frozenset()  # The constraints that it takes.
    format: str = ""  # For text of a fixed form: its key in `TEXT_FORMATS`, and its format in JSON Schema.
    exact: bool = False  # A number in the spec counts as the text that was typed, and never as a float.


def _formatted(format: str) -> Scalar:
    return Scalar("string", TEXT_FORMATS[format].expected, TEXT_FORMATS[format].accepts, format=format)


BOUNDS = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"})
_OF_NUMBERS = BOUNDS | {"format"}
_OF_STRINGS = frozenset({"minLength", "maxLength", "pattern", "format"})

SCALARS: Mapping[str, Scalar] = {
    "string": Scalar("string", "text", lambda value: type(value) is str, _OF_STRINGS),
    "integer": Scalar("integer", "an integer", lambda value: type(whole_as_int(value)) is int, _OF_NUMBERS),
    "number": Scalar(
        "number", "a number", lambda value: is_number(value) and abs(value) < 1.8e308, _OF_NUMBERS
    ),
    "decimal": _formatted("decimal")._replace(keywords=BOUNDS | {"scale"}, exact=True),
    "boolean": Scalar("boolean", "true or false", lambda value: type(value) is bool),
    "date": _formatted("date"),
    "datetime": _formatted("date-time"),
    "uuid": _formatted("uuid"),
    "bytes": _formatted("byte"),
    "null": Scalar("null", "null", lambda value: value is None),
}
# Text in JSON, and an object in Python. Each has its format.
FORMATTED_TEXT: Mapping[str, str] = {name: scalar.format for name, scalar in SCALARS.items() if scalar.format}
