"""Messages on standard input and output.

The SDK's own transport makes three trips to a thread for each call, reads a line of any length, and
drops the calls in flight when the input ends.
"""

import asyncio
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import copy_context
from typing import BinaryIO

from anyio import EndOfStream
from anyio.abc import ObjectStream
from mcp import types
from mcp.shared.message import SessionMessage
from pydantic import ValidationError
from pydantic_core import from_json

from capsmith.runtime.limits import Limits
from capsmith.runtime.mcp.direct import request_in
from capsmith.runtime.mcp.session import protocol_error
from capsmith.runtime.problems import problem_of

_EDGE = 256
_ID = rb'"id"\s*:\s*(-?(?:0|[1-9][0-9]{0,18})|"[ !#-\[\]-~]*")\s*'
# Clients write the id before the parameters or after them.
_OUTER_ID = re.compile(rb"^\s*\{[^{\[]*?" + _ID + rb"[,}]|" + _ID + rb"(?:,[^{}\[\]]*)?\}\s*$")


class StdioTransport(ObjectStream[SessionMessage]):
    def __init__(
        self, reader: BinaryIO, writer: BinaryIO, limits: Limits, take: Callable[[types.JSONRPCRequest], bool]
    ) -> None:
        """A request that `take` says yes to is not passed on: it is answered with `send_line`."""
        self._take = take
        self._reader, self._writer, self._limits = reader, writer, limits
        self._messages: asyncio.Queue[types.JSONRPCMessage | None] = asyncio.Queue()
        self._unanswered: set[object] = set()
        self._asked: set[types.RequestId] = set()  # Our own requests, which await the client's answer.
        self._cancellation = asyncio.Event()
        self._ended = False
        self._loop = asyncio.get_running_loop()
        self._context = copy_context()  # The reader's thread has none of the variables that calls inherit.
        threading.Thread(target=self._read, daemon=True).start()

    async def receive(self) -> SessionMessage:
        while not self._ended or self._unanswered or not self._messages.empty():
            if self._ended and self._asked and self._messages.empty():
                # No answer can come now, and the call must not wait for one.
                gone = types.ErrorData(code=types.CONNECTION_CLOSED, message="The client has left.")
                return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=self._asked.pop(), error=gone))
            if message := await self._messages.get():
                return SessionMessage(message)
        raise EndOfStream

    async def send(self, item: SessionMessage) -> None:
        self._write(item.message)
        if isinstance(item.message, types.JSONRPCRequest):
            self._asked.add(item.message.id)
        else:
            self._unanswered.discard(getattr(item.message, "id", None))
        self._wake()

    def send_line(self, request_id: object, line: bytes, *, answers: bool) -> None:
        """Nothing is sent about a request that was cancelled."""
        if request_id in self._unanswered:
            self._write_line(line)
        if answers:
            self._unanswered.discard(request_id)
            self._wake()

    def _wake(self) -> None:
        if self._ended:
            self._messages.put_nowait(None)  # Makes `receive` look again.

    async def send_eof(self) -> None:
        """The pipes close with the process."""

    aclose = send_eof

    async def until_cancelled(self, request_id: object) -> None:
        while request_id in self._unanswered:
            await self._cancellation.wait()

    def end(self) -> None:
        """Take no more messages, and stop once those taken are answered. Any thread may call this."""
        self._hand_over(None)

    def _read(self) -> None:
        try:
            for entry in _lines(self._reader, self._limits.body):
                self._hand_over(entry)
        finally:
            self.end()

    def _hand_over(self, entry: tuple[bytes, bool] | None) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._arrive, entry, context=self._context)

    def _arrive(self, entry: tuple[bytes, bool] | None) -> None:
        if entry is None:
            self._ended = True
            self._wake()
        elif not self._ended and (message := self._accept(*entry)):
            self._messages.put_nowait(message)

    def _accept(self, line: bytes, whole: bool) -> types.JSONRPCMessage | None:
        if not whole:
            self._refuse(line, protocol_error(problem_of(self._limits.too_large())).error)
            return None
        try:
            # Nearly all are requests, and the union would build each kind that might fit.
            message = request_in(line) or types.jsonrpc_message_adapter.validate_json(line, by_name=False)
        except ValidationError as error:
            cause = error.errors(include_input=False)[0]
            if cause["type"] == "json_invalid":
                self._refuse(line, types.ErrorData(code=types.PARSE_ERROR, message=cause["msg"]))
            else:
                self._refuse(line, types.ErrorData(code=types.INVALID_REQUEST, message="Invalid request"))
            return None
        if isinstance(message, types.JSONRPCRequest):
            self._unanswered.add(message.id)
            return None if self._take(message) else message
        if isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
            cancelled = str((message.params or {}).get("requestId"))
            self._unanswered = {id for id in self._unanswered if str(id) != cancelled}
            self._cancellation.set()
            self._cancellation.clear()
        elif not isinstance(message, types.JSONRPCNotification):
            self._asked -= {message.id}
        return message

    def _refuse(self, line: bytes, error: types.ErrorData) -> None:
        """With the request's id where it can be found, since the client would wait for ever without it."""
        found = _OUTER_ID.search(line[:_EDGE] + b"{" + line[-_EDGE:])
        self._write(
            types.JSONRPCError(jsonrpc="2.0", id=found and from_json(found[1] or found[2]), error=error)
        )

    def _write(self, message: types.JSONRPCMessage) -> None:
        self._write_line(message.__pydantic_serializer__.to_json(message, by_alias=True, exclude_unset=True))

    def _write_line(self, text: bytes) -> None:
        with suppress(BrokenPipeError):  # The client has gone, and the input will end too.
            self._writer.write(text + b"\n")
            self._writer.flush()


def _lines(reader: BinaryIO, limit: int) -> Iterator[tuple[bytes, bool]]:
    """Each line that is not blank, and whether it is whole. Of a longer one, only both ends are kept."""
    while line := reader.readline(limit + 1):
        if len(line) <= limit or line.endswith(b"\n"):
            if not line.isspace():
                yield line.removeprefix(b"\xef\xbb\xbf"), True
            continue
        head, tail = line[:_EDGE], line[-_EDGE:]
        while not tail.endswith(b"\n") and (more := reader.readline(2**20)):
            tail = (tail + more)[-_EDGE:]
        yield head + tail, False
