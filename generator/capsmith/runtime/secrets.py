"""Keeping a call's secrets out of what is said about it."""

from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel

from capsmith.runtime.portable.credentials import HIDDEN

# Shorter values would match all over any text.
_SHORTEST = 3


def secrets_in(value: Any, secret: bool = False) -> Iterator[str]:
    """The text of each secret in a request. A secret field is one that is hidden from `repr`."""
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            yield from secrets_in(vars(value).get(name), secret or not field.repr)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from secrets_in(item, secret)
    elif secret and value is not None and not isinstance(value, bool | bytes):
        yield str(value)
        yield repr(str(value))[1:-1]


def masked(value: Any, document: Any, secret: bool = False) -> Any:
    """The JSON document of a request, with a mark in place of each secret, and a secret file emptied."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        if type(value).__name__ == "File" and fields.keys() == {"name", "media_type", "data"}:
            return document | {"data": ""} if secret else document
        members = {
            field.alias or name: (getattr(value, name), not field.repr) for name, field in fields.items()
        } | {key: (item, False) for key, item in (value.model_extra or {}).items()}
        return {
            key: masked(members[key][0], item, secret or members[key][1]) for key, item in document.items()
        }
    if isinstance(value, dict):
        return {key: masked(value[key], item, secret) for key, item in document.items()}
    if isinstance(value, list):
        return [masked(one, item, secret) for one, item in zip(value, document, strict=True)]
    return HIDDEN if secret and document is not None else document


def hide(value: Any, secrets: Iterable[str]) -> Any:
    """A copy of JSON data with each of the secrets replaced."""
    known = {secret for secret in secrets if len(secret) >= _SHORTEST}
    longest_first = sorted(known, key=len, reverse=True)

    def without(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without(item) for key, item in value.items()}
        if isinstance(value, list):
            return [without(item) for item in value]
        if not isinstance(value, str):
            return HIDDEN if str(value) in known else value
        for secret in longest_first:
            value = value.replace(secret, HIDDEN)
        return value

    return without(value) if known else value
