"""placeholders.yaml, and the placeholders that a prompt declares itself."""

import re
from collections import defaultdict
from typing import Any

from capsmith.source.diagnostics import Position, Source
from kairo.kernel.messages import conversation_faults
from kairo.kernel.placeholders import FITS, Placeholder, PlaceholderType, type_of
from kairo.kernel.syntax import NAME
from kairo.yaml_entries import Entry, claim_name

BUILT_IN_KINDS = ("kairo.tenant_context", "kairo.actor_context", "kairo.debug_context")

_KEYS = ("type", "required", "description", "default")


class OnlyIfUsed(Placeholder):
    """Joins only the prompts that use it, so that adding it to a kind gives no other a new version."""


def read_placeholders(source: Source) -> list[Placeholder]:
    lines: dict[str, dict[str, int]] = defaultdict(dict)
    placeholders = []
    for entry in Entry.listing(source, "placeholders", "a placeholder"):
        key = entry.keys(["key", "context_kind"], [*_KEYS, "only_if_used"]).text("key").strip()
        if "key" in entry:
            check_value_name(source, key, entry.map.at("key"))
        for kind, position in entry.words("context_kind"):
            entry.check_name(kind, position)
            claim_name(source, lines[kind], key, entry.map.at("key"), "duplicate-key")
            placeholder = _placeholder(entry, Placeholder(key, context_kind=kind))
            placeholders.append(
                OnlyIfUsed(**vars(placeholder)) if entry.flag("only_if_used") else placeholder
            )
    return placeholders


def own_placeholders(prompt: Entry, input_schema: dict[str, Any] | None) -> dict[str, Placeholder]:
    """Those under `placeholders`, then the input schema's other properties. The schema fills in the gaps."""
    declared = prompt.entry("placeholders", "'placeholders'")
    schema = input_schema or {}
    implied = {key: _implied(key, rules, schema) for key, rules in schema.get("properties", {}).items()}
    found = {}
    for key in declared.map:
        check_value_name(prompt.source, key, declared.map.at_key(key))
        entry = declared.entry(key, f"the placeholder '{key}'").keys(optional=_KEYS)
        base = implied.get(key) or Placeholder(key, required=key in schema.get("required", ()))
        found[key] = own = _placeholder(entry, base)
        stated = "array" if own.type == "messages" else own.type
        if key in implied and "json" not in (stated, base.type) and stated != base.type:
            entry.error("type", "contradiction", f"'input_schema' gives '{key}' the type {base.type}")
    return found | {key: one for key, one in implied.items() if key not in found}


def _implied(key: str, rules: Any, schema: dict[str, Any]) -> Placeholder:
    rules = rules if isinstance(rules, dict) else {}
    kinds = _types(rules) - {"null"}
    kind: PlaceholderType = next((name for name in FITS if {name} == kinds), "json")
    required = key in schema.get("required", ())
    default = None if required or not FITS[kind](rules.get("default")) else rules.get("default")
    return Placeholder(key, kind, required, description=rules.get("description", ""), default=default)


def _types(rules: Any) -> set[str]:
    """The types that a schema plainly allows. `json` stands for any."""
    match rules:
        case {"type": stated}:
            names = [stated] if isinstance(stated, str) else stated
            return {"number" if name == "integer" else name for name in names}
        case {"enum": list(values)}:
            return {type_of(value) for value in values if value is not None}
        case {"anyOf": parts} | {"oneOf": parts}:
            return set().union(*map(_types, parts))
    return {"json"}


def check_value_name(source: Source, name: str, position: Position) -> None:
    if len(name) > 200 or not re.fullmatch(NAME, name) or name in ("else", "this"):
        hint = "use letters, digits, _ and -; a dot would reach into a value"
        source.error(position, "bad-name", f"a template cannot refer to '{name[:200]}'", hint)


def _placeholder(entry: Entry, base: Placeholder) -> Placeholder:
    wanted: PlaceholderType = entry.choice("type", tuple(FITS)) or base.type
    default = entry.text("default") if wanted == "string" and "default" in entry else entry.json("default")
    if default is not None and not FITS[wanted](default):
        entry.error("default", "wrong-type", f"the default must be of type {wanted}")
    elif isinstance(default, list) and wanted == "messages":
        for path, fault in conversation_faults(default):
            entry.error("default", "wrong-type", f"in the default, {path} {fault}")
    if default is not None and entry.flag("required"):
        entry.error("default", "contradiction", "a required placeholder cannot have a default")
    required = entry.flag("required") or (base.required and default is None)
    if default is None and not required:
        default = base.default
    description = entry.text("description").strip() or base.description
    return Placeholder(base.key, wanted, required, base.context_kind, description, default)
