"""uvicorn's HTTP/1 connection, with bounds on what comes before the app sees a request.

Left to itself it gathers a URL, headers or trailers of any size, and waits for the rest for ever.
"""

import asyncio
from typing import Any

from pydantic_core import to_json
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from capsmith.runtime.portable.errors import TooLarge
from capsmith.runtime.problems import MEDIA_TYPE, problem_of

MAX_HEAD_BYTES = 64 * 1024
IDLE_SECONDS = 60

_PROBLEM = to_json(problem_of(TooLarge(f"The URL and headers are larger than {MAX_HEAD_BYTES:,} bytes.")))
_REFUSAL = (
    b"HTTP/1.1 413 Content Too Large\r\ncontent-type: %b\r\ncontent-length: %d\r\nconnection: close\r\n\r\n%b"
) % (MEDIA_TYPE.encode(), len(_PROBLEM), _PROBLEM)


class BoundedProtocol(HttpToolsProtocol):
    _room = MAX_HEAD_BYTES  # How much more may come that is not a body.
    _whole = False  # Whether the bytes so far end a request.
    _waiting: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._wait()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._stop_waiting()
        while data and not self.transport.is_closing():
            if not self._room:
                if self.cycle is None or self.cycle.response_complete or not self.cycle.response_started:
                    self.transport.write(_REFUSAL)
                return self.transport.close()
            piece, data = data[: self._room], data[self._room :]
            self._room -= len(piece)
            self._whole = False
            super().data_received(piece)
        if not self._whole:
            self._wait()

    def on_body(self, body: bytes) -> None:
        self._room = MAX_HEAD_BYTES
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._room, self._whole = MAX_HEAD_BYTES, True
        super().on_message_complete()

    def _wait(self) -> None:
        self._waiting = self.loop.call_later(IDLE_SECONDS, self._give_up)

    def _stop_waiting(self) -> None:
        if self._waiting:
            self._waiting.cancel()
            self._waiting = None

    def _give_up(self) -> None:
        if self.flow.read_paused:  # The silence is the server's own doing.
            self._wait()
        else:
            self.transport.close()
