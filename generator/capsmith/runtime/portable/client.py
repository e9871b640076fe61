"""What the generated clients extend."""

import copy
import enum
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Coroutine,
    Generator,
    Iterator,
    Mapping,
)
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib import import_module
from typing import Any, ClassVar, Final, Generic, Self, TypeVar, cast

import httpx2
from pydantic_core import ValidationError, from_json

from .blocking import finish
from .content import Content
from .deprecation import warn_if_announced, warn_if_declared
from .operation import Operation
from .paged import AsyncPaged, Paged
from .paging import Turn, first_turn
from .proxies import http_client
from .responses import misfit, read_headers, read_output, read_text_or_file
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
_Output = TypeVar("_Output")
_Page = TypeVar("_Page", bound=AsyncIterable[Any])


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
    _fetch: Callable[[str], Awaitable["AsyncPage[_T]"]] = field(repr=False, compare=False)

    async def __aiter__(self) -> AsyncIterator[_T]:
        page = self
        while True:
            for item in page.items:
                yield item
            if not page.next_cursor:
                return
            page = await page._fetch(page.next_cursor)


class _Pending(Coroutine[Any, Any, _Page], Generic[_T, _Page]):
    """Await it for one page, or use `async for` to go through every item."""

    def __init__(self, fetching: Coroutine[Any, Any, _Page]) -> None:
        self._fetching = fetching

    async def __aiter__(self) -> AsyncIterator[_T]:
        async for item in await self:
            yield item

    def __await__(self) -> Generator[Any, None, _Page]:
        return self._fetching.__await__()

    # These make it a coroutine, which `asyncio.create_task` insists on.
    def send(self, value: Any) -> Any:
        return self._fetching.send(value)

    def throw(self, *error: Any) -> Any:
        return self._fetching.throw(*error)

    def close(self) -> None:
        self._fetching.close()


class PendingPage(_Pending[_T, AsyncPage[_T]]):
    """Of a `page<T>`."""


class PendingPaged(_Pending[_T, AsyncPaged[_T, _Output]]):
    """Of an output with `paging`."""


def _document(operation: Operation, arguments: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in arguments.items() if value is not ABSENT}
    try:
        request = operation.input_shape.read(given, [sendable], by_name=True)
    except ValidationError as error:
        raise invalid(error, operation.input_shape) from None
    return operation.document(request)


async def _exchange(transport: Transport, operation: Operation, document: Any) -> httpx2.Response:
    warn_if_declared(operation)
    response = await transport.exchange(operation, document)
    warn_if_announced(operation, response.headers)
    return response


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
        raise misfit(response, content, reason) from None


async def _call(
    transport: Transport, operation: Operation, key: str | None, arguments: dict[str, Any]
) -> Any:
    if key is not None:
        transport = transport.with_key(key)
    response = await _exchange(transport, operation, _document(operation, arguments))
    return None if operation.answer == "none" else _read(operation, response, take_content(response))


async def _page(transport: Transport, operation: Operation, turn: Turn, fetch: Callable[[Turn], Any]) -> Any:
    response = await _exchange(replace(transport, page_url=turn.url), operation, turn.input)
    output = _read(operation, response, response.content)
    blocking = isinstance(transport.connection, BlockingConnection)
    if operation.paging is None:
        own = Page if blocking else AsyncPage
        return own(output.items, output.next_cursor, lambda cursor: fetch(turn.to("cursor", cursor)))

    def read_json() -> Any:
        if read_text_or_file(operation, response) is not None:
            return response.content  # Which holds no items.
        document = read_output(operation, response.headers, response.content)
        return from_json(document) if isinstance(document, bytes) else document

    return (Paged if blocking else AsyncPaged)(turn, output, read_json, fetch)


async def _stream(
    transport: Transport, operation: Operation, arguments: dict[str, Any]
) -> AsyncGenerator[Any]:
    response = await _exchange(transport, operation, _document(operation, arguments))
    async with aclosing(transport.items(operation, response)) as items:
        async for item in items:
            yield _read(operation, response, item)


class Group:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    # The result's type is that of the generated method which returns it.
    def _call(self, operation: Operation, key: str | None = None, /, **arguments: Any) -> _T:  # type: ignore[type-var]
        result: _T = finish(_call(self._transport, operation, key, arguments))
        return result

    def _page(self, operation: Operation, /, **arguments: Any) -> _T:  # type: ignore[type-var]
        def fetch(turn: Turn) -> _T:
            page: _T = finish(_page(self._transport, operation, turn, fetch))
            return page

        return fetch(first_turn(operation, _document(operation, arguments)))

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

    async def _call(self, operation: Operation, key: str | None = None, /, **arguments: Any) -> _T:
        result: _T = await _call(self._transport, operation, key, arguments)
        return result

    def _page(self, operation: Operation, /, **arguments: Any) -> _T:  # type: ignore[type-var]
        async def fetch(turn: Turn | None = None) -> Any:
            return await _page(
                self._transport,
                operation,
                turn or first_turn(operation, _document(operation, arguments)),
                fetch,
            )

        return cast(_T, (PendingPaged if operation.paging else PendingPage)(fetch()))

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
        credentials: Mapping[str, str] | None = None,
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
            credentials: The secrets that the spec's `service.credentials` names.
            timeout: Seconds to wait for the connection, and for each read or write.
            retries: How often a failed `read` or idempotent write is tried again, or a call that a busy
                server did not run.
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
        self._transport = Transport(
            self._api, connection, url, token, timeout, retries, headers or {}, credentials=credentials or {}
        )

    def with_options(
        self,
        *,
        token: Token | Absent | None = ABSENT,
        credentials: Mapping[str, str] | Absent = ABSENT,
        timeout: float | Absent | None = ABSENT,
        retries: int | Absent = ABSENT,
        headers: Mapping[str, str] | Absent = ABSENT,
    ) -> Self:
        """A client with other settings that shares this one's connections."""
        check_token(token)
        options: dict[str, Any] = {
            "token": token,
            "credentials": credentials,
            "timeout": timeout,
            "retries": retries,
            "headers": headers,
        }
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
