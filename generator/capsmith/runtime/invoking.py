"""Calling a handler or a hook where it belongs: on the loop, or in its turn in a thread."""

import asyncio
import contextvars
import inspect
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeAlias

from capsmith.runtime.admission import FairSemaphore
from capsmith.runtime.backend import Call
from capsmith.runtime.limits import Limits
from capsmith.runtime.threads import Threads, adopt, run_on_loop


@dataclass(frozen=True, slots=True)
class Function:
    call: Callable[..., Any]
    blocks: bool

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Function":
        return cls(
            function, not (inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function))
        )


Invoke: TypeAlias = Callable[..., Awaitable[Any]]


def lane_of(call: Call) -> Hashable:
    """Whose turn a call takes. The caller is not yet known, since `authenticate` may need the turn."""
    return call.token or (call.peer.address if call.peer else ""), call.capability


def for_any_function(invoke: Invoke) -> Invoke:
    return lambda function, *arguments: invoke(None, Function.of(function), *arguments)


class Invoker:
    def __init__(self, limits: Limits) -> None:
        self.threads = Threads(limits.threads)
        self.loop: asyncio.AbstractEventLoop | None = None  # While the service runs.
        self._turns = FairSemaphore(limits.threads, limits.queue)

    async def take_turn(self, call: Call) -> Hashable:
        lane = lane_of(call)
        until_gone = call.until_abandoned or (call.peer.until_gone if call.peer else None)
        await self._turns.acquire(lane, 1, until_gone)
        return lane

    def end_turn(self, lane: Hashable) -> None:
        self._turns.release(lane, 1)

    async def in_turn(
        self, call: Call, context: contextvars.Context | None, function: Callable[..., Any], *arguments: Any
    ) -> Any:
        lane = await self.take_turn(call)
        try:
            return await self.threads.run(function, *arguments, context=context)
        finally:
            self._turns.release(lane, 1)

    async def invoke(self, call: Call | None, function: Function, *arguments: Any) -> Any:
        """Without a call it takes no turn, and so is never dropped."""
        if function.blocks:
            context = contextvars.copy_context()
            try:
                if call:
                    result = await self.in_turn(call, context, function.call, *arguments)
                else:
                    result = await self.threads.run(function.call, *arguments, context=context)
            finally:
                adopt(context)
        else:
            result = function.call(*arguments)
        # A plain decorator may hide a coroutine function.
        return await result if inspect.iscoroutine(result) else result

    async def invoke_in_thread(self, call: Call | None, function: Function, *arguments: Any) -> Any:
        result = function.call(*arguments)
        if self.loop and inspect.iscoroutine(result):
            return run_on_loop(result, self.loop)
        return result
