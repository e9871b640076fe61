"""A handler's progress as `notifications/progress`, for a request that has a progress token."""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from pydantic_core import from_json, to_json

from capsmith.runtime.context import Progress
from capsmith.runtime.mcp.session import Session

if TYPE_CHECKING:
    from capsmith.runtime.http.exchange import Exchange, Message

_T = TypeVar("_T")
_Report: TypeAlias = Callable[[float, float | None, str | None], Awaitable[None]]


def notification(token: str | int, done: float, total: float | None, message: str | None) -> bytes:
    given = {"progressToken": token, "progress": done, "total": total, "message": message}
    params = {key: value for key, value in given.items() if value is not None}
    return to_json({"jsonrpc": "2.0", "method": "notifications/progress", "params": params})


async def with_progress(call: Callable[[Session], Awaitable[_T]], session: Session, send: _Report) -> _T:
    notifier = Notifier(send)
    try:
        return await call(replace(session, on_progress=notifier.show))
    finally:
        await notifier.finish()


class Notifier:
    """Sends reports in order, without making the handler wait."""

    def __init__(self, send: _Report) -> None:
        self._send = send
        self._waiting: deque[Progress] = deque()
        self._sending: asyncio.Task[None] | None = None
        self._done = -math.inf

    def show(self, report: Progress) -> None:
        if report.done > self._done:  # The protocol demands that it rises.
            self._done = report.done
            self._waiting.append(report)
            if self._sending is None or self._sending.done():
                self._sending = asyncio.create_task(self._send_all())

    async def finish(self) -> None:
        """Comes before the result, which no notification may follow."""
        self._done = math.inf
        if self._sending:
            await self._sending

    async def _send_all(self) -> None:
        with suppress(OSError):  # The client has left.
            while self._waiting:
                await self._send(*self._waiting.popleft())


class ProgressStream:
    """Turns an HTTP answer into an event stream at the first report.

    The SDK would do so before the call begins, when a 401 or a 403 may still be due.
    """

    def __init__(self, exchange: "Exchange", token: str | int) -> None:
        self._exchange = exchange
        self._token = token
        self._send, exchange.send = exchange.send, self._answer
        self._begun = False
        self._result = b""
        self.notifier = Notifier(self._notify)

    @classmethod
    def if_wanted(cls, exchange: "Exchange", body: bytes) -> "ProgressStream | None":
        if b'"progressToken"' in body and "text/event-stream" in (exchange.header("accept") or ""):
            with suppress(ValueError, KeyError, TypeError):
                if type(token := from_json(body)["params"]["_meta"]["progressToken"]) in (str, int):
                    return cls(exchange, token)
        return None

    async def _notify(self, done: float, total: float | None, message: str | None) -> None:
        from capsmith.runtime.http.streaming import UNBUFFERED  # Not for stdio.

        if not self._begun:
            self._begun = True
            added = [header for header in self._exchange.added if header[0] != b"content-length"]
            headers = [(b"content-type", b"text/event-stream"), *UNBUFFERED, *added]
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        await self._event(notification(self._token, done, total, message), more=True)

    async def _answer(self, message: "Message") -> None:
        await self.notifier.finish()
        if not self._begun:
            return await self._send(message)
        if message["type"] == "http.response.body":
            self._result += message.get("body", b"")
            if not message.get("more_body"):
                await self._event(self._result, more=False)

    def _event(self, data: bytes, *, more: bool) -> Awaitable[None]:
        event = data and b"event: message\ndata: %b\n\n" % data
        return self._send({"type": "http.response.body", "body": event, "more_body": more})
