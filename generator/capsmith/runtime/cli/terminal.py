"""Answers, for a person at a terminal."""

import io
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

import click

from capsmith.runtime.cli.cells import Looks, safe
from capsmith.runtime.cli.descriptors import Command
from capsmith.runtime.cli.layout import INDENT, Layout
from capsmith.runtime.cli.styled_text import Text, file_size, has_colour, window_size
from capsmith.runtime.service import Service


class Terminal:
    def __init__(self, service: Service, stream: TextIO) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A terminal that is not UTF-8 still gets its answer.
        views = service.module("cli._views")
        self._stream = stream
        self._width, self._height = window_size(stream)
        self._looks = Looks(views.RECORDS, views.TONES)
        self._layout = Layout(self._looks, self._width)

    def show(self, value: Any, command: Command) -> None:
        cursor = None
        if command.answer == "page" and isinstance(value, dict) and "items" in value:
            value, cursor = value["items"], value.get("next_cursor")
        if value == []:
            lines = [Text("Nothing found.", "dim")]
        elif isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
            lines = [self._looks.cell(item, command.look) for item in value]
        else:
            lines = self._layout.lines(value, command.look, self._width)
        # What leads an answer matters most, and is the first to scroll out of sight.
        if len(lines) >= self._height and (recap := self._layout.recap(value, command.look)):
            lines += [Text(), *recap]
        if cursor:
            lines += [
                Text(),
                safe(f"There is more: add --all, or --cursor {shlex.quote(str(cursor))}", "dim"),
            ]
        self._print(lines)

    def show_item(self, value: Any, look: str) -> None:
        record = self._looks.record(look)
        if record and isinstance(value, dict):
            shown = {key: value[key] for key in record.columns if key in value}
            line = self._looks.pairs(shown or value, look, "  ")
        else:
            line = self._looks.cell(value, look)
        self._print([Text("\\n", "dim").join(line.lines())])

    def show_error(self, fields: Mapping[str, Any], code: str) -> None:
        lines = self._layout.lines(fields, f"error {code}", self._width - INDENT)
        self._print([Text.of(" " * INDENT, line) for line in lines])

    def done(self) -> None:
        self._print([Text("Done.", "green")])

    def saved(self, file: Mapping[str, Any], headers: Mapping[str, Any], look: str) -> None:
        about = ", ".join(filter(None, (file_size(file["size"]), file["media_type"])))
        line = Text.of(Text("Saved ", "green"), safe(file["path"], "bold"), safe(f" ({about})", "dim"))
        self._print([line, *(self._layout.lines(headers, look, self._width) if headers else [])])

    def _print(self, lines: Sequence[Text]) -> None:
        click.echo(Text("\n").join(lines).ansi(), self._stream, color=has_colour(self._stream))
