"""A bar on standard error, for a handler's `ctx.progress` and for transfers."""

import os
import sys
import threading
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from datetime import timedelta
from itertools import cycle
from time import monotonic
from typing import Any

from capsmith.runtime.cli.styled_text import Text, has_colour, window_size
from capsmith.runtime.context import Progress
from capsmith.source.diagnostics import printable

_ERASE_LINE = "\r\x1b[K"
_FRAME_SECONDS = 0.1
_WIDEST_BAR = 40


class ProgressBar:
    """It is gone once it is closed. Until then it stands in for the streams, to keep their lines above it."""

    def __init__(self) -> None:
        self._stream = sys.stderr
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._redirects = ExitStack()
        self._spinner = cycle("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏" if self._stream.encoding == "utf-8" else "|/-\\")
        self._started = self._drawn = self._mid_line = False
        self.begin("Working", None)

    def begin(self, label: str, total: float | None) -> None:
        self.label, self.total, self.done, self.amount = label, total, 0.0, ""
        self.began = monotonic()

    def report(self, progress: Progress) -> None:
        self.done, self.total, message = progress
        self.label = printable(" ".join(message.split())) if message else self.label
        numbers = (f"{one:,.2f}".rstrip("0").rstrip(".") for one in progress[:2] if one is not None)
        self.amount = " / ".join(numbers)
        self.start()

    def start(self) -> None:
        if not self._started and os.environ.get("TERM") != "dumb":
            self._started = True
            self._redirects.enter_context(redirect_stdout(self))
            self._redirects.enter_context(redirect_stderr(self))
            self._draw()
            threading.Thread(target=self._animate, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._redirects.close()
        self.write("")

    def write(self, text: str) -> int:
        with self._lock:
            if self._drawn:
                self._drawn = False
                self._stream.write(_ERASE_LINE)
            self._mid_line = not text.endswith("\n") if text else self._mid_line
            return self._stream.write(text)

    def flush(self) -> None:
        self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _animate(self) -> None:
        while not self._closed.wait(_FRAME_SECONDS):
            self._draw()

    def _draw(self) -> None:
        with self._lock:
            if not (self._closed.is_set() or self._mid_line):
                line = self._line(window_size(self._stream).columns - 1)
                self._stream.write(_ERASE_LINE + (line.ansi() if has_colour(self._stream) else line.plain))
                self._drawn = True

    def _line(self, width: int) -> Text:
        """It ends in the time that is left, or without a total in the time that has passed."""
        total, seconds = self.total, monotonic() - self.began
        share = min(1, self.done / total) if total and min(self.done, total) > 0 else 0
        # No estimate is worth more than a day, and too long a one would overflow.
        clock = timedelta(seconds=int(min(seconds * (1 - share) / share, 86_399) if share else seconds))
        head = Text.of(Text(next(self._spinner), "green"), f" {self.label}").truncated(max(width // 2, 2))
        tail = Text.of(self.amount and f"{self.amount} ", Text(str(clock), "dim"))
        room = min(width - head.width - tail.width - 2, _WIDEST_BAR) if total else 0
        full, empty = "━─" if self._stream.encoding == "utf-8" else "#-"
        bar = Text.of(Text(full * int(room * share), "cyan"), Text(empty * (room - int(room * share)), "dim"))
        return Text(" ").join(part for part in (head, bar, tail) if part.plain).truncated(width)
