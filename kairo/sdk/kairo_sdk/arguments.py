"""What the two vendors' arguments have in common."""

from collections.abc import Collection, Mapping
from typing import Any

_REQUEST_OPTIONS = ("timeout", "extra_headers", "extra_query", "extra_body")


def function_of(tool: dict[str, Any]) -> dict[str, Any] | None:
    """A function's keys, with its schema as `parameters`, in whichever vendor's form it was written."""
    if tool.get("type", "function") != "function":
        return None
    function = {key: value for key, value in tool.get("function", tool).items() if key != "type"}
    return renamed(function, {"input_schema": "parameters"})


def renamed(fields: dict[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    return {names.get(key, key): value for key, value in fields.items()}


def without_none(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def keywords(arguments: dict[str, Any], known: Collection[str]) -> dict[str, Any]:
    """An SDK raises on a keyword that it lacks, but sends whatever is in `extra_body`."""
    arguments = without_none(arguments)
    others = [name for name in arguments if name not in known and name not in _REQUEST_OPTIONS]
    if extra := {name: arguments.pop(name) for name in others}:
        arguments["extra_body"] = extra | arguments.get("extra_body", {})
    return arguments
