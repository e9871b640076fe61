"""Sending requests: tokens, timeouts, retries and redirects.

The logic is written once, as coroutines. The blocking connection never suspends them, so `finish`
runs them without an event loop.
"""

import inspect
import random
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias
from urllib.parse import urlsplit

import httpx2

from .credentials import (
    TOKEN,
    Carrier,
    check_credentials,
    choose,
    hide_in_logs,
    hide_secrets,
    spelled,
    with_query_key,
)
from .errors import ApiError, TimedOut, TransportError, Unreachable
from .idempotency import HEADER, IN_PROGRESS, new_key, quoted, read_key
from .oauth import RenewingToken
from .operation import Operation
from .paging import next_url
from .requests import build_request
from .responses import WITHOUT_SECRETS, from_problem, read_error, read_items
from .text import header_text
from .tracing import trace_headers
from .transfers import blame_size, download, with_body


class _Default(float):
    """Tells a timeout that nobody set from the same number, set."""


DEFAULT_TIMEOUT: float = _Default(30)
DEFAULT_RETRIES = 2
FIRST_BACK_OFF = 0.25
# A longer Retry-After is not slept through: the error is raised, with `retry_after` set.
LONGEST_WAIT = 60.0
MAX_REDIRECTS = 5
RETRIED_STATUSES = frozenset({408, 429, 502, 503, 504})
# The code of a call that the server dropped before it ran. No spec can declare it, so no handler sends it.
OVERLOADED = "server.overloaded"
# A call that used up its `timeout` would most likely do so again.
DEADLINE_EXCEEDED = "server.deadline_exceeded"

Token: TypeAlias = str | Callable[[], str | Awaitable[str | None] | None] | RenewingToken


def check_token(token: object) -> None:
    """An empty one is most likely a variable that a failed command left empty, so it never counts as none."""
    if isinstance(token, str) and not token.strip():
        raise ValueError("the token is empty: pass None to call without one")


class Api(NamedTuple):
    """What a client knows of its service."""

    package: str
    url: str | None = None
    auth: Literal["bearer", "basic", "header"] = "bearer"
    auth_header: str = "authorization"
    credentials: Mapping[str, Carrier] = {}  # The named ones, and the token if it goes in the query.

    def credential(self, token: str) -> str:
        """The value of `auth_header`."""
        return spelled(TOKEN, self.auth, token)


class BlockingConnection:
    def __init__(self, http: httpx2.Client) -> None:
        self.http = http

    async def send(self, request: httpx2.Request, auth: Any) -> httpx2.Response:
        return self.http.send(request, auth=auth, stream=True, follow_redirects=False)

    async def read(self, response: httpx2.Response) -> bytes:
        return response.read()

    async def chunks(self, response: httpx2.Response) -> AsyncIterator[bytes]:
        for chunk in response.iter_bytes():
            yield chunk

    async def release(self, response: httpx2.Response) -> None:
        response.close()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def close(self) -> None:
        self.http.close()


class AsyncConnection:
    def __init__(self, http: httpx2.AsyncClient) -> None:
        self.http = http

    async def send(self, request: httpx2.Request, auth: Any) -> httpx2.Response:
        return await self.http.send(request, auth=auth, stream=True, follow_redirects=False)

    async def read(self, response: httpx2.Response) -> bytes:
        return await response.aread()

    def chunks(self, response: httpx2.Response) -> AsyncIterator[bytes]:
        return response.aiter_bytes()

    async def release(self, response: httpx2.Response) -> None:
        await response.aclose()

    async def sleep(self, seconds: float) -> None:
        import anyio

        await anyio.sleep(seconds)

    async def close(self) -> None:
        await self.http.aclose()


@dataclass(frozen=True)
class Transport:
    api: Api
    connection: BlockingConnection | AsyncConnection
    url: str
    token: Token | None = field(default=None, repr=False)
    timeout: float | None = DEFAULT_TIMEOUT
    retries: int = DEFAULT_RETRIES
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)
    page_url: str | None = field(default=None, repr=False)  # In place of the path and the query.
    idempotency_key: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_credentials(self.api.credentials, self.credentials)
        if not self.url.strip():
            raise ValueError("the server's URL is empty")
        # The URL is not quoted, since it may hold a password.
        parts = urlsplit(self.url)
        if not self.url.lower().startswith(("http://", "https://")) or not parts.hostname or parts.port == 0:
            raise ValueError("the server's URL must be http:// or https:// and a host")
        if "@" in parts.netloc:
            raise ValueError("the server's URL cannot hold a user or a password: pass them as the token")
        if "?" in self.url or "#" in self.url:
            raise ValueError("the server's URL cannot hold a query or a fragment")

    async def exchange(self, operation: Operation, document: dict[str, Any]) -> httpx2.Response:
        """Return a successful response, read to its end unless it is a stream, or raise."""
        if operation.idempotent and self.idempotency_key is None:
            return await self.with_key(None).exchange(operation, document)
        if not (self.token is None or isinstance(self.token, str)):
            return await self._exchange_with(self.token, operation, document)
        request = self.request(operation, document)
        repeatable = operation.effect == "read" or operation.idempotent
        attempt, patience = 0, LONGEST_WAIT if self.retries else 0
        while True:
            wait = FIRST_BACK_OFF * 2**attempt * random.uniform(0.75, 1.25)
            try:
                response = await self._send(operation, request)
            except TransportError as failure:
                if operation.idempotent:
                    failure.idempotency_key = (
                        request.headers[HEADER] if operation.key_input else self.idempotency_key
                    )
                blame_size(self.api.package, operation, request, failure)
                if attempt >= self.retries or not repeatable:
                    raise
            else:
                if response.is_success or response.status_code == operation.status:
                    response.extensions[WITHOUT_SECRETS] = self._without_secrets
                    return response
                if response.status_code == 304 and operation.not_modified:
                    problem = {"code": operation.not_modified, "status": 304}
                    raise from_problem(self.api.package, problem, response.headers)
                error = self._error(response)
                error.retry_after = _retry_after(response.headers.get("retry-after", ""))
                wait = max(wait, error.retry_after or 0)
                if operation.idempotent and error.code == IN_PROGRESS and wait <= patience:
                    # Nothing has failed, so waiting for the first call's answer uses up no retry.
                    patience -= wait
                    await self.connection.sleep(wait)
                    continue
                passing = error.status in RETRIED_STATUSES and error.code != DEADLINE_EXCEEDED
                may_pass = error.code == OVERLOADED or (repeatable and passing)
                if attempt >= self.retries or not may_pass or wait > LONGEST_WAIT:
                    raise error
            await self.connection.sleep(min(wait, LONGEST_WAIT))
            attempt += 1

    def with_key(self, key: str | None) -> "Transport":
        """For one idempotent call. Without a key, it takes the one among `headers`, or else a new one."""
        if key is None:
            given = (value for name, value in self.headers.items() if name.lower() == HEADER.lower())
            key = next(given, new_key())
        return replace(self, idempotency_key=read_key(quoted(key)))

    async def _exchange_with(
        self, source: Callable[[], Any] | RenewingToken, operation: Operation, document: dict[str, Any]
    ) -> httpx2.Response:
        if not isinstance(source, RenewingToken):
            return await replace(self, token=await self._token_from(source)).exchange(operation, document)
        token = await source.get(self)
        try:
            return await replace(self, token=token).exchange(operation, document)
        except Exception as error:  # Its class is the generated package's.
            if getattr(error, "status", None) != 401:
                raise
        source.discard(token)
        return await replace(self, token=await source.get(self)).exchange(operation, document)

    async def _token_from(self, function: Callable[[], Any]) -> str | None:
        token = function()
        if inspect.isawaitable(token) and isinstance(self.connection, AsyncConnection):
            token = await token
        if not (token is None or isinstance(token, str)):
            raise TypeError(
                f"the token function must return text or None, not {type(token).__name__}; "
                "only AsyncClient takes an async one"
            )
        check_token(token)
        return token

    async def items(self, operation: Operation, response: httpx2.Response) -> AsyncGenerator[bytes]:
        """The JSON of each item of a stream. Closing this closes the connection."""
        # A stream may rightly be quiet for long; the timeout has done its work once the headers are here.
        response.request.extensions["timeout"]["read"] = None
        chunks = self.connection.chunks(response)
        items: Any = read_items(self.api.package, operation, response, chunks)
        try:
            with self._typed_failures():
                async with aclosing(items):
                    async for item in items:
                        yield item
        finally:
            await self.connection.release(response)

    @property
    def secrets(self) -> Mapping[str, str]:
        return (
            {**self.credentials, TOKEN: self.token}
            if isinstance(self.token, str) and self.token
            else self.credentials
        )

    def _without_secrets(self, content: bytes) -> bytes:
        return hide_secrets(content, self.api.credentials, self.secrets)

    def _error(self, response: httpx2.Response) -> ApiError:
        hidden = self._without_secrets
        headers = httpx2.Headers([(name, hidden(value)) for name, value in response.headers.raw])
        return read_error(self.api.package, response.status_code, headers, hidden(response.content))

    def request(self, operation: Operation, document: dict[str, Any]) -> httpx2.Request:
        request = build_request(operation, document)
        request.target = self.url.rstrip("/") + request.target
        if self.page_url:
            request.target = next_url(request.target, self.page_url)
        headers = trace_headers()
        headers |= {name.lower(): header_text(name, value) for name, value in self.headers.items()}
        if key := self.idempotency_key:
            # A header that the spec declares may have a format, which quotes would break.
            headers[HEADER.lower()] = key if operation.key_input else quoted(key)
        headers |= request.headers
        secrets = self.secrets
        for name in choose(operation.security, secrets):
            scheme, key = self.api.credentials.get(name, (self.api.auth, self.api.auth_header))
            if scheme == "query":
                hide_in_logs(key)
                request.target = with_query_key(request.target, key, spelled(name, scheme, secrets[name]))
            elif key.lower() not in request.headers:
                headers[key.lower()] = spelled(name, scheme, secrets[name])
        with self._typed_failures():
            return with_body(
                self.connection.http,
                operation.method,
                request.target,
                request,
                headers=headers,
                timeout=self.timeout + (operation.timeout or 0)
                if isinstance(self.timeout, _Default)
                else self.timeout,
            )

    async def _send(self, operation: Operation, request: httpx2.Request) -> httpx2.Response:
        auth: Any = httpx2.USE_CLIENT_DEFAULT
        with self._typed_failures():
            for _ in range(MAX_REDIRECTS + 1):
                response = await self.connection.send(request, auth)
                if operation.streams and response.is_success:
                    break
                try:
                    if operation.answer == "file" and response.is_success:
                        await download(response, self.connection.chunks(response))
                    else:
                        await self.connection.read(response)
                except BaseException:
                    await self.connection.release(response)
                    raise
                following = _redirected(request, response)
                if following is None or response.status_code == operation.status:
                    break
                if not _same_origin(request.url, following.url):
                    # Any header may be a credential, so none goes to another origin.
                    following, auth = (
                        httpx2.Request("GET", following.url, extensions=request.extensions),
                        None,
                    )
                request = following
        return response

    @contextmanager
    def _typed_failures(self) -> Iterator[None]:
        try:
            yield
        except httpx2.InvalidURL as error:
            raise Unreachable(f"The URL cannot be used: {error}") from None
        except httpx2.RequestError as error:
            server = httpx2.URL(self.url).netloc.decode()
            if isinstance(error, httpx2.TimeoutException):
                waited = error.request.extensions.get("timeout", {}).get("connect", self.timeout)
                raise TimedOut(f"{server} did not answer within {waited} seconds") from error
            if isinstance(error, httpx2.ConnectError):
                raise Unreachable(f"Cannot connect to {server}: {error}") from error
            raise TransportError(
                f"The connection to {server} broke: {str(error) or type(error).__name__}"
            ) from error


def _redirected(request: httpx2.Request, response: httpx2.Response) -> httpx2.Request | None:
    following = response.next_request
    if following is None or following.url.scheme not in ("http", "https"):
        return None
    # Only 307 and 308 promise that a write has not happened.
    if request.method not in ("GET", "HEAD") and response.status_code not in (307, 308):
        return None
    return following if request.method == "GET" or _same_origin(request.url, following.url) else None


def _same_origin(one: httpx2.URL, other: httpx2.URL) -> bool:
    return (one.scheme, one.host, one.port) == (other.scheme, other.host, other.port)


def _retry_after(text: str) -> float | None:
    from email.utils import parsedate_to_datetime

    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return float(text)
    try:
        return max(0, parsedate_to_datetime(text).timestamp() - time.time())
    except ValueError:
        return None
