"""placeholders.yaml, and the placeholders that a prompt declares itself."""

import re
from typing import Any

from capsmith.source.diagnostics import Position, Source
from kairo.kernel.placeholders import FITS, Placeholder, PlaceholderType
from kairo.kernel.syntax import NAME
from kairo.reading import Entry

BUILT_IN_KINDS = ("kairo.tenant_context", "kairo.actor_context", "kairo.debug_context")

_KEYS = ("type", "required", "description", "default")


def read_placeholders(source: Source) -> list[Placeholder]:
    lines: dict[tuple[str, str], int] = {}
    placeholders = []
    for entry in Entry.listing(source, "placeholders", "a placeholder"):
        key = entry.keys(["key", "context_kind"], _KEYS).text("key").strip()
        if "key" in entry:
            check_value_name(source, key, entry.map.at("key"))
        for kind, position in entry.words("context_kind"):
            entry.check_name(kind, position)
            if (kind, key) in lines:
                message = f"'{key}' is already declared for {kind} on line {lines[kind, key]}"
                entry.error("key", "duplicate-key", message)
            lines[kind, key] = position.line
            placeholders.append(_placeholder(entry, key, kind))
    return placeholders


def own_placeholders(prompt: Entry, input_schema: dict[str, Any] | None) -> dict[str, Placeholder]:
    """Those under `placeholders`, then the input schema's other properties."""
    declared = prompt.entry("placeholders", "'placeholders'")
    found = {}
    for key in declared.map:
        check_value_name(prompt.source, key, declared.map.at_key(key))
        found[key] = _placeholder(declared.entry(key, f"the placeholder '{key}'").keys(optional=_KEYS), key)
    schema = input_schema or {}
    for key, rules in schema.get("properties", {}).items():
        rules = rules if isinstance(rules, dict) else {}
        wanted = "number" if rules.get("type") == "integer" else rules.get("type")
        kind: PlaceholderType = next((name for name in FITS if name == wanted), "json")
        required = key in schema.get("required", ())
        found.setdefault(key, Placeholder(key, kind, required, description=rules.get("description", "")))
    return found


def check_value_name(source: Source, name: str, position: Position) -> None:
    if len(name) > 200 or not re.fullmatch(NAME, name) or name in ("else", "this"):
        hint = "use letters, digits, _ and -; a dot would reach into a value"
        source.error(position, "bad-name", f"a template cannot refer to '{name[:200]}'", hint)


def _placeholder(entry: Entry, key: str, kind: str | None = None) -> Placeholder:
    wanted: PlaceholderType = entry.choice("type", tuple(FITS)) or "string"
    default = entry.text("default") if wanted == "string" and "default" in entry else entry.json("default")
    if default is not None and not FITS[wanted](default):
        entry.error("default", "wrong-type", f"the default must be of type {wanted}")
    if default is not None and entry.flag("required"):
        entry.error("default", "contradiction", "a required placeholder cannot have a default")
    return Placeholder(key, wanted, entry.flag("required"), kind, entry.text("description").strip(), default)
