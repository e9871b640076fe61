"""Reads what a model call has besides its text: `parameters` and `tools`."""

import re
from typing import Any

from kairo.declarations.schemas import read_schema
from kairo.yaml_entries import Entry, claim_name

CALL_KEYS = ("parameters", "tools")

# What both OpenAI and Anthropic accept.
_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


def read_mapping(owner: Entry, key: str) -> dict[str, Any]:
    return (owner.json(key) if owner.entry(key, f"'{key}'").is_mapping else None) or {}


def read_call(owner: Entry) -> dict[str, Any]:
    """Those of `CALL_KEYS` that are given, as they were written."""
    parameters = owner.entry("parameters", "'parameters'")
    for key in ("tools", "messages"):
        if key in parameters:
            parameters.error(key, "unknown-key", f"'{key}' is no parameter", "put it beside 'parameters'")
    names: dict[str, int] = {}
    for tool in owner.entries("tools", "a tool"):
        _check_tool(tool, names)
    call = {"parameters": read_mapping(owner, "parameters"), "tools": owner.json("tools")}
    return {key: value for key, value in call.items() if key in owner}


def _check_tool(tool: Entry, names: dict[str, int]) -> None:
    if tool.text("type") not in ("", "function"):
        return  # One that the vendor runs, such as a web search. Its keys are the vendor's.
    if "function" in tool:
        tool = tool.keys(["function"], ["type"]).entry("function", "a tool")
    tool.keys(["name"], ["type", "description", "parameters", "input_schema", "strict", "cache_control"])
    for key, kind, word in (
        ("name", str, "text"),
        ("description", str, "text"),
        ("strict", bool, "a boolean"),
    ):
        if key in tool and not isinstance(tool.map[key], kind):
            tool.error(key, "wrong-type", f"'{key}' must be {word}")
    if isinstance(name := tool.map.get("name"), str):
        claim_name(tool.source, names, name, tool.map.at("name"), "duplicate-key")
        if not _TOOL_NAME.fullmatch(name):
            tool.error("name", "bad-name", "a tool's name has up to 64 ASCII letters, digits, _ and -")
    if "parameters" in tool and "input_schema" in tool:
        tool.error("input_schema", "contradiction", "give 'parameters' or 'input_schema', not both")
    read_schema(tool, "parameters" if "parameters" in tool else "input_schema")
