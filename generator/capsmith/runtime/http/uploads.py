"""Receiving a body that may be larger than the usual limit: who may send it, and files going to disk."""

import asyncio
import errno
import gc
import weakref
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from capsmith.runtime.admission import FairSemaphore
from capsmith.runtime.backend import Call
from capsmith.runtime.executor import Executor
from capsmith.runtime.http.bodies import (
    MAX_WAITING,
    SLOWEST_BYTES_PER_SECOND,
    SMALL_BYTES,
    Bodies,
    announced_size,
    incomplete,
    next_piece,
)
from capsmith.runtime.http.exchange import Exchange
from capsmith.runtime.http.forms import MultipartForm, boundary_of
from capsmith.runtime.http.request_decoder import Received, RequestDecoder
from capsmith.runtime.invoking import lane_of
from capsmith.runtime.log import logger
from capsmith.runtime.portable.content import IN_MEMORY, Spool
from capsmith.runtime.portable.errors import ApiError, TooLarge, Unauthenticated
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.problems import CallerLeft, NotRun, Overloaded
from capsmith.runtime.threads import Threads

_GRACE_SECONDS = 60
_SETTLE_SECONDS = 0.1  # For a call's own tasks and threads to let go of it.


class Uploads:
    def __init__(self, executor: Executor, bodies: Bodies) -> None:
        self._executor = executor
        self._bodies = bodies
        self._in_memory = min(executor.limits.body, IN_MEMORY)
        self._turns = FairSemaphore(executor.limits.uploads, MAX_WAITING)
        self._writers = Threads(4)

    def close(self) -> None:
        self._writers.close()

    async def receive(
        self, exchange: Exchange, call: Call, operation: Operation, decoder: RequestDecoder
    ) -> Received:
        """As `Bodies.receive`."""
        lane, limits, size = lane_of(call), decoder.limits, announced_size(exchange)
        if self._in_memory < (limits.body if size is None else size) <= limits.body:
            # Before the body is read, so that a stranger cannot fill the disk.
            if not await self._executor.admits(call, operation):
                return Unauthenticated()  # The executor refuses first, with the true reason.
            boundary = boundary_of(exchange.headers.get(b"content-type", b""))
            if operation.raw_files and not operation.receiver and (operation.body == "file" or boundary):
                await self._turns.acquire(lane, 1)
                exchange.on_end.append(partial(self._turns.release, lane, 1))
                try:
                    return await self._spool(exchange, lane, operation, decoder, boundary)
                except NotRun:
                    exchange.added.append((b"connection", b"close"))
                    raise
                except ApiError as refusal:
                    exchange.added.append((b"connection", b"close"))
                    return refusal.with_traceback(None)
        return await self._bodies.receive(exchange, lane, decoder.count_values, limits)

    async def _spool(
        self,
        exchange: Exchange,
        lane: Hashable,
        operation: Operation,
        decoder: RequestDecoder,
        boundary: bytes | None,
    ) -> Received:
        spool = Spool(SMALL_BYTES)
        watched: list[weakref.ref[Any]] = []
        exchange.on_end.append(partial(_free_soon, watched))
        try:
            if operation.body == "file" or not boundary:
                await self._copy(exchange, decoder, spool.write)
                return spool.content()
            form = MultipartForm(boundary, spool)
            await self._copy(exchange, decoder, form.write)
        finally:
            watched += [weakref.ref(spool.disk)] if spool.disk else []
        files = {one.name for one in operation.parameters if one.key in operation.raw_files}
        texts = await self._writers.run(form.contents_but, files)
        if (size := sum(map(len, texts))) > self._in_memory:
            raise TooLarge(f"The parts that are not files are larger than {self._in_memory:,} bytes.")
        if size > SMALL_BYTES:
            await self._bodies.hold(exchange, lane, size)
            text = await self._writers.run(lambda: b"".join(map(bytes, texts)))
            return await self._bodies.admit(exchange, lane, decoder.count_values, text) or form
        return form

    async def _copy(self, exchange: Exchange, decoder: RequestDecoder, write: Callable[[bytes], Any]) -> None:
        began, received, more = asyncio.get_running_loop().time(), 0, True
        try:
            while more:
                # Time is earned by what has come, since what is announced could be worth hours.
                async with asyncio.timeout_at(began + _GRACE_SECONDS + received / SLOWEST_BYTES_PER_SECOND):
                    piece, more = await next_piece(exchange)
                if (received := received + len(piece)) > decoder.limits.body:
                    raise decoder.limits.too_large()
                await self._writers.run(write, piece)
        except TimeoutError:
            raise CallerLeft from None
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EMFILE):
                raise
            logger.error("no temporary file can hold an upload: %s", error.strerror)
            raise Overloaded("The server has no room for this upload. The call did not run.") from None
        if refusal := incomplete(exchange, received):
            raise refusal


def _free_soon(files: list[weakref.ref[Any]]) -> None:
    """A failed call's input lingers in a cycle, which the collector takes for small."""
    asyncio.get_running_loop().call_later(
        _SETTLE_SECONDS, lambda: any(file() for file in files) and gc.collect()
    )
