"""Equality as JSON has it. Python's own calls `true` and `1` the same."""

from typing import Any


def json_identity(value: Any) -> Any:
    """A hashable stand-in that is equal exactly when JSON Schema calls the values equal."""
    if isinstance(value, dict):
        return frozenset((key, json_identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return ("list", *map(json_identity, value))
    return (isinstance(value, bool), value)
