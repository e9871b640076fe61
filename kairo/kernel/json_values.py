"""JSON values: printing, reading, and following a dotted path into one."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

_FENCE = re.compile(r"^[ \t]*```\w*|```[ \t]*\r?$", re.MULTILINE)

to_json = json.JSONEncoder(ensure_ascii=False).encode


def to_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if type(value) is int:  # The encoder takes ten times as long.
        return str(value)
    return "" if value is None else to_json(value)


def parse_json(text: str) -> Any:
    """Raises `ValueError`, whose message has a position and none of the text."""
    value = from_json(text.encode(errors="replace"), allow_inf_nan=False)
    if not is_finite(value):
        raise ValueError("a number is out of range")
    return value


def parse_answer(text: str) -> Any:
    """Read a model's answer as JSON. Models like to put it in a code fence."""
    parts = _FENCE.split(text, maxsplit=3)
    return parse_json((parts[1] if len(parts) == 3 else text).strip().removeprefix("\ufeff"))


def is_finite(value: Any) -> bool:
    if isinstance(value, (dict, list)):
        return all(map(is_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)


def descend(value: Any, path: Sequence[str]) -> Any:
    """Follow keys and list indexes, never attributes. What is not there is None."""
    for part in path:
        if isinstance(value, dict):
            value = value.get(part)
        elif isinstance(value, list) and part.isdecimal() and len(part) < 10 and int(part) < len(value):
            value = value[int(part)]
        else:
            return None
    return value
