"""Sharing what a process has only so much of, such as threads and memory, fairly among its callers."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Any

from capsmith.runtime.problems import CallerLeft, NotRun, Overloaded

_Turn = asyncio.Future[type[NotRun] | None]


class FairSemaphore:
    """A semaphore with a bounded queue for each lane, which is one caller's calls of one capability.

    The lane that holds least goes next, and the last tenth of the capacity is for lanes that hold nothing.
    """

    def __init__(self, capacity: int, max_waiting: int) -> None:
        self._free = capacity
        self._reserve = capacity // 10
        self._places = max_waiting
        self._held: dict[Hashable, int] = {}
        self._waiting: dict[Hashable, dict[_Turn, int]] = {}

    async def acquire(
        self, lane: Hashable, amount: int, until_gone: Callable[[], Awaitable[Any]] | None = None
    ) -> None:
        """Raises `Overloaded` if the queue is full, and `CallerLeft` if `until_gone` ends first."""
        if not self._waiting and self._take(lane, amount):
            return
        turn: _Turn = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(lane, {})[turn] = amount
        self._places -= 1
        self._admit()
        if self._places < 0:
            # The longest lane gives way, so that one caller cannot fill the queue against the rest.
            longest = max([lane, *self._waiting], key=lambda one: len(self._waiting.get(one, ())))
            self._end_wait(longest, next(reversed(self._waiting[longest])), Overloaded)
        if not turn.done():
            await self._wait(lane, amount, turn, until_gone)
        if refusal := turn.result():
            raise refusal

    def release(self, lane: Hashable, amount: int) -> None:
        self._free += amount
        if rest := self._held.pop(lane) - amount:
            self._held[lane] = rest
        if self._waiting:
            self._admit()

    async def _wait(
        self, lane: Hashable, amount: int, turn: _Turn, until_gone: Callable[[], Awaitable[Any]] | None
    ) -> None:
        watched = [asyncio.ensure_future(until_gone())] if until_gone else []
        try:
            await asyncio.wait([turn, *watched], return_when="FIRST_COMPLETED")
        except BaseException:
            if turn.done() and turn.result() is None:
                self.release(lane, amount)
            raise
        finally:
            for task in watched:
                task.cancel()
            if not turn.done():
                self._end_wait(lane, turn, CallerLeft)
                self._admit()

    def _take(self, lane: Hashable, amount: int) -> bool:
        held = self._held.get(lane, 0)
        if amount > (self._free - self._reserve if held else self._free):
            return False
        self._free -= amount
        self._held[lane] = held + amount
        return True

    def _admit(self) -> None:
        while self._waiting:
            lane = min(self._waiting, key=lambda one: self._held.get(one, 0))
            turn, amount = next(iter(self._waiting[lane].items()))
            if not self._take(lane, amount):
                return
            self._waiting[lane] = self._waiting.pop(lane)  # Among equals, it now comes last.
            self._end_wait(lane, turn, None)

    def _end_wait(self, lane: Hashable, turn: _Turn, refusal: type[NotRun] | None) -> None:
        del self._waiting[lane][turn]
        if not self._waiting[lane]:
            del self._waiting[lane]
        self._places += 1
        turn.set_result(refusal)
