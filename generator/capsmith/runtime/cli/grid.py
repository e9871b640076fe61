"""Rows of cells, fitted to a width.

An identifier is never cut: prose wraps, and a column that still has no room moves under its row.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from capsmith.runtime.cli.cells import NOTHING
from capsmith.runtime.cli.styled_text import Text, width_of

GAP = 2
# Prose beside other columns gets room for about two lines, within these widths.
_NARROWEST_PROSE = 24
_WIDE_ENOUGH = 48
_SHORT_PHRASE = 26


@dataclass(eq=False)
class Column:
    heading: str
    cells: list[Text]
    numeric: bool = False
    width: int = 0

    @cached_property
    def longest(self) -> int:
        return max(width_of(line) for cell in self.cells for line in cell.plain.split("\n"))

    @property
    def is_prose(self) -> bool:
        return self.longest > max(self.least, _SHORT_PHRASE)

    @cached_property
    def uniform(self) -> bool:
        return len(self.cells) > 1 and len({cell.plain for cell in self.cells}) == 1

    @cached_property
    def least(self) -> int:
        heading = max(map(width_of, self.heading.split()), default=0)
        if self.longest <= _SHORT_PHRASE:
            return max(heading, self.longest)
        word = max((width_of(word) for cell in self.cells for word in cell.plain.split()), default=0)
        return max(heading, word, _NARROWEST_PROSE, min(self.longest * 3 // 5, _WIDE_ENOUGH))

    def says(self, row: int) -> bool:
        return self.cells[row].plain not in ("", NOTHING)

    def labelled(self, row: int) -> Text:
        return Text.of(f"{self.heading}: ", self.cells[row]).styled("dim")


def grid(columns: Sequence[Column], width: int) -> list[Text]:
    beside = _choose(columns, width)
    _share(beside, width)
    below = [column for column in columns if column not in beside]
    headings = [Text(column.heading, "dim").wrapped(column.width) for column in beside]
    height = max(map(len, headings))
    lines = _row(beside, [[Text()] * (height - len(heading)) + heading for heading in headings])
    lines += _row(beside, [[Text("─" * column.width, "dim")] for column in beside])
    for number in range(len(columns[0].cells)):
        lines += _row(beside, [column.cells[number].wrapped(column.width) for column in beside])
        moved = [column.labelled(number) for column in below if not column.uniform and column.says(number)]
        for line in _flow(moved, width - GAP):
            lines += [Text.of(" " * GAP, part) for part in line.wrapped(width - GAP)]
    if shared := [column.labelled(0) for column in below if column.uniform]:
        for line in _flow([Text("In every row:", "dim"), *shared], width):
            lines += line.wrapped(width)
    return lines


def _choose(columns: Sequence[Column], width: int) -> list[Column]:
    """The columns that stand side by side."""

    def fits(chosen: Sequence[Column]) -> bool:
        return sum(column.least + GAP for column in chosen) - GAP <= width

    # Last to get room are a column that can be said once for all rows, and prose, which reads well below.
    first, *others = columns
    chosen = [first]
    for column in sorted(others, key=lambda column: (column.uniform, column.is_prose and column.longest)):
        if fits([*chosen, column]):
            chosen.append(column)
    return [column for column in columns if column in chosen]


def _share(columns: Sequence[Column], width: int) -> None:
    """Set the widths. Cells get spare room before headings, since they would wrap in every row."""
    for column in columns:
        column.width = max(1, min(column.least, width))
    spare = width - sum(column.width + GAP for column in columns) + GAP
    wrapping = sorted(
        (one for one in columns if one.width < one.longest), key=lambda one: one.longest - one.width
    )
    for done, column in enumerate(wrapping):
        extra = min(column.longest - column.width, spare // (len(wrapping) - done))
        column.width += extra
        spare -= extra
    for column in columns:
        if 0 < (extra := width_of(column.heading) - column.width) <= spare:
            column.width += extra
            spare -= extra


def _row(columns: Sequence[Column], cells: Sequence[list[Text]]) -> list[Text]:
    lines = []
    for parts in zip_longest(*cells, fillvalue=Text()):
        padded = []
        for column, part in zip(columns, parts, strict=True):
            padding = " " * (column.width - part.width)
            padded.append(Text.of(padding, part) if column.numeric else Text.of(part, padding))
        lines.append(Text(" " * GAP).join(padded).rstrip())
    return lines


def _flow(parts: Sequence[Text], width: int) -> list[Text]:
    lines: list[Text] = []
    for part in parts:
        if lines and lines[-1].width + GAP + part.width <= width:
            lines[-1] = Text.of(lines[-1], " " * GAP, part)
        else:
            lines.append(part)
    return lines
