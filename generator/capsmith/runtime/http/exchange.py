"""One request and its response, in ASGI's terms."""

import re
from collections.abc import Awaitable, Callable, MutableMapping, Sequence
from time import perf_counter
from typing import Any, TypeAlias

from pydantic_core import to_json

from capsmith.runtime.executor import new_request_id
from capsmith.runtime.problems import MEDIA_TYPE, InProgress, IssuerUnavailable, Overloaded

Message: TypeAlias = MutableMapping[str, Any]
Receive: TypeAlias = Callable[[], Awaitable[Message]]
Send: TypeAlias = Callable[[Message], Awaitable[None]]
Headers: TypeAlias = Sequence[tuple[bytes, bytes]]

JSON = ((b"content-type", b"application/json"),)
RETRY_SOON = (b"retry-after", b"1")
_PROBLEM = MEDIA_TYPE.encode()
_REQUEST_ID = re.compile(rb"[\w.:=-]{1,128}")


class Exchange:
    __slots__ = (
        "added",
        "arrived",
        "challenge",
        "error_format",
        "headers",
        "on_end",
        "receive",
        "request_id",
        "scope",
        "send",
        "started",
        "tenant",
    )

    def __init__(self, scope: Message, receive: Receive, send: Send) -> None:
        self.scope = scope
        self.receive = receive
        self.send = send
        self.started = False
        # A service with an identity provider sets these two.
        self.tenant: str | None = None
        self.challenge: Callable[[Exchange, dict[str, Any]], str | None] | None = None
        self.arrived = perf_counter()
        self.error_format: Callable[[dict[str, Any]], tuple[bytes, bytes]] | None = None
        self.on_end: list[Callable[[], None]] = []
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

    @property
    def address(self) -> str:
        client = self.scope.get("client")
        return str(client[0]) if client else ""

    async def until_gone(self) -> None:
        """Discards what is left of the body."""
        while (await self.receive())["type"] != "http.disconnect":
            pass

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
        if problem["code"] in (Overloaded.code, IssuerUnavailable.code, InProgress.code):
            headers = [*headers, RETRY_SOON]
        if challenge := self.challenge and self.challenge(self, problem):
            headers = [*(dict(headers) | {b"www-authenticate": challenge.encode()}).items()]
        if problem["status"] == 304:
            return await self.respond(304, headers)
        media_type, body = _PROBLEM, to_json(problem)
        if self.error_format:
            headers = [*headers, (b"vary", b"accept")]
            # The generated clients ask for the problem document, which says more.
            if _PROBLEM not in self.headers.get(b"accept", b"").lower():
                media_type, body = self.error_format(problem)
        await self.respond(problem["status"], [(b"content-type", media_type), *headers], body)

    async def forward(self, message: Message) -> None:
        """A `send` for another ASGI app that answers this request."""
        if message["type"] == "http.response.start":
            await self.start(message["status"], message.get("headers", ()))
        else:
            await self.send(message)


def encoded_headers(headers: dict[str, str]) -> list[tuple[bytes, bytes]]:
    return [(name.encode(), value.encode()) for name, value in headers.items()]
