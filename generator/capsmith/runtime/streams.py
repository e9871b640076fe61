"""Reading a stream handler of either kind, item by item."""

import contextvars
import inspect
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, closing, nullcontext
from typing import Any

from capsmith.runtime.around import Around, inside
from capsmith.runtime.checking import check_output
from capsmith.runtime.context import Context
from capsmith.runtime.lifespan import is_async
from capsmith.runtime.runs import Run
from capsmith.runtime.threads import Threads, adopt

_END = object()


async def read_items(
    run: Run, around: Around | None, handler: Callable[..., Any], *, blocks: bool
) -> AsyncGenerator[bytes, None]:
    """The JSON of each checked item, all inside `around`."""
    shape, arguments = run.operation.output_shape, (run.ctx, run.request)
    with closing(_StreamThread()) as thread:
        async with (
            thread.inside(around, *arguments) if around else nullcontext(),
            aclosing(_iterate(thread, handler, *arguments, blocks=blocks)) as values,
        ):
            async for value in values:
                yield shape.to_json(check_output(shape, value))
            if run.deadline:
                run.deadline.meet()


class _StreamThread:
    """A stream's own thread, started only if it has plain code.

    A generator may hold a connection that is tied to one thread, and streams that stay open for hours
    must not use up the shared pool.
    """

    def __init__(self) -> None:
        self._thread = Threads(1)
        # One context for all its steps, so that a variable outlasts a `yield`.
        self._context: contextvars.Context | None = None

    async def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self._context is None:
            self._context = contextvars.copy_context()
        return await self._thread.run(function, *arguments, context=self._context)

    @asynccontextmanager
    async def inside(self, around: Around, ctx: Context, request: Any) -> AsyncIterator[None]:
        """What `around` sets reaches the handler, whichever of them runs in this thread."""
        manager = await self.run(around.open, ctx, request) if around.blocks else around.open(ctx, request)
        if self._context is not None and is_async(manager):
            adopt(self._context)
            self._context = None
        async with inside(manager, ctx, self.run):
            if self._context is not None:
                adopt(self._context)
            yield

    def close(self) -> None:
        self._thread.close()


async def _iterate(
    thread: _StreamThread, handler: Callable[..., Any], *arguments: Any, blocks: bool
) -> AsyncGenerator[Any, None]:
    """Closing this closes the handler's generator. No item is produced before it is asked for."""
    source = None
    try:
        source = await thread.run(handler, *arguments) if blocks else handler(*arguments)
        if inspect.iscoroutine(source):
            source = await source
        if hasattr(source, "__aiter__"):
            async for value in source:
                yield value
        else:
            values = iter(source)
            while (value := await thread.run(next, values, _END)) is not _END:
                yield value
    finally:
        if inspect.isasyncgen(source):
            await source.aclose()
        elif inspect.isgenerator(source):
            await thread.run(source.close)
