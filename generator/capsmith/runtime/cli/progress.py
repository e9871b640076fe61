"""A bar on standard error, once a transfer has gone on for a while."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

import httpx2

QUIET_SECONDS = 0.5
# A body in memory is sent as one piece, which would take the bar from nothing to all.
_STEP = 2**16


class _Meter:
    """The transfer that is under way. Rich is loaded only if it lasts."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._state: dict[str, Any] = {}
        self.begin("Waiting", None)

    def begin(self, action: str, length: str | None) -> None:
        total = int(length) if length and length.isdecimal() else None
        self._state = {"description": action, "total": total, "completed": 0}
        if self._bar:
            self._draw()

    def advance(self, size: int) -> None:
        self._state["completed"] += size
        if self._bar:
            self._bar.update(self._task, completed=self._state["completed"])

    def show(self) -> None:
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._draw()
        self._bar.start()

    def hide(self) -> None:
        if self._bar:
            self._bar.stop()

    def _draw(self) -> None:
        from rich import progress

        amounts = (progress.DownloadColumn(), progress.TransferSpeedColumn(), progress.TimeRemainingColumn())
        waiting = self._state["description"] == "Waiting"
        rest = (progress.TimeElapsedColumn(),) if waiting else (progress.BarColumn(), *amounts)
        self._bar.columns = (progress.SpinnerColumn(), "{task.description}", *rest)
        for task in self._bar.task_ids:
            self._bar.remove_task(task)
        self._task = self._bar.add_task(**self._state)


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, meter: _Meter, action: str, length: str | None) -> None:
        # A retry sends the same request again.
        self.stream: Any = stream.stream if isinstance(stream, _Counted) else stream
        self._meter, self._action, self._length = meter, action, length

    async def __aiter__(self) -> AsyncIterator[bytes]:
        self._meter.begin(self._action, self._length)
        async for chunk in self.stream:
            for start in range(0, len(chunk), _STEP):
                yield (piece := chunk[start : start + _STEP])
                self._meter.advance(len(piece))
        self._meter.begin("Waiting", None)

    async def aclose(self) -> None:
        await self.stream.aclose()


@contextmanager
def showing_progress(http: httpx2.AsyncClient) -> Iterator[None]:
    meter = _Meter()

    async def count(message: httpx2.Request | httpx2.Response) -> None:
        action = "Sending" if isinstance(message, httpx2.Request) else "Receiving"
        message.stream = _Counted(message.stream, meter, action, message.headers.get("content-length"))

    http.event_hooks = {"request": [count], "response": [count]}
    timer = asyncio.get_running_loop().call_later(QUIET_SECONDS, meter.show)
    try:
        yield
    finally:
        timer.cancel()
        meter.hide()
