"""Answers, for a person at a terminal."""

import io
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from rich.console import Console
from rich.filesize import decimal
from rich.text import Text

from capsmith.runtime.cli.cells import Looks, safe
from capsmith.runtime.cli.descriptors import Command
from capsmith.runtime.cli.layout import INDENT, Layout
from capsmith.runtime.service import Service


class Terminal:
    def __init__(self, service: Service, stream: TextIO) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A terminal that is not UTF-8 still gets its answer.
        views = service.module("cli._views")
        self._console = Console(file=stream, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._looks = Looks(views.RECORDS, views.TONES)
        self._layout = Layout(self._console, self._looks)

    def show(self, value: Any, command: Command) -> None:
        cursor = None
        if command.answer == "page" and isinstance(value, dict) and "items" in value:
            value, cursor = value["items"], value.get("next_cursor")
        if value == []:
            lines = [Text("Nothing found.", "dim")]
        elif isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
            lines = [self._looks.cell(item, command.look) for item in value]
        else:
            lines = self._layout.lines(value, command.look, self._console.width)
        # What leads an answer matters most, and is the first to scroll out of sight.
        if len(lines) >= self._console.height and (recap := self._layout.recap(value, command.look)):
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
        self._print([Text("\\n", "dim").join(line.split("\n", allow_blank=True))])

    def show_error(self, fields: Mapping[str, Any], code: str) -> None:
        lines = self._layout.lines(fields, f"error {code}", self._console.width - INDENT)
        self._print([Text.assemble(" " * INDENT, line) for line in lines])

    def done(self) -> None:
        self._print([Text("Done.", "green")])

    def saved(self, file: Mapping[str, Any], headers: Mapping[str, Any], look: str) -> None:
        about = ", ".join(filter(None, (decimal(file["size"]), file["media_type"])))
        line = Text.assemble(("Saved ", "green"), safe(file["path"], "bold"), safe(f" ({about})", "dim"))
        self._print([line, *(self._layout.lines(headers, look, self._console.width) if headers else [])])

    def _print(self, lines: Sequence[Text]) -> None:
        # Line by line, since Rich's time to print one text grows faster than its styles do.
        with self._console:
            for line in lines:
                self._console.print(line)
