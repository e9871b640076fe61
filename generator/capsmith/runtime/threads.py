"""Threads for plain handlers.

Lighter than `run_in_executor`, which builds and chains two futures per call, and the threads are
daemons, so a handler that hangs cannot keep the process alive.
"""

import asyncio
import contextlib
import contextvars
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

_T = TypeVar("_T")


def adopt(context: contextvars.Context) -> None:
    """Take over the variables of work that ran in `context`, as if it had run here."""
    for variable, value in context.items():
        variable.set(value)


def run_on_loop(work: Coroutine[Any, Any, _T], loop: asyncio.AbstractEventLoop) -> _T:
    """From a thread, which waits.

    The work itself wakes the thread. By the loop's next turn, another task may be blocking it, in wait for
    a lock that this thread has yet to release.
    """
    outcome: Future[_T] = Future()

    async def contained() -> None:
        try:
            outcome.set_result(await work)
        except (Exception, SystemExit) as error:  # Out of a task, SystemExit would stop the loop.
            outcome.set_exception(error)

    task = asyncio.run_coroutine_threadsafe(contained(), loop)
    task.add_done_callback(lambda _: outcome.cancel())  # In case it ends in any other way.
    return outcome.result()


class Threads:
    """A pool that grows on demand. With a limit of one, calls run in order on one thread."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._started = 0
        self._jobs: SimpleQueue[tuple[Any, ...] | None] = SimpleQueue()
        self._unfinished = 0

    async def run(
        self, function: Callable[..., _T], *arguments: Any, context: contextvars.Context | None = None
    ) -> _T:
        """In a copy of the caller's context, unless one is given."""
        context = contextvars.copy_context() if context is None else context
        future = asyncio.get_running_loop().create_future()
        self._unfinished += 1
        if self._started < self._unfinished and self._started < self._limit:
            self._started += 1
            threading.Thread(target=self._work, name="capsmith-handler", daemon=True).start()
        self._jobs.put((future, context, function, arguments))
        result: _T
        result, error = await future
        if error is not None:
            raise error
        return result

    def close(self) -> None:
        """Let each thread end once the work before it is done."""
        for _ in range(self._started):
            self._jobs.put(None)
        self._started = 0

    def _work(self) -> None:
        while job := self._jobs.get():
            self._do(*job)
            del job  # An idle thread must not hold on to its last request.

    def _do(
        self,
        future: asyncio.Future[Any],
        context: contextvars.Context,
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
    ) -> None:
        outcome: tuple[Any, BaseException | None]
        try:
            outcome = context.run(function, *arguments), None
        except BaseException as error:
            outcome = None, error
        with contextlib.suppress(RuntimeError):  # The loop has closed, so nobody waits.
            future.get_loop().call_soon_threadsafe(self._settle, future, outcome)

    def _settle(self, future: asyncio.Future[Any], outcome: object) -> None:
        self._unfinished -= 1
        if not future.done():
            future.set_result(outcome)
