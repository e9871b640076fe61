"""One record for every problem found in a file, and its printed form."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

MAX_FILE_BYTES = 64 * 1024 * 1024
_SMALL_FILE_BYTES = 64 * 1024
EXCERPT_WIDTH = 160

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# What the YAML parser counts as the end of a line.
_LINE_BREAK = re.compile("[\n\r\x85\u2028\u2029](?:(?<=\r)\n)?")  # One set first, which is found fast.
# A space that is text to YAML, where indentation or the gap after a dash or a key's colon belongs.
FALSE_SPACE = re.compile(r"""(?:-|[\w.$/"'-]+: *)?([\xa0\u2000-\u200b\u202f\u3000])""")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey. Tabs and newlines stay."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def nearest(word: str, choices: Iterable[str]) -> str | None:
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(word.casefold()[:200], by_folded, n=1)
    return by_folded[near[0]] if near else None


def suggest(word: str, choices: Iterable[str]) -> str | None:
    """Return a "did you mean" hint when one of the choices is near."""
    near = nearest(word, choices)
    return near and f"did you mean '{near}'?"


class Position(NamedTuple):
    """A place in a file, counted from 1."""

    line: int = 1
    column: int = 1
    file: str = ""  # Only in a file that another includes.

    @property
    def order(self) -> tuple[str, int, int]:
        """File by file, the including one first."""
        return self.file, self.line, self.column


@dataclass(frozen=True, order=True)
class Diagnostic:
    path: str
    position: Position
    severity: Literal["error", "warning"]
    code: str
    message: str
    hint: str = ""
    source_line: str = ""

    def __str__(self) -> str:
        line, column, _ = self.position
        parts = [f"{self.path}:{line}:{column}: {self.severity}[{self.code}]: {self.message}"]
        if self.source_line.strip():
            start = max(0, column - EXCERPT_WIDTH // 2) if len(self.source_line) > EXCERPT_WIDTH else 0
            excerpt = self.source_line[start : start + EXCERPT_WIDTH].replace("\t", " ")
            parts += [f"    {excerpt}", f"    {'^':>{max(1, column - start)}}"]
        if self.hint:
            parts.append(f"    hint: {self.hint}")
        return printable("\n".join(parts))


class InvalidSource(Exception):
    """One or more files cannot be used. Holds every diagnostic, in source order."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = sorted(set(diagnostics))
        super().__init__("\n".join(map(str, self.diagnostics)))


class Source:
    """A file's text, and the problems found in it so far."""

    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.path = path
        self.file = ""  # What its positions carry.
        self._found: set[Diagnostic] = set()
        self._included: dict[str, Source] = {}

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            with path.open("rb") as file:
                # A read allocates all that it asks for, which would cost a small file more than its text.
                data = file.read(_SMALL_FILE_BYTES)
                if len(data) == _SMALL_FILE_BYTES:
                    data += file.read(MAX_FILE_BYTES)
                return cls.decode(data, str(path))
        except OSError as error:
            raise cls("", str(path)).fatal(Position(), "unreadable", error.strerror or str(error)) from None

    @classmethod
    def decode(cls, data: bytes, path: str) -> "Source":
        if len(data) > MAX_FILE_BYTES:
            message = f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB"
            raise cls("", path).fatal(Position(), "too-large", message)
        try:
            return cls(data.decode("utf-8-sig"), path)
        except UnicodeDecodeError as error:
            where = Position(data.count(b"\n", 0, error.start) + 1)
            raise cls("", path).fatal(
                where, "encoding", "this is not UTF-8", "save the file as UTF-8"
            ) from None

    def include(self, other: "Source") -> "Source":
        """From now on both collect their problems together, and this one takes the other's positions."""
        other.file, other._found = other.path, self._found
        self._included[other.file] = other
        return other

    @cached_property
    def lines(self) -> list[str]:
        return _LINE_BREAK.split(self.text)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return sorted(self._found)

    @property
    def failed(self) -> bool:
        return any(found.severity == "error" for found in self._found)

    def error(self, position: Position, code: str, message: str, hint: str | None = None) -> None:
        self._add(position, "error", code, message, hint)

    def warning(self, position: Position, code: str, message: str, hint: str | None = None) -> None:
        self._add(position, "warning", code, message, hint)

    def fatal(self, position: Position, code: str, message: str, hint: str | None = None) -> InvalidSource:
        """Record an error that reading cannot continue past, and return the exception to raise."""
        self.error(position, code, message, hint)
        return InvalidSource(self._found)

    def raise_if_failed(self) -> None:
        if self.failed:
            raise InvalidSource(self._found)

    def _add(
        self,
        position: Position,
        severity: Literal["error", "warning"],
        code: str,
        message: str,
        hint: str | None,
    ) -> None:
        home = self._included.get(position.file, self)
        position = Position(position.line, position.column)
        line = home.lines[position.line - 1] if position.line <= len(home.lines) else ""
        if space := FALSE_SPACE.match(line, position.column - 1):
            position = Position(position.line, space.end())
            hint = f"this is U+{ord(space[1]):04X}, which only looks like a space: type an ordinary one"
        self._found.add(Diagnostic(home.path, position, severity, code, message, hint or "", line))
