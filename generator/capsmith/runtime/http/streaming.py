"""A stream as server-sent events or NDJSON, for as long as its reader stays."""

import asyncio
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from pydantic_core import to_json

from capsmith.runtime.backend import Call, StreamFailed
from capsmith.runtime.executor import Executor
from capsmith.runtime.http.exchange import Exchange
from capsmith.runtime.http.response_encoder import write_problem
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.portable.responses import NDJSON_PROBLEM

HEARTBEAT_SECONDS = 5
UNBUFFERED = ((b"cache-control", b"no-store"), (b"x-accel-buffering", b"no"))

# The media type, an item, a failure, and what keeps a quiet connection open.
_FRAMINGS = {
    "sse": (b"text/event-stream", b"data: %b\n\n", b"event: error\ndata: %b\n\n", b":\n\n"),
    "ndjson": (b"application/x-ndjson", b"%b\n", NDJSON_PROBLEM + b"%b}\n", b""),
}


class Stream:
    def __init__(self, exchange: Exchange, executor: Executor, operation: Operation) -> None:
        self._exchange = exchange
        self._executor = executor
        self._status = operation.status
        self._media_type, self._item, self._failure, self._beat = _FRAMINGS[operation.answer]
        self._authorised = False

    async def serve(self, call: Call) -> None:
        def read(operation: Operation) -> Any:
            self._authorised = True
            return call.read(operation)

        sending = asyncio.create_task(self._send(replace(call, read=read)))
        leaving = asyncio.create_task(self._exchange.until_gone())
        try:
            while not (
                await asyncio.wait(
                    (sending, leaving), timeout=HEARTBEAT_SECONDS, return_when="FIRST_COMPLETED"
                )
            )[0]:
                if self._authorised:
                    await self._write(self._beat)
        finally:
            leaving.cancel()
            sending.cancel()
            await asyncio.wait((sending, leaving))
        if not sending.cancelled():
            await self._finish(sending.result())

    async def _send(self, call: Call) -> dict[str, Any] | None:
        """Send the items, and return the problem that ended them, if any."""
        reply = await self._executor.execute(call)
        if reply.items is None:
            return reply.problem
        try:
            async with aclosing(reply.items) as items:
                async for item in items:
                    # The space keeps an item that looks like a failure from being read as one.
                    await self._write(self._item % (b" " + item if item.startswith(NDJSON_PROBLEM) else item))
                    if self._exchange.scope["method"] == "HEAD":
                        break
                    # A handler that never waits would otherwise keep the loop to itself.
                    await asyncio.sleep(0)
        except StreamFailed as failure:
            return failure.problem
        return None

    async def _finish(self, problem: dict[str, Any] | None) -> None:
        if problem is not None and not self._exchange.started:
            await write_problem(self._exchange, self._executor.service, problem)
        else:
            await self._write(b"" if problem is None else self._failure % to_json(problem), more=False)

    async def _write(self, data: bytes, *, more: bool = True) -> None:
        if not self._exchange.started:
            await self._exchange.start(self._status, [(b"content-type", self._media_type), *UNBUFFERED])
        await self._exchange.write(data, more=more)
