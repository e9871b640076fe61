"""Any JSON value as lines for a terminal: a card for a record, a table for a list of them."""

from collections.abc import Mapping, Sequence
from itertools import groupby, takewhile
from typing import Any

from capsmith.runtime.cli.cells import GROUPED_FROM, Looks, safe
from capsmith.runtime.cli.grid import GAP, Column, grid
from capsmith.runtime.cli.styled_text import Text, width_of

INDENT = 2
# Without a `columns` hint, a table shows the first fields that are short enough to scan.
MOST_COLUMNS = 8
_LONGEST_CELL = 200
_LONGEST_LIST = 1000
_LONGEST_LABEL = 32
_NARROWEST = 20
_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}


class Layout:
    def __init__(self, looks: Looks, width: int) -> None:
        self._width = width
        self._looks = looks

    def lines(self, value: Any, look: str, width: int) -> list[Text]:
        if not self._is_block(value, look):
            return self._wrap(self._looks.cell(value, look), width)
        if isinstance(value, str):
            return self._long_text(value, look, width)
        if width < _NARROWEST:
            return self._wrap(self._looks.cell(value, "json"), _NARROWEST)
        if isinstance(value, list):
            return self._list(value, look, width)
        if look.startswith("*") and self._are_rows(list(value.values()), look[1:]):
            return self._table(list(value.values()), look[1:], width, names=list(value))
        return self._card(value, look, width)

    def _is_block(self, value: Any, look: str) -> bool:
        """Whether it takes lines of its own, under its label."""
        if not value or (look == "file" and isinstance(value, dict)):
            return False
        if isinstance(value, str):
            return look in ("long_text", "diff") or "\n" in value.strip()
        if isinstance(value, list):
            return any(isinstance(item, dict | list) or self._is_block(item, look) for item in value)
        return isinstance(value, dict)

    def _are_rows(self, values: Sequence[Any], look: str) -> bool:
        """Without `columns`, records that hold long text or other records read better as cards."""
        if look == "file" or not all(isinstance(value, dict) for value in values) or not any(values):
            return False
        record = self._looks.record(look)
        if record and record.columns:
            return True
        keys = {key for value in values for key in value}
        return len(keys) > MOST_COLUMNS or not self._block_keys(values, look)

    def _block_keys(self, rows: Sequence[Mapping[str, Any]], look: str) -> set[str]:
        """The keys whose value is a block in any row."""
        looks = {key: self._looks.inside(look, key) for key in set().union(*rows)}
        return {key for row in rows for key, item in row.items() if self._is_block(item, looks[key])}

    def _card(self, value: Mapping[str, Any], look: str, width: int) -> list[Text]:
        """Blocks, and between them runs of short fields that line up."""
        blocks = self._block_keys([value], look)
        # Only the outermost card is spaced out, so that an inner one holds together.
        spaced = width == self._width
        widths = {key: width_of(self._looks.label(look, key)) for key in value if key not in blocks}
        longest = max(widths.values(), default=0)
        lines: list[Text] = []
        for block, run in groupby(value, lambda key: (key,) if key in blocks else ()):
            keys = list(run)
            if spaced and lines:
                lines.append(Text())
            if block:
                label, inner = self._looks.label(look, keys[0]), self._looks.inside(look, keys[0])
                lines += self._section(label, value[keys[0]], inner, width)
            else:
                aligned = max(widths[key] for key in keys) if spaced else longest
                margin = min(aligned, _LONGEST_LABEL, width // 2) + GAP
                lines += [line for key in keys for line in self._field(key, value[key], look, margin, width)]
        return lines

    def _field(self, key: str, value: Any, look: str, margin: int, width: int) -> list[Text]:
        label, record = self._looks.label(look, key), self._looks.record(look)
        first, *rest = self._beside(value, self._looks.inside(look, key), width - margin)
        if record and key == record.key:
            first = first.styled("bold")
        padding = " " * max(margin - width_of(label), GAP)
        return [Text.of(Text(label, "dim"), padding, first), *_indented(rest, margin)]

    def recap(self, value: Any, look: str) -> list[Text]:
        """For an answer that leads with one named record: that name, and the short fields after it."""
        if not (isinstance(value, dict) and value and self._looks.record(look)):
            return []
        (lead, item), *others = value.items()
        record = self._looks.record(self._looks.inside(look, lead))
        if not (record and record.key and isinstance(item, dict | None)):
            return []
        short = takewhile(
            lambda other: not self._is_block(other[1], self._looks.inside(look, other[0])), others
        )
        fields = {key: other for key, other in short if other not in (None, [])}
        width = self._width
        name = self._name(item, record.key) if item else Text("none", "bold yellow")
        label = self._looks.label(look, lead)
        margin = max(width_of(self._looks.label(look, key)) for key in (lead, *fields)) + GAP
        return [
            Text("─" * width, "dim"),
            Text.of(Text(label, "bold"), " " * (margin - width_of(label)), name),
            *(line for key, other in fields.items() for line in self._field(key, other, look, margin, width)),
        ]

    def _name(self, value: Mapping[str, Any], key: str) -> Text:
        return self._looks.cell(value.get(key), "name").styled("bold cyan")

    def _beside(self, value: Any, look: str, width: int) -> list[Text]:
        if isinstance(value, list) and any(" " in str(item) or "," in str(item) for item in value):
            return self._bullets([self._wrap(self._looks.cell(item, look), width - INDENT) for item in value])
        return self._wrap(
            self._looks.cell(value, "" if isinstance(value, list) and look == "json" else look), width
        )

    def _section(self, label: str, value: Any, look: str, width: int) -> list[Text]:
        outermost = width == self._width
        heading = Text(label, "bold" if outermost else "dim")
        record = self._looks.record(look)
        if isinstance(value, list):
            heading = Text.of(heading, Text(f" ({len(value):,})", "dim"))
        elif isinstance(value, dict) and record and value.get(record.key) is not None:
            heading = Text.of(heading, " " * GAP, self._name(value, record.key))
            value = {key: item for key, item in value.items() if key != record.key}
        return [heading, *_indented(self.lines(value, look, width - INDENT) if value else [], INDENT)]

    def _list(self, values: Sequence[Any], look: str, width: int) -> list[Text]:
        if self._are_rows(values, look):
            return self._table(values, look, width)
        return self._bullets([self.lines(value, look, width - INDENT) for value in values])

    def _bullets(self, items: Sequence[list[Text]]) -> list[Text]:
        return [
            line
            for first, *rest in items
            for line in (Text.of(Text("• ", "dim"), first), *_indented(rest, INDENT))
        ]

    def _table(
        self, rows: Sequence[Mapping[str, Any]], look: str, width: int, names: Sequence[str] = ()
    ) -> list[Text]:
        record = self._looks.record(look)
        present = list(dict.fromkeys(key for row in rows for key in row))
        keys = [key for key in record.columns if key in present] if record else []
        left_out = []
        if not keys:
            blocks = self._block_keys(rows, look)
            simple = [key for key in present if key not in blocks]
            ranked = sorted(simple or present, key=lambda key: not (record and key == record.key))
            keys = ranked[:MOST_COLUMNS]
            left_out = [key for key in present if key not in keys]
        columns = [Column("Key", [safe(name, "bold") for name in names])] if names else []
        columns += [self._column(rows, key, look, bold=bool(record and key == record.key)) for key in keys]
        # An empty column would take room and say nothing.
        filled = [column for column in columns if any(map(column.says, range(len(rows))))]
        lines = grid(filled or columns, width)
        if left_out:
            lines += self._wrap(safe(f"--json also shows: {', '.join(left_out)}", "dim"), width)
        return lines

    def _column(self, rows: Sequence[Mapping[str, Any]], key: str, look: str, bold: bool) -> Column:
        inner = self._looks.inside(look, key)
        values = [row.get(key) for row in rows]
        if not inner and any(type(value) is int and abs(value) >= GROUPED_FROM for value in values):
            inner = "amount"
        cells = [
            self._looks.cell(value, inner, brief=True)
            .truncated(_LONGEST_LIST if isinstance(value, list) else _LONGEST_CELL)
            .styled("bold" if bold else "")
            for value in values
        ]
        numeric = inner == "decimal" or all(value is None or type(value) in (int, float) for value in values)
        return Column(self._looks.label(look, key), cells, numeric)

    def _long_text(self, value: str, look: str, width: int) -> list[Text]:
        lines = []
        for line in value.replace("\r\n", "\n").removesuffix("\n").split("\n"):
            styles = (style for start, style in _DIFF_STYLES.items() if line.startswith(start))
            style = next(styles, "") if look == "diff" else ""
            # What wraps stays under its line's indentation, and clear of a diff's signs.
            margin = min(len(line) - len(line.lstrip(" +-" if look == "diff" else " ")), width // 2)
            first, *rest = safe(line[margin:], style).wrapped(width - margin)
            lines += [Text.of(Text(line[:margin], style), first), *_indented(rest, margin)]
        return lines

    def _wrap(self, text: Text, width: int) -> list[Text]:
        # A token or a URL is left for the terminal to wrap, so that it is copied whole.
        return text.wrapped(width) if " " in text.plain or "\n" in text.plain else [text]


def _indented(lines: Sequence[Text], margin: int) -> list[Text]:
    return [Text.of(" " * margin, line) if line.plain else line for line in lines]
