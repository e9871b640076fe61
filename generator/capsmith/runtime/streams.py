"""Reading a stream handler of either kind, item by item."""

import contextvars
import inspect
from collections.abc import AsyncGenerator, Callable
from functools import partial
from typing import Any

from capsmith.runtime.threads import Threads

_END = object()


async def iterate(handler: Callable[..., Any], *arguments: Any, blocks: bool) -> AsyncGenerator[Any, None]:
    """Closing this closes the handler's generator. No item is produced before it is asked for."""
    # A thread of its own: the generator may hold a connection that is tied to one, and streams
    # that stay open for hours must not use up the shared pool.
    thread = Threads(1)
    # One context for all its steps, so that a variable outlasts a `yield`.
    run = partial(thread.run, context=contextvars.copy_context())
    source = None
    try:
        source = await run(handler, *arguments) if blocks else handler(*arguments)
        if inspect.iscoroutine(source):
            source = await source
        if hasattr(source, "__aiter__"):
            async for value in source:
                yield value
        else:
            values = iter(source)
            while (value := await run(next, values, _END)) is not _END:
                yield value
    finally:
        try:
            if inspect.isasyncgen(source):
                await source.aclose()
            elif inspect.isgenerator(source):
                await run(source.close)
        finally:
            thread.close()
