"""uvicorn's HTTP/1 connection, with bounds on what it holds. No other module uses uvicorn's internals.

Left to itself it gathers a URL, headers or trailers of any size, waits for ever for the rest of a request or
for an answer to be read, and drops the body of a request that offers an upgrade.
"""

import asyncio
import sys
from typing import Any, ClassVar, cast

import httptools
from pydantic_core import to_json
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from capsmith.runtime.http.transport import GatheringTransport
from capsmith.runtime.portable.errors import TooLarge
from capsmith.runtime.problems import MEDIA_TYPE, problem_of

MAX_HEAD_BYTES = 64 * 1024
IDLE_SECONDS = 60
# While a process holds more unsent bytes than this, a reader may stall only briefly.
MAX_UNSENT_BYTES = 100 * 2**20
BRIEF_STALL_SECONDS = 3

_PROBLEM = to_json(problem_of(TooLarge(f"The URL and headers are larger than {MAX_HEAD_BYTES:,} bytes.")))
_REFUSAL = (
    b"HTTP/1.1 413 Content Too Large\r\ncontent-type: %b\r\ncontent-length: %d\r\nconnection: close\r\n\r\n%b"
) % (MEDIA_TYPE.encode(), len(_PROBLEM), _PROBLEM)


class BoundedProtocol(HttpToolsProtocol):
    _all_unsent: ClassVar[int] = 0

    _room = MAX_HEAD_BYTES  # How much more may come that is not a body.
    _whole = False  # Whether the bytes so far end a request.
    _head_without_upgrade = b""
    _silent_seconds = 0
    _stalled_seconds = 0
    _unsent = 0
    _unread = 0  # With what the kernel holds.
    _watchdog: asyncio.TimerHandle

    def connection_made(self, transport: Any) -> None:
        super().connection_made(cast(Any, GatheringTransport(transport)))
        self._watchdog = self.loop.call_later(1, self._watch)

    def connection_lost(self, exc: Exception | None) -> None:
        self._watchdog.cancel()
        self._note_unsent(0)
        super().connection_lost(exc)

    def eof_received(self) -> None:
        self.transport.close()  # The loop would, but without sending what has been gathered.

    def data_received(self, data: bytes) -> None:
        self._silent_seconds = 0
        self._unset_keepalive_if_required()
        while data and not self.transport.is_closing():
            if not self._room:
                if self.cycle is None or self.cycle.response_complete or not self.cycle.response_started:
                    self.transport.write(_REFUSAL)
                return self.transport.close()
            piece, data = data[: self._room], data[self._room :]
            self._room -= len(piece)
            self._whole = False
            try:
                self.parser.feed_data(piece)
            except httptools.HttpParserError:
                return self.send_400_response("Invalid HTTP request received.")
            except httptools.HttpParserUpgrade as upgrade:
                data = self._decline_upgrade() + piece[upgrade.args[0] :] + data

    def on_headers_complete(self) -> None:
        if not self.parser.should_upgrade() or b"upgrade" not in dict(self.headers):
            return super().on_headers_complete()
        version = self.parser.get_http_version().encode()
        lines = [b"%b:%b\r\n" % header for header in self.headers if header[0] != b"upgrade"]
        start = b"%b %b HTTP/%b\r\n" % (self.parser.get_method(), self.url, version)
        self._head_without_upgrade = b"".join([start, *lines, b"\r\n"])

    def _decline_upgrade(self) -> bytes:
        """The parser takes what follows an offer for another protocol, so a new one reads the head again."""
        self.parser = httptools.HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn's own.
        head, self._head_without_upgrade = self._head_without_upgrade, b""
        return head

    def on_body(self, body: bytes) -> None:
        self._room = MAX_HEAD_BYTES
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._room, self._whole = MAX_HEAD_BYTES, True
        if not self._head_without_upgrade:
            super().on_message_complete()

    def resume_writing(self) -> None:
        self._stalled_seconds = 0
        super().resume_writing()

    def _watch(self) -> None:
        self._watchdog = self.loop.call_later(1, self._watch)
        # While reading is paused, the silence is the server's own doing.
        self._silent_seconds = 0 if self._whole or self.flow.read_paused else self._silent_seconds + 1
        unsent = self.transport.get_write_buffer_size()
        before, self._unread = self._unread, unsent and unsent + _held_by_kernel(self.transport)
        self._stalled_seconds = self._stalled_seconds + 1 if 0 < before <= self._unread else 0
        self._note_unsent(unsent)
        patience = BRIEF_STALL_SECONDS if self._all_unsent > MAX_UNSENT_BYTES else IDLE_SECONDS
        if self._stalled_seconds >= patience:
            self._note_unsent(0)
            self.transport.abort()  # `close` would wait for the reader.
        elif self._silent_seconds > IDLE_SECONDS:
            self.transport.close()

    def _note_unsent(self, size: int) -> None:
        if size != self._unsent:
            BoundedProtocol._all_unsent += size - self._unsent
            self._unsent = size


def _held_by_kernel(transport: asyncio.Transport) -> int:
    """Linux takes megabytes at a time, so between two helpings a slow reader would pass for a stalled one."""
    if sys.platform != "linux":
        return 0
    import fcntl
    import termios

    descriptor = transport.get_extra_info("socket").fileno()
    return int.from_bytes(fcntl.ioctl(descriptor, termios.TIOCOUTQ, bytes(4)), sys.byteorder)
