"""The `around` hook: a context manager that each call's handler and output check run inside."""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from typing import Any, TypeAlias

from capsmith.runtime.context import Context
from capsmith.runtime.lifespan import as_manager_factory, is_async

InThread: TypeAlias = Callable[..., Awaitable[Any]]


class Around:
    def __init__(self, hook: Callable[..., Any]) -> None:
        self.open = as_manager_factory(hook)
        written = inspect.unwrap(hook)
        self.blocks = not (
            inspect.isasyncgenfunction(written) or inspect.iscoroutinefunction(written) or is_async(written)
        )
        # Any other plain function may yet return an async manager.
        self.never_awaits = inspect.isgeneratorfunction(written)


async def _here(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


@asynccontextmanager
async def inside(manager: Any, ctx: Context, in_thread: InThread = _here) -> AsyncIterator[None]:
    """Enters a manager of either kind. It may replace an error, but not swallow one: there is no answer."""
    if inspect.iscoroutine(manager):
        manager = await manager
    # Stacks, so that a manager is left even if the wait for its thread to enter it is cancelled.
    plain, waiting = ExitStack(), AsyncExitStack()

    async def leave(*failure: Any) -> None:
        await (waiting.__aexit__(*failure) if is_async(manager) else in_thread(plain.__exit__, *failure))

    try:
        ctx.scoped = await (
            waiting.enter_async_context(manager)
            if is_async(manager)
            else in_thread(plain.enter_context, manager)
        )
        yield
    except BaseException as error:
        await leave(type(error), error, error.__traceback__)
        raise
    await leave(None, None, None)
