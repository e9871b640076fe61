"""Pieces of Python source. Whatever text goes in stays text."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

WIDTH = 100
# Within every usual line length, so that import sorters leave the output alone.
_IMPORT_WIDTH = 79
_DIGITS = re.compile(r"([0-9]+)")


def literal(value: Any) -> str:
    """JSON data, or tuples of it, on one line."""
    if isinstance(value, str):
        written = repr(value)
        return f'"{written[1:-1]}"' if '"' not in value else written
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' if len(value) == 1 else ''})"
    return repr(value)


@lru_cache(maxsize=4096)
def plain_text(text: str) -> str:
    """Text without trailing spaces, and with whatever is not printable spelled out."""
    lines = (line.rstrip().expandtabs(4) for line in text.strip().split("\n"))
    return "\n".join(
        line
        if line.isprintable()
        else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line).rstrip()
        for line in lines
    )


def docstring(text: str, indent: int = 0) -> str:
    """A docstring whose first line the caller indents."""
    body = plain_text(text).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    if "\n" not in body:
        return f'"""{body} """' if body.endswith('"') else f'"""{body}"""'
    margin = " " * indent
    first, *rest = body.split("\n")
    return "\n".join([f'"""{first}', *(line and margin + line for line in rest), f'{margin}"""'])


def wrapped(opening: str, items: Iterable[str], closing: str, indent: int = 0, width: int = WIDTH) -> str:
    """Items between brackets: on one line if they fit, else one to a line. The caller indents the first."""
    items = list(items)
    line = f"{opening}{', '.join(items)}{closing}"
    if not items or (indent + len(line) <= width and "\n" not in line):
        return line
    margin = " " * indent
    return "\n".join([opening, *(f"{margin}    {item}," for item in items), margin + closing])


def packed(opening: str, items: Iterable[str], closing: str, indent: int = 0) -> str:
    """Like `wrapped`, but with as many items to a line as fit."""
    items = list(items)
    written = wrapped(opening, items, closing, indent)
    if "\n" not in written:
        return written
    lines = items[:1]
    for item in items[1:]:
        joined = f"{lines[-1]}, {item}"
        if indent + len(f"    {joined},") <= WIDTH and "\n" not in joined:
            lines[-1] = joined
        else:
            lines.append(item)
    return wrapped(opening, lines, closing, indent, width=0)


def wrapped_tuple(items: list[str], indent: int = 0, lead: str = "") -> str:
    written = wrapped(f"{lead}(", items, ")", indent)
    return f"{lead}({items[0]},)" if len(items) == 1 and "\n" not in written else written


def natural(name: str) -> list[str | int]:
    return [int(part) if part.isdecimal() else part for part in _DIGITS.split(name.lower())]


def import_from(module: str, names: Iterable[str], indent: int = 0) -> str:
    """One import, in ruff's order: constants, classes, then the rest. Empty without names."""
    ordered = sorted(
        set(names),
        key=lambda name: (not (len(name) > 1 and name.isupper()), not name[0].isupper(), natural(name), name),
    )
    if not ordered:
        return ""
    line = f"from {module} import {', '.join(ordered)}"
    if indent + len(line) <= _IMPORT_WIDTH:
        return line
    return wrapped(f"from {module} import (", ordered, ")", indent, width=0)
