"""Files, standard input and prompts, as sources of input."""

import getpass
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from capsmith.runtime.limits import Limits
from capsmith.runtime.portable.content import Content, content_at, spooled
from capsmith.runtime.portable.errors import InvalidInput, TooLarge
from capsmith.runtime.portable.operation import Operation

# Of what is held in memory, or comes from a pipe that may never end.
LARGEST_FILE = 2**30
_CHUNK = 2**20
_JSON_START = re.compile(r'\s*(\[\s*)*\{\s*"')


class Unreadable(Exception):
    """Says why, for the flag that named the source."""


def read_bytes(path: str, limit: int = LARGEST_FILE) -> bytes:
    return b"".join(_chunks(path, limit))


def read_content(path: str, limit: int) -> Content:
    if path == "-" or not os.path.isfile(os.path.expanduser(path)):
        return spooled(_chunks(path, max(limit, LARGEST_FILE)))
    with _reading(path):
        return content_at(os.path.expanduser(path))


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unreadable(f"Cannot read {_name(path)}: {error.strerror}") from None


def _chunks(path: str, limit: int) -> Iterator[bytes]:
    size = 0
    with (
        _reading(path),
        nullcontext(_take_stdin()) if path == "-" else open(os.path.expanduser(path), "rb") as file,
    ):
        while chunk := file.read(_CHUNK):
            if (size := size + len(chunk)) > limit:
                raise TooLarge(f"{_name(path)} is larger than {limit:,} bytes.")
            yield chunk


def read_text(path: str, limit: int = LARGEST_FILE) -> str:
    content = read_bytes(path, limit)
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"{_name(path)} is not UTF-8 at line {line}: save it as UTF-8") from None


def read_secret(path: str, prompt: str) -> str:
    if path == "-" and sys.stdin.isatty():
        try:
            return getpass.getpass(f"{prompt}: ")
        except EOFError:
            raise KeyboardInterrupt from None
    return read_text(path, _CHUNK).rstrip("\n")


def read_document(path: str, limits: Limits, operation: Operation, field: str | None = None) -> Any:
    return parse_document(read_text(path, limits.body), _name(path), limits, operation, field)


def parse_document(
    text: str, name: str, limits: Limits, operation: Operation, field: str | None = None
) -> Any:
    """JSON or YAML, for the operation's whole input or for one field of it."""
    if not text.strip():
        raise Unreadable(f"{name} is empty")
    # YAML would read broken JSON, such as `{"a": }`, as something that nobody meant.
    if not (_JSON_START.match(text) or name.lower().endswith(".json")):
        text = _yaml_as_json(text, name, operation, field)
    try:
        return limits.parse(text.encode(errors="surrogateescape"))
    except InvalidInput as error:
        raise Unreadable(error.errors[0]["message"].replace("The input", name, 1)) from None


def _yaml_as_json(text: str, name: str, operation: Operation, field: str | None) -> str:
    from capsmith.runtime.cli.unquoted import with_text_kept
    from capsmith.source.diagnostics import InvalidSource, Source
    from capsmith.source.yaml import load_yaml

    source = Source(text.encode(errors="replace").decode(), name)
    try:
        document = load_yaml(source)
        source.raise_if_failed()
    except InvalidSource as error:
        # Without the source line, which may hold a secret.
        first = error.diagnostics[0]
        hint = f" ({first.hint})" if first.hint else ""
        raise Unreadable(
            f"{name}:{first.position.line}:{first.position.column}: {first.message}{hint}"
        ) from None
    try:
        return json.dumps(with_text_kept(document, operation, field), allow_nan=False)
    except ValueError:
        raise Unreadable(f"{name} holds an infinite number or NaN, which JSON has not") from None


def _take_stdin() -> Any:
    """Standard input can be read once: a second reader would silently get nothing."""
    stdin = sys.stdin.buffer
    if getattr(stdin, "taken", False):
        raise Unreadable("Standard input is already read for another option")
    vars(stdin)["taken"] = True
    return stdin


def _name(path: str) -> str:
    return "standard input" if path == "-" else path
