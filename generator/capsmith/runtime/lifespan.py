"""Holding a service's `lifespan` open."""

import asyncio
import contextlib
import inspect
from collections.abc import Callable
from typing import Any

from capsmith.runtime.context import Launch


def open_lifespan(lifespan: Callable[..., Any] | None, launch: Launch) -> Any:
    """The context manager, plain or async, that `lifespan` stands for."""
    if lifespan is None:
        return contextlib.nullcontext()
    arguments = (launch,) if inspect.signature(lifespan).parameters else ()
    return as_manager_factory(lifespan)(*arguments)


def as_manager_factory(hook: Callable[..., Any]) -> Callable[..., Any]:
    """A hook that yields needs no decorator."""
    if inspect.isgeneratorfunction(hook):
        return contextlib.contextmanager(hook)
    return contextlib.asynccontextmanager(hook) if inspect.isasyncgenfunction(hook) else hook


def is_async(manager: Any) -> bool:
    return hasattr(manager, "__aenter__")


class Holder:
    """Enters and leaves a context manager in one task of its own.

    Task groups demand that, and a mounted app is told of neither start-up nor shutdown: it enters
    during some request, and leaves when the loop cancels what is left.
    """

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make
        self._task: asyncio.Task[None] | None = None

    async def enter(self) -> Any:
        if self._task is None or self._task.done():
            self._entered: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
            self._leaving = asyncio.Event()
            self._task = asyncio.create_task(self._hold())
        return await asyncio.shield(self._entered)

    async def leave(self) -> None:
        if self._task is not None and not self._task.done():
            self._leaving.set()
            await self._task

    async def _hold(self) -> None:
        async with contextlib.AsyncExitStack() as stack:
            try:
                manager = self._make()
                if is_async(manager):
                    value = await stack.enter_async_context(manager)
                else:
                    value = stack.enter_context(manager)
            except Exception as error:
                self._entered.set_exception(error)
                return
            self._entered.set_result(value)
            with contextlib.suppress(asyncio.CancelledError):
                await self._leaving.wait()
