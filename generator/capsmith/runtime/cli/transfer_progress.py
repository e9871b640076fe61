"""A bar on standard error, once a transfer has gone on for a while."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

import httpx2

from capsmith.runtime.cli.progress_bar import ProgressBar
from capsmith.runtime.cli.styled_text import file_size

QUIET_SECONDS = 0.5
# A body in memory is sent as one piece, which would take the bar from nothing to all.
_STEP = 2**16


class _Counted(httpx2.SyncByteStream):
    def __init__(self, stream: Any, bar: ProgressBar, action: str, length: str | None) -> None:
        # A retry sends the same request again.
        self.stream: Any = stream.stream if isinstance(stream, _Counted) else stream
        self._bar, self._action = bar, action
        self._total = int(length) if length and length.isdecimal() else None

    def __iter__(self) -> Iterator[bytes]:
        bar = self._bar
        bar.begin(self._action, self._total)
        for chunk in self.stream:
            for start in range(0, len(chunk), _STEP):
                yield (piece := chunk[start : start + _STEP])
                bar.done += len(piece)
                speed = file_size(bar.done / max(monotonic() - bar.began, QUIET_SECONDS))
                sizes = " / ".join(file_size(size) for size in (bar.done, bar.total) if size)
                bar.amount = f"{sizes}, {speed}/s"
        bar.begin("Waiting", None)

    def close(self) -> None:
        self.stream.close()


@contextmanager
def showing_progress(http: httpx2.Client) -> Iterator[None]:
    bar = ProgressBar()
    bar.begin("Waiting", None)

    def count(message: httpx2.Request | httpx2.Response) -> None:
        action = "Sending" if isinstance(message, httpx2.Request) else "Receiving"
        message.stream = _Counted(message.stream, bar, action, message.headers.get("content-length"))

    http.event_hooks = {"request": [count], "response": [count]}
    timer = threading.Timer(QUIET_SECONDS, bar.start)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        bar.close()
