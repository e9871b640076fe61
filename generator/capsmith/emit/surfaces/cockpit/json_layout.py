"""JSON with one declaration to a line, so that a change to the spec is a short diff."""

from typing import Any

import pydantic_core

WIDTH = 110


def reviewable(value: Any) -> str:
    return _laid_out(value, "") + "\n"


def _compact(value: Any) -> str:
    return pydantic_core.to_json(value).decode()


def _laid_out(value: Any, indent: str) -> str:
    line = _compact(value)
    if not isinstance(value, dict | list | tuple) or not value or (indent and len(line) <= WIDTH):
        return line
    inner = indent + "  "
    if isinstance(value, dict):
        members = [f"{inner}{_compact(key)}: {_laid_out(item, inner)}" for key, item in value.items()]
    else:
        members = [inner + _compact(item) for item in value]
    return line[0] + "\n" + ",\n".join(members) + "\n" + indent + line[-1]
