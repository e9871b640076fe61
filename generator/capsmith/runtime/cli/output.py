"""Where an answer goes: to a person at a terminal, into a pipe, or into a file."""

import codecs
import json
import os
import re
import stat
import sys
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, BinaryIO, Self

import click

from capsmith.runtime.backend import Reply
from capsmith.runtime.cli.descriptors import Command
from capsmith.runtime.cli.options import Invocation
from capsmith.runtime.portable.content import is_on_disk, pieces, spooled
from capsmith.runtime.portable.errors import InvalidInput
from capsmith.source.diagnostics import printable

if TYPE_CHECKING:
    from capsmith.runtime.cli.terminal import Terminal

# JSON may leave these unescaped, but a terminal obeys them.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNSAFE_IN_NAME = re.compile(r"[^\w .,()+=@-]")
_LONGEST_NAME = 200


def json_text(value: Any, indent: int | None = None) -> str:
    # In any other encoding, only escapes keep it JSON.
    utf8 = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
    text = json.dumps(value, ensure_ascii=not utf8, indent=indent)
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class Output:
    """Opens `--output` before the call, so that a bad path loses no answer, and empties it only after."""

    def __init__(self, invocation: Invocation, command: Command) -> None:
        self._invocation = invocation
        self._command = command
        self._stdout = sys.stdout
        self._path = None if invocation.output in (None, "-") else os.path.expanduser(invocation.output or "")
        self._on_screen = self._stdout.isatty()
        self._readable = self._on_screen and not invocation.json
        self._folder: str | None = None
        self._file: BinaryIO | None = None
        self._created = self._written = False
        self.shows_progress = sys.stderr.isatty() and command.answer != "stream"
        # A stream's items would be drawn over, unless they go elsewhere.
        self.shows_work = self.shows_progress or (sys.stderr.isatty() and not self._on_screen)
        self.failed = False  # By the answer's own verdict.
        self._filter = None
        if invocation.jq:
            from capsmith.runtime.cli.jq_filter import compile_filter

            if command.answer == "file":
                raise click.UsageError("--jq filters JSON, and this command answers with a file.")
            writes = invocation.service.operation(command.capability).effect != "read"
            self._filter = compile_filter(invocation.jq, keep_answer=writes)

    def __enter__(self) -> Self:
        if self._command.answer == "file" and self._invocation.output is None and self._readable:
            self._path = os.curdir
        if self._path is None:
            return self
        if self._command.answer == "file" and os.path.isdir(self._path):
            self._folder = self._path
            if not os.access(self._folder, os.W_OK):
                raise InvalidInput.at("--output", f"Cannot write in {os.path.abspath(self._folder)}")
            return self
        self._created = not os.path.lexists(self._path)
        try:
            self._file = open(self._path, "ab")
        except OSError as error:
            raise InvalidInput.at("--output", f"Cannot write {self._path}: {error.strerror}") from None
        return self

    def __exit__(self, *exception: object) -> None:
        if self._file is not None:
            self._file.close()
            if self._created and not self._written:
                os.unlink(self._file.name)

    @cached_property
    def _terminal(self) -> "Terminal":
        from capsmith.runtime.cli.terminal import Terminal

        return Terminal(self._invocation.service, self._stdout)

    def show(self, reply: Reply) -> None:
        report = None
        if self._command.report or self._command.verdict:
            answer = json.loads(reply.json() or b"{}")
            self.failed = answer.get(self._command.verdict) is False
            report = answer.get(self._command.report)
        if reply.document is not None and (self._invocation.output or not self._invocation.json):
            self._download(reply.document)
        elif (content := reply.json()) is None:
            if self._readable:
                self._terminal.done()
        elif self._filter:
            self._show_lines(self._filter(content))
        elif isinstance(report, str) and not self._invocation.json:
            self._show_lines([report])
        elif self._file or not self._on_screen:
            self._write(
                reply.text.encode()
                if reply.text is not None and not self._invocation.json
                else content + b"\n"
            )
        elif self._readable:
            self._terminal.show(json.loads(content), self._command)
        else:
            click.echo(json_text(json.loads(content), indent=2), self._stdout)

    def show_item(self, item: bytes) -> None:
        if self._filter:
            self._show_lines(self._filter(item))
        elif self._file or not self._on_screen:
            self._write(item + b"\n")
        elif self._readable:
            self._terminal.show_item(json.loads(item), self._command.look)
        else:
            click.echo(json_text(json.loads(item)), self._stdout)

    def _show_lines(self, lines: list[str]) -> None:
        text = "".join(f"{line}\n" for line in lines)
        if self._file or not self._on_screen:
            self._write(text.encode())
        else:
            click.echo(printable(text), self._stdout, nl=False)

    def _download(self, document: dict[str, Any]) -> None:
        key = self._invocation.service.operation(self._command.capability).output_key
        file = document if key is None else document[key]
        if self._folder is not None:
            self._file = _new_file(self._folder, file.get("name", ""))
        if self._file is None and self._on_screen:
            text = bytes(file["data"]).decode(errors="replace")
            click.echo(printable(text.replace("\r\n", "\n")), self._stdout)
            return
        if self._file and is_on_disk(file["data"]) and file["data"].is_in(self._file):
            # In process, a handler may answer with the very file that is to be written.
            file = file | {"data": spooled(pieces(file["data"]))}
        for piece in chain([b""], pieces(file["data"])):
            self._write(piece)
        if self._file is None:
            return
        headers = {name: value for name, value in document.items() if key not in (None, name)}
        saved = {"path": self._file.name, "size": len(file["data"]), "media_type": file.get("media_type")}
        if self._readable:
            self._terminal.saved(saved, headers, self._command.look)
        elif self._invocation.json or self._folder:
            click.echo(json_text(saved if key is None else headers | {key: saved}), self._stdout)

    def _write(self, content: bytes) -> None:
        if self._file and not self._written and stat.S_ISREG(os.fstat(self._file.fileno()).st_mode):
            self._file.truncate(0)
        self._written = True
        sink = self._file or self._stdout.buffer
        sink.write(content)
        sink.flush()


def _new_file(folder: str, offered: str) -> BinaryIO:
    """The service chooses the name, so it may not leave the folder, hide the file or replace another."""
    name = _UNSAFE_IN_NAME.sub("_", re.split(r"[/\\]", offered)[-1])
    # Its end is kept, for the extension.
    stem, suffix = os.path.splitext(name.encode()[-_LONGEST_NAME:].decode(errors="ignore").lstrip(". -"))
    copy = 0
    while True:
        path = os.path.join(folder, (stem or "download") + (f"-{copy}" if copy else "") + suffix)
        try:
            return open(os.path.normpath(path), "xb")
        except FileExistsError:
            copy += 1
