"""Text with colours, measured and wrapped in a terminal's columns. Nothing is ever read as markup.

Rich does this too, but with Pygments it would be a fifth of a service's size.
"""

import os
import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TextIO

import click

# One sign: a character, with joined emoji, their modifiers and the rest of a Hangul syllable.
_GLYPH = re.compile(".(?:\u200d.|[\u1160-\u11ff\ufe0f\U0001f3fb-\U0001f3ff])*", re.DOTALL)
_WORD = re.compile(r"(?:^\s+)?\S+\s*")


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def window_size(terminal: TextIO) -> os.terminal_size:
    columns, lines = os.get_terminal_size(terminal.fileno())
    return shutil.get_terminal_size((columns or 80, lines or 24))


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(map(_glyph_width, _GLYPH.findall(text)))


def _glyph_width(glyph: str) -> int:
    if unicodedata.category(glyph[0]) in ("Mn", "Mc", "Me", "Cf"):
        return 0
    return 2 if "\ufe0f" in glyph or unicodedata.east_asian_width(glyph[0]) in ("W", "F") else 1


class Text:
    """A style is words such as `bold cyan`: `bold`, `dim` and Click's colours."""

    def __init__(self, plain: str = "", style: str = "") -> None:
        self.plain = plain
        self._styles = [style] * len(plain)

    @classmethod
    def of(cls, *parts: "Text | str") -> "Text":
        return cls().join(cls(part) if isinstance(part, str) else part for part in parts)

    def join(self, parts: "Iterable[Text]") -> "Text":
        pieces = [piece for part in parts for piece in (self, part)][1:]
        joined = Text("".join(piece.plain for piece in pieces))
        joined._styles = [style for piece in pieces for style in piece._styles]
        return joined

    def __getitem__(self, span: slice) -> "Text":
        part = Text(self.plain[span])
        part._styles = self._styles[span]
        return part

    @property
    def width(self) -> int:
        return width_of(self.plain)

    def styled(self, style: str) -> "Text":
        """With this style on top of its own."""
        copy = Text(self.plain)
        copy._styles = [f"{own} {style}" for own in self._styles]
        return copy

    def rstrip(self) -> "Text":
        return self[: len(self.plain.rstrip())]

    def truncated(self, width: int) -> "Text":
        return self if self.width <= width else Text.of(self[: next(_folds(self.plain, width - 1))], "…")

    def lines(self) -> "list[Text]":
        return [self[line.start() : line.end()] for line in re.finditer("^.*", self.plain, re.MULTILINE)]

    def wrapped(self, width: int) -> "list[Text]":
        if "\n" not in self.plain and self.width <= width:
            return [self]
        wrapped = []
        for line in self.lines():
            starts = [0, *_breaks(line.plain, max(width, 2))]
            wrapped += [
                line[start:end].rstrip() for start, end in zip(starts, [*starts[1:], None], strict=True)
            ]
        return wrapped

    def ansi(self) -> str:
        runs, start = [], 0
        for style, run in groupby(self._styles):
            text, words = self.plain[start : start + len(list(run))], style.split()
            colour = next((word for word in reversed(words) if word not in ("bold", "dim")), None)
            bold, dim = "bold" in words or None, "dim" in words or None
            runs.append(click.style(text, colour, bold=bold, dim=dim) if words else text)
            start += len(text)
        return "".join(runs)


def _breaks(line: str, width: int) -> Iterator[int]:
    """Where further lines start: before a word that has no room, and inside one that no line could hold."""
    used = 0
    for word in _WORD.finditer(line):
        start = word.start()
        if used + width_of(word[0].rstrip()) > width:
            if start:
                yield start
            used = 0
            for fold in _folds(word[0].rstrip(), width):
                yield (start := word.start() + fold)
        used += width_of(line[start : word.end()])


def _folds(text: str, width: int) -> Iterator[int]:
    used = 0
    for glyph in _GLYPH.finditer(text):
        if used + (needed := width_of(glyph[0])) > width:
            yield glyph.start()
            used = 0
        used += needed


def file_size(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return "1 byte" if size == 1 else f"{size:.0f} bytes"
