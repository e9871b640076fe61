"""The spec's text and values as TypeScript source."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from capsmith.source.diagnostics import printable
from capsmith.spec.constraints import MAX_SAFE_INTEGER

_IDENTIFIER = re.compile(r"[A-Za-z_$][A-Za-z0-9_$]*")
# At the start of a word it would be a tag, or an order to the compiler.
_TAG = re.compile(r"(?<!\w)@")
_ASCII, _UNICODE = json.JSONEncoder(), json.JSONEncoder(ensure_ascii=False)
OBJECT_MEMBERS = {
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
}


class Code(str):
    """Source that `literal` leaves as it is."""


def uncomment_types(javascript: str) -> str:
    """TypeScript, from JavaScript whose types are in comments: `a /*: T */` and `/*:: any code */`."""
    annotated = re.sub(r" /\*(: .*?) \*/", r"\1", javascript)
    tight = re.sub(r" /\*:: ([<?].*?) \*/", r"\1", annotated)
    return re.sub(r"/\*:: (.*?) \*/", r"\1", tight, flags=re.DOTALL)


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    if name == "__proto__":
        return '["__proto__"]'  # Written plainly, it would set the object's prototype.
    return name if _IDENTIFIER.fullmatch(name) else literal(name)


def literal(value: Any) -> str:
    match value:
        case Code():
            return value
        case str():
            return (_UNICODE if value.isprintable() else _ASCII).encode(value)
        case Mapping() if value:
            return "{ " + ", ".join(_member(name, item) for name, item in value.items()) + " }"
        case list() | tuple():
            return "[" + ", ".join(map(literal, value)) + "]"
        case int() if abs(value) > MAX_SAFE_INTEGER:
            return f"{value}n"
    return _ASCII.encode(value)


def _member(name: str, value: Any) -> str:
    # The compiler would type such a member by `Object`'s own, and take "path" for any string.
    assertion = " as const" if name in OBJECT_MEMBERS and isinstance(value, str | dict) else ""
    return f"{key(name)}: {literal(value)}{assertion}"


@lru_cache(maxsize=4096)
def comment(text: str, deprecated: str | None = None, indent: int = 0, tags: tuple[str, ...] = ()) -> str:
    """A doc comment with its line break, or nothing if there is nothing to say."""
    lines = [*_TAG.sub(r"\\@", text).strip().splitlines(), *tags]
    if deprecated is not None:
        lines += ("@deprecated " + _TAG.sub(r"\\@", deprecated)).strip().splitlines()
    lines = [printable(line).replace("*/", r"*\/") for line in lines]
    margin = " " * indent
    if len(lines) < 2:
        return "".join(f"{margin}/** {line} */\n" for line in lines)
    body = "".join(f"{margin} * {line}".rstrip() + "\n" for line in lines)
    return f"{margin}/**\n{body}{margin} */\n"
