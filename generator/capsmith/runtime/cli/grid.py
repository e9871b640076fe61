"""Rows of cells, fitted to a width.

Rich's own tables cut or squeeze every column when they run out of room, and take a millisecond a row.
Here an identifier is never cut: prose wraps, and a column that still has no room moves under its row.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from capsmith.runtime.cli.cells import NOTHING

GAP = 2
# Prose is not wrapped into less than this, nor into more than about this many lines.
_NARROWEST_PROSE = 24
_TALLEST_PROSE = 3
_SHORT_PHRASE = 26


@dataclass(eq=False)
class Column:
    heading: str
    cells: list[Text]
    numeric: bool = False
    width: int = 0

    @cached_property
    def longest(self) -> int:
        return max(cell_len(line) for cell in self.cells for line in cell.plain.split("\n"))

    @property
    def natural(self) -> int:
        return max(self.longest, cell_len(self.heading))

    @cached_property
    def least(self) -> int:
        heading = max(map(cell_len, self.heading.split()), default=0)
        if self.longest <= _SHORT_PHRASE:
            return max(heading, self.longest)
        word = max((cell_len(word) for cell in self.cells for word in cell.plain.split()), default=0)
        return max(heading, word, _NARROWEST_PROSE, min(self.longest // _TALLEST_PROSE, 2 * _NARROWEST_PROSE))


def wrap(console: Console, text: Text, width: int) -> list[Text]:
    if "\n" not in text.plain and text.cell_len <= width:
        return [text]
    lines = list(text.wrap(console, max(width, 2), overflow="fold"))
    for line in lines:
        line.rstrip()
    return lines


def grid(console: Console, columns: Sequence[Column], width: int) -> list[Text]:
    beside, below = _fit(columns, width)
    headings = [wrap(console, Text(column.heading, "dim"), column.width) for column in beside]
    height = max(map(len, headings))
    lines = _row(beside, [[Text()] * (height - len(heading)) + heading for heading in headings])
    lines += _row(beside, [[Text("─" * column.width, "dim")] for column in beside])
    for number in range(len(columns[0].cells)):
        lines += _row(beside, [wrap(console, column.cells[number], column.width) for column in beside])
        moved = [
            Text.assemble(f"{column.heading}: ", column.cells[number], style="dim")
            for column in below
            if column.cells[number].plain not in ("", NOTHING)
        ]
        for line in _flow(moved, width - GAP):
            lines += [Text(" " * GAP) + part for part in wrap(console, line, width - GAP)]
    return lines


def _fit(columns: Sequence[Column], width: int) -> tuple[list[Column], list[Column]]:
    beside = list(columns)
    while len(beside) > 1 and sum(column.least + GAP for column in beside) - GAP > width:
        # Prose reads well under its row; failing that, the last column matters least.
        prose = [
            at for at, column in enumerate(beside) if at and column.natural > column.least > _SHORT_PHRASE - 3
        ]
        del beside[max(prose, key=lambda at: beside[at].natural, default=-1)]
    for column in beside:
        column.width = max(1, min(column.least, width))
    spare = width - sum(column.width + GAP for column in beside) + GAP
    # Cells before headings: a heading that wraps costs one line, and a cell one for each row.
    wanting = sorted(
        beside, key=lambda column: (column.natural > column.longest, column.natural - column.width)
    )
    for column in wanting:
        sharers = sum(other.width < other.longest for other in wanting[wanting.index(column) :])
        extra = min(column.natural - column.width, spare // max(sharers, 1))
        column.width += extra
        spare -= extra
    return beside, [column for column in columns if not column.width]


def _row(columns: Sequence[Column], cells: Sequence[list[Text]]) -> list[Text]:
    lines = []
    for parts in zip_longest(*cells, fillvalue=Text()):
        line = Text()
        for column, part in zip(columns, parts, strict=True):
            padding = column.width - part.cell_len
            line.append(" " * (padding * column.numeric)).append_text(part)
            line.append(" " * (padding * (not column.numeric) + GAP))
        line.rstrip()
        lines.append(line)
    return lines


def _flow(parts: Sequence[Text], width: int) -> list[Text]:
    lines: list[Text] = []
    for part in parts:
        if lines and lines[-1].cell_len + GAP + part.cell_len <= width:
            lines[-1].append(" " * GAP).append_text(part)
        else:
            lines.append(part)
    return lines
