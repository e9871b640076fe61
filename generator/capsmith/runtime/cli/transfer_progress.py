"""A bar on standard error, once a transfer has gone on for a while."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

import httpx2

from capsmith.runtime.cli.progress_bar import ProgressBar
from capsmith.runtime.cli.styled_text import file_size

QUIET_SECONDS = 0.5
# A body in memory is sent as one piece, which would take the bar from nothing to all.
_STEP = 2**16


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, bar: ProgressBar, action: str, length: str | None) -> None:
        # A retry sends the same request again.
        self.stream: Any = stream.stream if isinstance(stream, _Counted) else stream
        self._bar, self._action = bar, action
        self._total = int(length) if length and length.isdecimal() else None

    async def __aiter__(self) -> AsyncIterator[bytes]:
        bar = self._bar
        bar.begin(self._action, self._total)
        async for chunk in self.stream:
            for start in range(0, len(chunk), _STEP):
                yield (piece := chunk[start : start + _STEP])
                bar.done += len(piece)
                speed = file_size(bar.done / max(monotonic() - bar.began, QUIET_SECONDS))
                sizes = " / ".join(file_size(size) for size in (bar.done, bar.total) if size)
                bar.amount = f"{sizes}, {speed}/s"
        bar.begin("Waiting", None)

    async def aclose(self) -> None:
        await self.stream.aclose()


@contextmanager
def showing_progress(http: httpx2.AsyncClient) -> Iterator[None]:
    bar = ProgressBar()
    bar.begin("Waiting", None)

    async def count(message: httpx2.Request | httpx2.Response) -> None:
        action = "Sending" if isinstance(message, httpx2.Request) else "Receiving"
        message.stream = _Counted(message.stream, bar, action, message.headers.get("content-length"))

    http.event_hooks = {"request": [count], "response": [count]}
    timer = asyncio.get_running_loop().call_later(QUIET_SECONDS, bar.start)
    try:
        yield
    finally:
        timer.cancel()
        bar.close()
