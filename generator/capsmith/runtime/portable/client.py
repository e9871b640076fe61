"""What the generated clients extend."""

import copy
import enum
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine, Generator, Iterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib import import_module
from typing import Any, ClassVar, Final, Generic, Self, TypeVar, cast

import httpx2
from pydantic_core import ValidationError

from .blocking import finish
from .content import Content
from .deprecation import warn_if_announced, warn_if_declared
from .operation import Operation
from .proxies import http_client
from .responses import read_headers, read_output, read_text_or_file, unexpected
from .transfers import take_content
from .transport import (
    DEFAULT_RETRIES,
    DEFAULT_TIMEOUT,
    Api,
    AsyncConnection,
    BlockingConnection,
    Token,
    Transport,
    check_token,
)
from .types import File
from .validation import CLIENT_RULES, field_errors, invalid, sendable

_T = TypeVar("_T")


class Absent(enum.Enum):
    """The default of an argument that is not sent unless it is given. None is sent as null."""

    ABSENT = enum.auto()

    def __repr__(self) -> str:
        return "ABSENT"


ABSENT: Final = Absent.ABSENT


@dataclass
class Page(Generic[_T]):
    """One page. Iterating goes on through the following pages, to the last item."""

    items: list[_T]
    next_cursor: str | None
    _fetch: Callable[[str], "Page[_T]"] = field(repr=False, compare=False)

    def __iter__(self) -> Iterator[_T]:
        page = self
        yield from page.items
        while page.next_cursor:
            page = page._fetch(page.next_cursor)
            yield from page.items


@dataclass
class AsyncPage(Generic[_T]):
    """One page. `async for` goes on through the following pages, to the last item."""

    items: list[_T]
    next_cursor: str | None
    _fetch: Callable[[str], "PendingPage[_T]"] = field(repr=False, compare=False)

    async def __aiter__(self) -> AsyncIterator[_T]:
        page = self
        while True:
            for item in page.items:
                yield item
            if not page.next_cursor:
                return
            page = await page._fetch(page.next_cursor)


class PendingPage(Coroutine[Any, Any, AsyncPage[_T]]):
    """Await it for one page, or use `async for` to go through every item."""

    def __init__(self, fetching: Coroutine[Any, Any, AsyncPage[_T]]) -> None:
        self._fetching = fetching

    async def __aiter__(self) -> AsyncIterator[_T]:
        async for item in await self:
            yield item

    def __await__(self) -> Generator[Any, None, AsyncPage[_T]]:
        return self._fetching.__await__()

    # These make it a coroutine, which `asyncio.create_task` insists on.
    def send(self, value: Any) -> Any:
        return self._fetching.send(value)

    def throw(self, *error: Any) -> Any:
        return self._fetching.throw(*error)

    def close(self) -> None:
        self._fetching.close()


def _document(operation: Operation, arguments: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in arguments.items() if value is not ABSENT}
    try:
        request = operation.input_shape.read(given, [sendable], by_name=True)
    except ValidationError as error:
        raise invalid(error, operation.input_shape) from None
    return operation.document(request)


async def _exchange(transport: Transport, operation: Operation, arguments: dict[str, Any]) -> httpx2.Response:
    warn_if_declared(operation)
    response = await transport.exchange(operation, _document(operation, arguments))
    warn_if_announced(operation, response.headers)
    return response


def _turned(arguments: dict[str, Any], cursor: str) -> dict[str, Any]:
    if cursor == arguments["cursor"]:
        raise unexpected(200, {}, b"", "The server gave the same cursor again, so its pages would never end.")
    return arguments | {"cursor": cursor}


def _read(operation: Operation, response: httpx2.Response, content: Content) -> Any:
    if (raw := read_text_or_file(operation, response)) is not None:
        body = raw if isinstance(raw, str) else File(**raw)
        if operation.output_key is None:
            return body
        headers = read_headers(operation.output_headers, response.headers)
        return operation.output.model_construct(**headers, **{operation.output_key: body})
    try:
        output = read_output(operation, response.headers, content)
        return operation.output_shape.read(output, CLIENT_RULES, json=isinstance(output, bytes))
    except ValueError as error:
        cause = str(error)
        if isinstance(error, ValidationError):
            cause = "; ".join(
                f"{found['field'] or 'body'}: {found['message']}"
                for found in field_errors(error, operation.output_shape)
            )
        reason = f"The answer to {operation.name} is not what the spec declares: {cause}"
        raise unexpected(response.status_code, response.headers, content, reason) from None


async def _call(transport: Transport, operation: Operation, arguments: dict[str, Any]) -> Any:
    response = await _exchange(transport, operation, arguments)
    return None if operation.answer == "none" else _read(operation, response, take_content(response))


async def _stream(
    transport: Transport, operation: Operation, arguments: dict[str, Any]
) -> AsyncGenerator[Any]:
    response = await _exchange(transport, operation, arguments)
    async with aclosing(transport.items(operation, response)) as items:
        async for item in items:
            yield _read(operation, response, item)


class Group:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    # The result's type is that of the generated method which returns it.
    def _call(self, operation: Operation, /, **arguments: Any) -> _T:  # type: ignore[type-var]
        result: _T = finish(_call(self._transport, operation, arguments))
        return result

    def _page(self, operation: Operation, /, **arguments: Any) -> Page[Any]:
        page: Any = self._call(operation, **arguments)
        return Page(page.items, page.next_cursor, lambda at: self._page(operation, **_turned(arguments, at)))

    def _stream(self, operation: Operation, /, **arguments: Any) -> Generator[Any, None, None]:
        items = _stream(self._transport, operation, arguments)
        try:
            while True:
                yield finish(items.asend(None))
        except StopAsyncIteration:
            return
        finally:
            finish(items.aclose())


class AsyncGroup:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def _call(self, operation: Operation, /, **arguments: Any) -> _T:
        result: _T = await _call(self._transport, operation, arguments)
        return result

    def _page(self, operation: Operation, /, **arguments: Any) -> PendingPage[Any]:
        async def fetch() -> AsyncPage[Any]:
            page = await _call(self._transport, operation, arguments)
            return AsyncPage(
                page.items, page.next_cursor, lambda at: self._page(operation, **_turned(arguments, at))
            )

        return PendingPage(fetch())

    def _stream(self, operation: Operation, /, **arguments: Any) -> AsyncGenerator[Any, None]:
        return _stream(self._transport, operation, arguments)


class Lazy(Generic[_T]):
    """A group as an attribute. Its class, `module.Class` in the package `client`, loads on first use."""

    def __init__(self, location: str) -> None:
        self._module, self._class = location.split(".")

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, parent: Any, owner: type) -> _T:
        if parent is None:  # Read from the class, as `help` and mocks do.
            return cast(_T, self)
        transport = parent._transport
        module = import_module(f"{transport.api.package}.client.{self._module}")
        group: _T = getattr(module, self._class)(transport)
        vars(parent)[self._name] = group
        return group


def _no_cookies() -> CookieJar:
    """A cookie that one token earned would go out with the next token's calls too."""
    return CookieJar(DefaultCookiePolicy(allowed_domains=[]))


_Http = TypeVar("_Http", httpx2.Client, httpx2.AsyncClient)


class _Client(Generic[_Http]):
    _api: ClassVar[Api]
    _http_class: type[_Http]

    def __init__(
        self,
        url: str | None = None,
        *,
        token: Token | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
        headers: Mapping[str, str] | None = None,
        http: _Http | None = None,
    ) -> None:
        """Make a client. It connects on the first call.

        Args:
            url: Where the server is; by default, the spec's `service.url`.
            token: Sent by the spec's `auth` scheme; `user:password` under `basic`. It may also be a
                function, which is asked before each call, or `ClientCredentials`.
            timeout: Seconds to wait for the connection, and for each read or write.
            retries: How often a failed `read` is tried again, or a call that a busy server did not run.
            headers: Sent with every request.
            http: Your own HTTP client, for proxies or certificates. You close it.
        """
        url = self._api.url if url is None else url
        if url is None:
            raise ValueError("give the server's URL: the spec has no service.url")
        check_token(token)
        self._owns_http = http is None
        self._http: _Http = http or http_client(self._http_class, url, cookies=_no_cookies())
        connection = (
            BlockingConnection(self._http)
            if isinstance(self._http, httpx2.Client)
            else AsyncConnection(self._http)
        )
        self._transport = Transport(self._api, connection, url, token, timeout, retries, headers or {})

    def with_options(
        self,
        *,
        token: Token | Absent | None = ABSENT,
        timeout: float | Absent | None = ABSENT,
        retries: int | Absent = ABSENT,
        headers: Mapping[str, str] | Absent = ABSENT,
    ) -> Self:
        """A client with other settings that shares this one's connections."""
        check_token(token)
        options: dict[str, Any] = {"token": token, "timeout": timeout, "retries": retries, "headers": headers}
        changes = {name: value for name, value in options.items() if value is not ABSENT}
        other = copy.copy(self)
        vars(other).clear()  # Forgets the groups, which hold the old transport.
        other._http, other._owns_http, other._transport = (
            self._http,
            False,
            replace(self._transport, **changes),
        )
        return other


class BaseClient(_Client[httpx2.Client]):
    _http_class = httpx2.Client

    def close(self) -> None:
        if self._owns_http:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class BaseAsyncClient(_Client[httpx2.AsyncClient]):
    _http_class = httpx2.AsyncClient

    async def aclose(self) -> None:
        if self._owns_http:
            await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
