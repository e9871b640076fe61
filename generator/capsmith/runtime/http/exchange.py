"""One request and its response, in ASGI's terms."""

import re
from collections.abc import Awaitable, Callable, MutableMapping, Sequence
from typing import Any, TypeAlias

from pydantic_core import to_json

from capsmith.runtime.executor import new_request_id
from capsmith.runtime.problems import MEDIA_TYPE

Message: TypeAlias = MutableMapping[str, Any]
Receive: TypeAlias = Callable[[], Awaitable[Message]]
Send: TypeAlias = Callable[[Message], Awaitable[None]]
Headers: TypeAlias = Sequence[tuple[bytes, bytes]]

JSON = ((b"content-type", b"application/json"),)
_PROBLEM = (b"content-type", MEDIA_TYPE.encode())
_REQUEST_ID = re.compile(rb"[\w.:=-]{1,128}")


class Abandoned(Exception):
    """The connection closed before the request was whole."""


class Exchange:
    __slots__ = ("added", "headers", "receive", "request_id", "scope", "send", "started")

    def __init__(self, scope: Message, receive: Receive, send: Send) -> None:
        self.scope = scope
        self.receive = receive
        self.send = send
        self.started = False
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        if len(self.headers) < len(scope["headers"]):
            repeated: dict[bytes, list[bytes]] = {}
            for name, value in scope["headers"]:
                repeated.setdefault(name, []).append(value)
            self.headers = {name: b",".join(values) for name, values in repeated.items()}
        given = self.headers.get(b"x-request-id")
        self.request_id = given.decode() if given and _REQUEST_ID.fullmatch(given) else new_request_id()
        self.added = [(b"x-request-id", self.request_id.encode())]  # To whichever response goes out.

    def header(self, name: str) -> str | None:
        value = self.headers.get(name.encode())
        return None if value is None else value.decode("latin-1")

    async def body(self, limit: int) -> bytes | None:
        """The whole body, or None as soon as it is known to be over the limit."""
        length = self.headers.get(b"content-length", b"")
        if length.isdigit() and int(length) > limit:
            # A client reads the refusal only once it has sent all, so a moderate excess is let drain.
            self.added += [(b"connection", b"close")] * (int(length) > 10 * limit)
            return None
        # Over HTTP/1, only these two headers announce a body.
        if not length and b"transfer-encoding" not in self.headers and self.scope["http_version"] < "2":
            return b""
        chunks, size = [], 0
        while (message := await self.receive())["type"] == "http.request":
            chunks.append(message.get("body", b""))
            size += len(chunks[-1])
            if size > limit:
                self.added.append((b"connection", b"close"))
                return None
            if not message.get("more_body"):
                return b"".join(chunks)
        raise Abandoned

    def start(self, status: int, headers: Headers) -> Awaitable[None]:
        self.started = True
        return self.send(
            {"type": "http.response.start", "status": status, "headers": [*headers, *self.added]}
        )

    def write(self, body: bytes, *, more: bool = False) -> Awaitable[None]:
        return self.send({"type": "http.response.body", "body": body, "more_body": more})

    async def respond(self, status: int, headers: Headers = (), body: bytes = b"") -> None:
        if status not in (204, 304):
            self.added.append((b"content-length", b"%d" % len(body)))
        await self.start(status, headers)
        await self.write(body)

    async def refuse(self, problem: dict[str, Any], headers: Headers = ()) -> None:
        await self.respond(problem["status"], [_PROBLEM, *headers], to_json(problem))

    async def forward(self, message: Message) -> None:
        """A `send` for another ASGI app that answers this request."""
        if message["type"] == "http.response.start":
            await self.start(message["status"], message.get("headers", ()))
        else:
            await self.send(message)
