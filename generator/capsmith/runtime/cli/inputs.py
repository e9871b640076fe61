"""A command line's flags, put together as the capability's input."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from capsmith.runtime.cli.descriptors import Flag, FlagValue
from capsmith.runtime.cli.input_files import (
    Unreadable,
    parse_document,
    read_bytes,
    read_content,
    read_document,
    read_secret,
    read_text,
)
from capsmith.runtime.cli.options import Invocation
from capsmith.runtime.limits import Limits
from capsmith.runtime.portable.content import described_by
from capsmith.runtime.portable.errors import InvalidInput
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.portable.text import from_text
from capsmith.runtime.portable.types import to_base64

_ENTRY = re.compile(r'(?P<key>[^{@"=][^=]*?)(?P<json>:?)=(?P<value>.*)', re.DOTALL)
_KINDS = {str: "string", int: "integer", float: "number", bool: "boolean"}


def build_input(
    invocation: Invocation, given: Sequence[FlagValue], limits: Limits, operation: Operation
) -> dict[str, Any]:
    """Raises `InvalidInput` for text that cannot be read. Checking the result is left to the backend."""
    flags = [one.flag for one in given]
    with _errors_at("--input"):
        document = (
            {} if invocation.input is None else _whole_input(invocation.input, flags, limits, operation)
        )
    with _errors_at("--null"):
        nulls = {_find_flag(name, flags).field for name in invocation.null}
    for one in given:
        flag = one.flag
        ways = bool(one.texts) + (one.path is not None) + one.negated + (flag.field in nulls)
        with _errors_at(flag.field):
            if ways > 1:
                raise Unreadable("It is given in two ways; keep one")
            if flag.field in nulls:
                document[flag.field] = None
            elif ways:
                document[flag.field] = _value(one, limits, operation)
            elif _should_ask(flag) and flag.field not in document:
                document[flag.field] = _value(one._replace(path="-"), limits, operation)
    return document


@contextmanager
def _errors_at(field: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise InvalidInput.at(field, str(error)) from None


def _should_ask(flag: Flag) -> bool:
    return flag.secret and flag.required and flag.reads == "string" and sys.stdin.isatty()


def _whole_input(source: str, flags: Sequence[Flag], limits: Limits, operation: Operation) -> dict[str, Any]:
    if source.lstrip().startswith("{"):
        document = parse_document(source, "The value", limits, operation)
    else:
        document = read_document(source.removeprefix("@"), limits, operation)
    if not isinstance(document, dict):
        example = f', such as {{"{flags[0].field}": ...}}' if flags else ""
        raise Unreadable(f"The input should be an object with the command's fields{example}")
    return document


def _find_flag(name: str, flags: Sequence[Flag]) -> Flag:
    for flag in flags:
        if name.removeprefix("--") == flag.name:
            return flag
    for flag in flags:
        if name == flag.field:
            return flag
    nullable = ", ".join(flag.name for flag in flags if flag.nullable)
    raise Unreadable(f"There is no flag {name!r}. Those that may be null: {nullable or 'none'}")


def _value(given: FlagValue, limits: Limits, operation: Operation) -> Any:
    flag, texts = given.flag, given.texts
    if given.negated:
        return [] if flag.many else False
    if given.path is not None:
        texts = (_file_text(flag, given.path, limits),)
    if flag.many:
        items = [item for text in texts for item in _items(flag, text, limits, operation)]
        return items[0] if len(items) == 1 and _stands_alone(flag, items[0]) else items
    if flag.takes == "map":
        return _entries(flag, texts, limits, operation)
    if len(set(texts)) > 1:
        raise Unreadable(f"It takes one value, and is given {len(texts)}")
    return _parse_value(flag, texts[0], limits, operation)


def _file_text(flag: Flag, path: str, limits: Limits) -> str:
    if flag.takes == "bytes":
        return to_base64(read_bytes(path))
    if flag.secret and flag.takes != "long_text":
        return read_secret(path, flag.name.replace("-", " ").capitalize())
    return read_text(path, limits.body)


def _parse_value(flag: Flag, text: str, limits: Limits, operation: Operation) -> Any:
    kinds = flag.reads.split()
    if kinds == ["file"] or ("file" in kinds and text.startswith("@")):
        return _upload(text, limits)
    if "json" in kinds and "string" in kinds:
        # Beside text in a union, only an object or an array is taken for JSON.
        kinds = (
            ["json", "string"] if text.startswith(("{", "[")) else [kind for kind in kinds if kind != "json"]
        )
    elif "json" in kinds and text.startswith("@"):
        return read_document(text[1:], limits, operation, flag.field)
    value = from_text(_as_declared(_unicode(text), flag.choices), " ".join(kinds), flag.field)
    limits.check_depth(value)
    return value


def _as_declared(text: str, choices: Sequence[str]) -> str:
    """A choice may be typed in any letter case, unless that is all that tells two apart."""
    alike = [choice for choice in choices if choice.casefold() == text.casefold()]
    return alike[0] if len(alike) == 1 else text


def _items(flag: Flag, text: str, limits: Limits, operation: Operation) -> list[Any]:
    """One use of a list's flag gives several items only where no single item could be meant."""
    if flag.takes == "record":
        value = _parse_value(flag, text, limits, operation)
        return value if isinstance(value, list) else [value]
    if flag.choices and not any("," in choice for choice in flag.choices):
        parts = [text] if text in flag.choices else [part.strip() for part in text.split(",")]
        return [_parse_value(flag, part, limits, operation) for part in parts]
    return [_parse_value(flag, text, limits, operation)]


def _stands_alone(flag: Flag, value: Any) -> bool:
    return f"={value}" in flag.alone or _KINDS.get(type(value)) in flag.alone


def _entries(flag: Flag, texts: Sequence[str], limits: Limits, operation: Operation) -> Any:
    entries: dict[str, Any] = {}
    for text in texts:
        if entry := _ENTRY.fullmatch(_unicode(text.lstrip())):
            reads = "json" if entry["json"] else flag.entries
            entries[entry["key"]] = from_text(entry["value"], reads, f"{flag.field}.{entry['key']}")
            continue
        value = _parse_value(flag, text, limits, operation)
        if isinstance(value, dict):
            entries |= value
        elif value is None and len(texts) == 1:
            return None
        else:
            raise Unreadable("Input should be KEY=VALUE, a JSON object or @FILE")
    return entries


def _upload(path: str, limits: Limits) -> dict[str, Any]:
    path = path if os.path.exists(path) else path.removeprefix("@")
    return {"data": read_content(path, limits.body), **({} if path == "-" else described_by(path))}


def _unicode(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Unreadable("Input should be UTF-8 text") from None
    return text
