"""Fields with a `style` read back: `a[b][0]=1` is `{"a": {"b": [1]}}`."""

import re
from typing import Any

from pydantic_core import ValidationError

from capsmith.runtime.portable.core_schemas import Schema, calling
from capsmith.runtime.portable.errors import InvalidInput
from capsmith.runtime.portable.validation import Shape, field_errors

_STEPS = re.compile(r"(?:\[[^][]*\])*")


def insert(tree: dict[str, Any], key: str, steps: str, text: str) -> None:
    """Put the text where the brackets say. Empty brackets add an item."""
    if not _STEPS.fullmatch(steps):
        raise InvalidInput.at(key, "The brackets in this name do not pair up")
    node, step = tree, key
    for following in steps[1:-1].split("][") if steps else ():
        node = node.setdefault(step, {})
        if not isinstance(node, dict):
            break
        step = following or str(len(node))
    if not isinstance(node, dict) or step in node:
        raise InvalidInput.at((key + steps)[:200], "This field is given twice")
    node[step] = text


def repeat(entries: dict[str, Any], key: str, text: str) -> None:
    """In a flat map, a key that comes again makes a list."""
    if key not in entries:
        entries[key] = text
    elif isinstance(entries[key], list):
        entries[key].append(text)
    else:
        entries[key] = [entries[key], text]


def typed(shape: Shape, key: str, tree: Any) -> Any:
    """Only the field's type tells a list from a map, and a number from text."""
    try:
        return shape.to_document(shape.read(tree, [_from_text]))
    except ValidationError as error:
        found = field_errors(error, shape)
        for one in found:
            one["field"] = f"{key}.{one['field']}".rstrip(".")
        raise InvalidInput(errors=found) from None


def _from_text(schema: Schema) -> Schema:
    match schema["type"]:
        case "list":
            return calling("before", _as_list, schema)
        case "literal" if isinstance(schema["expected"][0], int):
            return {"type": "chain", "steps": [{"type": "int"}, schema]}
        case "union":
            return schema | {"mode": "left_to_right"}
    return schema


def _as_list(value: Any) -> Any:
    if isinstance(value, dict) and all(index.isascii() and index.isdigit() for index in value):
        return [value[index] for index in sorted(value, key=lambda index: (len(index), index))]
    return [value] if isinstance(value, str) else value
