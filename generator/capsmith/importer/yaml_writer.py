"""Plain data as YAML in the style of a hand-written spec: short things on one line, prose in blocks."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

WIDTH = 110
_INDENT = "  "
_ESCAPED = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]")
# Also what YAML 1.1 would not read as text, for the sake of other tools.
_NOT_TEXT = re.compile(r"(?i)null|true|false|yes|no|on|off|y|n")
_PLAIN = re.compile(r"(?:[^\W\d]|[/$(]|\d+\.\d+\.\d).*(?<![ :])")
_FLOW_MARKS = re.compile(r"[][{},?:]")


class Block(dict[str, Any]):
    """A mapping that has a line for each key, however short it is."""


class Spaced(Block):
    """A block with an empty line between its entries."""


def yaml_text(document: Block) -> str:
    return "".join(f"{line}\n" for line in _entries(document, ""))


def _entries(members: dict[str, Any], indent: str) -> Iterator[str]:
    for index, (key, value) in enumerate(members.items()):
        if index and isinstance(members, Spaced):
            yield ""
        yield from _value(f"{indent}{_scalar(key)}:", value, indent + _INDENT)


def _value(head: str, value: Any, indent: str) -> Iterator[str]:
    if isinstance(value, str) and _fits_a_block(value):
        yield f"{head} |-"
        yield from (line and indent + line for line in value.split("\n"))
    elif not value or not isinstance(value, dict | list):
        yield f"{head} {_scalar(value)}"
    elif (line := _flow(value, WIDTH - len(head) - 1)) is not None:
        yield f"{head} {line}"
    elif isinstance(value, dict):
        yield head
        yield from _entries(value, indent)
    else:
        yield head
        for item in value:
            yield from _value(f"{indent}-", item, indent + _INDENT)


def _fits_a_block(text: str) -> bool:
    return "\n" in text and text == text.strip() and not _ESCAPED.search(re.sub("[\n\t]", "", text))


def _flow(value: Any, room: int) -> str | None:
    """The value on one line, if it has room there."""
    if isinstance(value, Block) or (isinstance(value, str) and (len(value) > room or "\n" in value)):
        return None
    if not isinstance(value, dict | list):
        return _scalar(value, in_flow=True)
    keyed = isinstance(value, dict)
    parts = []
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        label = f"{_scalar(key, in_flow=True)}: " if keyed else ""
        written = _flow(item, room - len(label) - 2)
        if written is None or (room := room - len(label) - len(written) - 2) < 0:
            return None
        parts.append(label + written)
    return ("{%s}" if keyed else "[%s]") % ", ".join(parts)


def _scalar(value: Any, *, in_flow: bool = False) -> str:
    return _text(value, in_flow) if isinstance(value, str) else json.dumps(value)


@lru_cache(maxsize=4096)
def _text(value: str, in_flow: bool) -> str:
    if _ESCAPED.search(value):
        return _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
    if (
        _PLAIN.fullmatch(value)
        and ": " not in value
        and " #" not in value
        and not _NOT_TEXT.fullmatch(value)
        and not (in_flow and _FLOW_MARKS.search(value))
    ):
        return value
    return "'" + value.replace("'", "''") + "'"
