"""Files through the HTTP library, a piece at a time."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

import httpx2

from .content import IN_MEMORY, Content, OnDisk, Spool, pieces, reader
from .errors import TransportError
from .requests import Request
from .responses import from_problem
from .wire import Wire

_DOWNLOAD = "capsmith.download"


class _Upload(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """Each reading starts afresh, so a retry or a redirect can send it again."""

    def __init__(self, content: OnDisk) -> None:
        self._content = content

    def __iter__(self) -> Iterator[bytes]:
        return pieces(self._content)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for piece in self:
            yield piece


def with_body(
    http: httpx2.Client | httpx2.AsyncClient, method: str, url: str, request: Request, **options: Any
) -> httpx2.Request:
    content = request.content
    if content is None or isinstance(content, bytes):
        files = [(key, (name, reader(data), kind)) for key, (name, data, kind) in request.parts]
        return http.build_request(method, url, content=content, files=files or None, **options)
    upload = _Upload(content)
    options["headers"] |= {"content-length": str(len(content))}
    built = http.build_request(method, url, content=upload, **options)
    built.stream = upload  # The library's own wrapper would serve a blocking client alone.
    return built


def blame_size(package: str, wire: Wire, request: httpx2.Request, failure: TransportError) -> None:
    """A server hangs up on a body far past its limit, and its 413 is lost with the connection."""
    size = int(request.headers.get("content-length", 0))
    if not isinstance(failure.__cause__, httpx2.ReadError | httpx2.WriteError):
        return
    if wire.max_body and size > wire.max_body:
        detail = f"The request is larger than {wire.max_body:,} bytes."
        raise from_problem(package, {"code": "too_large", "status": 413, "detail": detail}, {}) from failure
    if not wire.max_body and size > IN_MEMORY:
        raise TransportError(f"{failure}. The request's {size:,} bytes may be too many for it") from failure


async def download(response: httpx2.Response, chunks: AsyncIterator[bytes]) -> None:
    spool = Spool()
    async for chunk in chunks:
        spool.write(chunk)
    response.extensions[_DOWNLOAD] = spool.content()


def take_content(response: httpx2.Response) -> Content:
    """A response is part of a cycle, which would keep a download on disk until the next collection."""
    found: Content | None = response.extensions.pop(_DOWNLOAD, None)
    return response.content if found is None else found
