"""The event loop of a command that runs in this process. A call to a server needs none."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from capsmith.runtime.backend import Backend

# After Ctrl-C, how long a stream's handler may take to close. One that is blocked never would.
GRACE_SECONDS = 1
_LONGEST_SLEEP = 0.25

_T = TypeVar("_T")


def run_then_stop(backend: Backend, exchange: Coroutine[Any, Any, _T]) -> _T:
    return asyncio.run(_run_then_stop(backend, exchange))


async def _run_then_stop(backend: Backend, exchange: Coroutine[Any, Any, _T]) -> _T:
    task = asyncio.create_task(exchange)
    try:
        # A Ctrl-C that comes just as the loop goes to sleep is noticed only when it next wakes.
        while not task.done():
            await asyncio.wait([task], timeout=_LONGEST_SLEEP)
        return task.result()
    finally:
        if task.cancel():
            await asyncio.wait([task], timeout=GRACE_SECONDS)
        await backend.stop()
