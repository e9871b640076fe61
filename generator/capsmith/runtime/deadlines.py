"""A capability's `timeout`.

A thread cannot be interrupted, so late work is abandoned: its caller is answered, and it fails when it
next comes back, inside `around`.
"""

import asyncio
import inspect
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine
from contextlib import aclosing
from typing import Any, TypeVar

from capsmith.runtime.problems import DeadlineExceeded

_T = TypeVar("_T")
# The loop holds its tasks only weakly.
_running: set[asyncio.Task[Any]] = set()


def in_background(work: Coroutine[Any, Any, _T]) -> asyncio.Task[_T]:
    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_running.discard)
    return task


class Deadline:
    """Met or missed once and for all, so that a caller who is told "too late" never has a commit."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.at = time.monotonic() + seconds
        # The loop's timer and the handler's thread race to decide, and `setdefault` is atomic.
        self._decided: dict[str, object] = {}

    def error(self) -> DeadlineExceeded:
        return DeadlineExceeded(f"The call did not finish within its timeout of {self._seconds:g} seconds.")

    def met(self) -> bool:
        """The work has ended: was it in time?"""
        return bool(self._decided.setdefault("met", time.monotonic() < self.at))

    def meet(self) -> None:
        if not self.met():
            raise self.error()

    def first_to_report(self) -> bool:
        """A late call ends twice: at the deadline, and when its work does."""
        mine = object()
        return self._decided.setdefault("reporter", mine) is mine

    async def passes_before(self, task: asyncio.Task[Any]) -> bool:
        try:
            await asyncio.wait([task], timeout=self.at - time.monotonic())
        except asyncio.CancelledError:
            task.cancel()
            raise
        return not task.done() and self._expire()

    def limit(self, handler: Callable[..., Any]) -> Callable[..., Any]:
        """The handler, never begun after the deadline, and cancelled at it if it is async."""

        def limited(*arguments: Any) -> Any:
            if time.monotonic() >= self.at:
                raise self.error()
            result = handler(*arguments)
            return self._cancelling(result) if inspect.iscoroutine(result) else result

        return limited

    async def limit_stream(self, source: AsyncGenerator[_T, None]) -> AsyncGenerator[_T, None]:
        """A task reads the source, which so ends at the deadline even if its reader has stalled."""
        handed: asyncio.Queue[tuple[_T] | BaseException | None] = asyncio.Queue()

        async def read() -> None:
            try:
                async with aclosing(source):
                    async for item in source:
                        handed.put_nowait((item,))
                        await handed.join()
                handed.put_nowait(None)
            except (Exception, SystemExit) as error:
                handed.put_nowait(error)

        def expire() -> None:
            if self._expire():
                reading.cancel()
                handed.put_nowait(self.error())

        reading = in_background(read())
        timer = asyncio.get_running_loop().call_later(self.at - time.monotonic(), expire)
        try:
            while (taken := await handed.get()) is not None:
                if isinstance(taken, BaseException):
                    raise taken
                yield taken[0]
                handed.task_done()
        finally:
            timer.cancel()
            if not reading.cancelling() and reading.cancel():
                await asyncio.wait([reading])

    def _expire(self) -> bool:
        return not self._decided.setdefault("met", False)

    async def _cancelling(self, work: Awaitable[_T]) -> _T:
        try:
            async with asyncio.timeout(self.at - time.monotonic()) as limit:
                return await work
        except TimeoutError:
            if limit.expired() and self._expire():
                raise self.error() from None
            raise
