"""Files through the HTTP library, a piece at a time."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

import httpx2

from .content import Content, OnDisk, Spool, pieces, reader
from .requests import Request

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


async def download(response: httpx2.Response, chunks: AsyncIterator[bytes]) -> None:
    spool = Spool()
    async for chunk in chunks:
        spool.write(chunk)
    response.extensions[_DOWNLOAD] = spool.content()


def take_content(response: httpx2.Response) -> Content:
    """A response is part of a cycle, which would keep a download on disk until the next collection."""
    found: Content | None = response.extensions.pop(_DOWNLOAD, None)
    return response.content if found is None else found
