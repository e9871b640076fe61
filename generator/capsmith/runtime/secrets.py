"""Keeping a call's secrets out of what is said about it."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

HIDDEN = "[secret]"
# Shorter values would match all over any text.
_SHORTEST = 3


def secrets_in(value: Any, secret: bool = False) -> Iterator[str]:
    """The text of each secret in a request. A secret field is one that is hidden from `repr`."""
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            yield from secrets_in(getattr(value, name), secret or not field.repr)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from secrets_in(item, secret)
    elif secret and value is not None and not isinstance(value, bool | bytes):
        yield str(value)
        yield repr(str(value))[1:-1]


def hide(value: Any, secrets: list[str]) -> Any:
    """A copy of JSON data with each of the secrets replaced."""
    if isinstance(value, dict):
        return {key: hide(item, secrets) for key, item in value.items()}
    if isinstance(value, list):
        return [hide(item, secrets) for item in value]
    if isinstance(value, str):
        for secret in secrets:
            if len(secret) >= _SHORTEST:
                value = value.replace(secret, HIDDEN)
    return value
