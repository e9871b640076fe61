"""Receiving request bodies, within what one process may hold at once."""

import asyncio
import gc
import io
from collections.abc import Callable, Hashable
from functools import partial

from capsmith.runtime.admission import FairSemaphore
from capsmith.runtime.http.exchange import Exchange
from capsmith.runtime.limits import Limits
from capsmith.runtime.portable.errors import ApiError, InvalidInput
from capsmith.runtime.problems import CallerLeft
from capsmith.runtime.threads import Threads

# A server buffers this much for a connection anyway, so a body within it never waits.
SMALL_BYTES = 64 * 1024
# Each that waits holds a few such buffers.
MAX_WAITING = 200
# A body that others may be waiting behind has a minute, and a second more for so many bytes.
SLOWEST_BYTES_PER_SECOND = 16 * 1024


class Bodies:
    """A large body waits for room for its bytes, then for its values, and keeps both until answered."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._bytes = FairSemaphore(limits.buffered, MAX_WAITING)
        self._values = FairSemaphore(limits.values * 5 // 4, limits.queue)
        self._counter = Threads(1)
        self._uncollected = 0

    def close(self) -> None:
        self._counter.close()

    async def receive(
        self, exchange: Exchange, lane: Hashable, count_values: Callable[[bytes], int]
    ) -> bytes | ApiError:
        """The body, or its refusal, which is to be told only to a caller with access. Raises `NotRun`."""
        headers = exchange.headers
        length = headers.get(b"content-length", b"")
        announced = int(length) if length.isdigit() else None
        chunked = b"transfer-encoding" in headers
        if announced is None and not chunked and exchange.scope["http_version"] < "2":
            return b""  # Over HTTP/1, only these two headers announce a body.
        limit = self._limits.body
        if announced and announced > limit:
            # A client reads the refusal only once it has sent all, so a moderate excess is let drain.
            if announced > 10 * limit:
                exchange.added.append((b"connection", b"close"))
            return self._limits.too_large()

        body, more = await _next_piece(exchange)
        if more:
            body, more = await _read_past(exchange, body, SMALL_BYTES)
        if more and len(body) <= limit:
            body = await self._read_large(exchange, lane, body, announced or limit)
        if len(body) > limit:
            exchange.added.append((b"connection", b"close"))
            return self._limits.too_large()
        # Middleware that decompresses a body may leave its old length behind.
        short = len(body) < (announced or 0) and not (body and b"content-encoding" in headers)
        if short or (chunked and not body and b"upgrade" in headers):
            cause = (
                ": this server drops it when a request has an Upgrade header" if b"upgrade" in headers else ""
            )
            return InvalidInput.at("", f"The body that the request announced did not arrive{cause}")
        if len(body) > SMALL_BYTES:
            values = await self._counter.run(count_values, body)
            if values > self._limits.values:
                return self._limits.too_many_values()
            if values:
                # Keys that all differ take as much memory as their values.
                room = min(values + body.count(b'":'), self._limits.values)
                await self._make_room_to_parse(exchange, lane, room)
        return body

    async def _read_large(self, exchange: Exchange, lane: Hashable, start: bytes, room: int) -> bytes:
        await self._bytes.acquire(lane, room)
        try:
            async with asyncio.timeout(60 + room / SLOWEST_BYTES_PER_SECOND):
                body, _ = await _read_past(exchange, start, self._limits.body)
            # A body of unknown length took room for the largest.
            if (spare := room - len(body)) > 0:
                self._bytes.release(lane, spare)
                room -= spare
            return body
        except TimeoutError:
            exchange.added.append((b"connection", b"close"))
            raise CallerLeft from None
        finally:
            exchange.on_end.append(partial(self._bytes.release, lane, room))

    async def _make_room_to_parse(self, exchange: Exchange, lane: Hashable, values: int) -> None:
        await self._values.acquire(lane, values, exchange.until_gone)
        exchange.on_end.append(partial(self._values.release, lane, values))
        if self._uncollected > self._limits.values // 2:
            # Earlier inputs linger in cycles, such as a traceback's, which the collector takes for small.
            self._uncollected = 0
            gc.collect()
        self._uncollected += values
        if values > self._limits.values // 10:
            # Parsing holds the interpreter, so requests that came during the last parse go first.
            await asyncio.sleep(0.005)


async def _next_piece(exchange: Exchange) -> tuple[bytes, bool]:
    """With whether more follows."""
    message = await exchange.receive()
    if message["type"] != "http.request":
        raise CallerLeft
    return message.get("body", b""), message.get("more_body", False)


async def _read_past(exchange: Exchange, start: bytes, size: int) -> tuple[bytes, bool]:
    """Read on until the body ends or is larger than `size`."""
    buffer, more = io.BytesIO(), True  # It grows in place, where joining would hold the body twice.
    buffer.write(start)
    while more and buffer.tell() <= size:
        piece, more = await _next_piece(exchange)
        buffer.write(piece)
    return buffer.getvalue(), more
