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

# A server buffers this much for a connection anyway, so a body within it never waits for its bytes.
SMALL_BYTES = 64 * 1024
# Each that waits holds a few such buffers.
MAX_WAITING = 200
# Parsed, this many take about as much memory as a connection. A byte of JSON counts for two at most.
FEW_VALUES = 10_000
# How a character past U+FFFF begins in JSON. With one, Python keeps a whole text in four bytes a character.
_WIDE_CHARACTERS = (b"\xf0", b"\xf1", b"\xf2", b"\xf3", b"\xf4", b"\\ud", b"\\uD")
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
        self,
        exchange: Exchange,
        lane: Hashable,
        count_values: Callable[[bytes], int],
        limits: Limits | None = None,
    ) -> bytes | ApiError:
        """The body, or its refusal, which is to be told only to a caller with access. Raises `NotRun`."""
        limits = limits or self._limits
        announced, limit = announced_size(exchange), limits.body
        if announced == 0 and b"content-length" not in exchange.headers:
            return b""
        if announced and announced > limit:
            # A client reads the refusal only once it has sent all, so a moderate excess is let drain.
            if announced > max(limit, 10 * self._limits.body):
                exchange.added.append((b"connection", b"close"))
            return limits.too_large()

        body, more = await next_piece(exchange)
        if more:
            body, more = await _read_past(exchange, body, SMALL_BYTES)
        if more and len(body) <= limit:
            body = await self._read_large(exchange, lane, body, announced or limit, limit)
        if len(body) > limit:
            exchange.added.append((b"connection", b"close"))
            return limits.too_large()
        refusal = None if body and len(body) == announced else incomplete(exchange, len(body))
        if refusal is None and len(body) > FEW_VALUES // 2:
            refusal = await self.admit(exchange, lane, count_values, body)
        return refusal or body

    async def hold(self, exchange: Exchange, lane: Hashable, size: int) -> None:
        """Take room for bytes that have come another way."""
        await self._bytes.acquire(lane, size)
        exchange.on_end.append(partial(self._bytes.release, lane, size))

    async def admit(
        self, exchange: Exchange, lane: Hashable, count_values: Callable[[bytes], int], body: bytes
    ) -> ApiError | None:
        """Wait for room for the body's values, or give the refusal."""
        values = (
            await self._counter.run(count_values, body) if len(body) > SMALL_BYTES else count_values(body)
        )
        if values > self._limits.values:
            return self._limits.too_many_values()
        if values and (weight := min(_parsed_weight(body, values), self._limits.values)) > FEW_VALUES:
            await self._make_room_to_parse(exchange, lane, weight)
        return None

    async def _read_large(
        self, exchange: Exchange, lane: Hashable, start: bytes, size: int, limit: int
    ) -> bytes:
        room = min(size, self._limits.buffered)  # A `max_body` may be larger. Such a body takes all.
        await self._bytes.acquire(lane, room)
        try:
            async with asyncio.timeout(60 + room / SLOWEST_BYTES_PER_SECOND):
                body, _ = await _read_past(exchange, start, limit)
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
        if values > self._limits.values // 10:
            # Parsing holds the interpreter, so requests that came during the last parse go first,
            # and the tasks of the last input end. From connecting to its answer, one takes several turns.
            for _ in range(6):
                await asyncio.sleep(0.001)
        if self._uncollected > self._limits.values // 2:
            # Earlier inputs linger in cycles, such as a traceback's, which the collector takes for small.
            self._uncollected = 0
            gc.collect()
        self._uncollected += values


def _parsed_weight(body: bytes, values: int) -> int:
    """The memory that it will take, in values: a key is one more, and so are 8 bytes of wide text."""
    keys = min(values, body.count(b":"))
    # Its first byte is ruled out far sooner than a whole mark.
    is_wide = any(mark[0] in body and mark in body for mark in _WIDE_CHARACTERS)
    return values + keys + (len(body) // 8 if is_wide else 0)


async def next_piece(exchange: Exchange) -> tuple[bytes, bool]:
    """With whether more follows."""
    message = await exchange.receive()
    if message["type"] != "http.request":
        raise CallerLeft
    return message.get("body", b""), message.get("more_body", False)


def announced_size(exchange: Exchange) -> int | None:
    """None if only its end will tell."""
    length = exchange.headers.get(b"content-length", b"")
    if length.isdigit():
        return int(length)
    # Over HTTP/1, only these two headers announce a body.
    return None if b"transfer-encoding" in exchange.headers or exchange.scope["http_version"] >= "2" else 0


def incomplete(exchange: Exchange, received: int) -> ApiError | None:
    headers = exchange.headers
    # Middleware that decompresses a body may leave its old length behind.
    short = received < (announced_size(exchange) or 0) and not (received and b"content-encoding" in headers)
    if not short and (received or b"upgrade" not in headers or b"transfer-encoding" not in headers):
        return None
    cause = ": this server drops it when a request has an Upgrade header" if b"upgrade" in headers else ""
    return InvalidInput.at("", f"The body that the request announced did not arrive{cause}")


async def _read_past(exchange: Exchange, start: bytes, size: int) -> tuple[bytes, bool]:
    """Read on until the body ends or is larger than `size`."""
    buffer, more = io.BytesIO(), True  # It grows in place, where joining would hold the body twice.
    buffer.write(start)
    while more and buffer.tell() <= size:
        piece, more = await next_piece(exchange)
        buffer.write(piece)
    return buffer.getvalue(), more
