"""Serves the page, its assets, the service's description, the search and who the caller is.

Every address in the page is relative, so it works wherever the app is mounted.
"""

import asyncio
import hashlib
import html
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath
from string import Template
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote

from capsmith.runtime.context import Caller
from capsmith.runtime.executor import Executor
from capsmith.runtime.http import pages
from capsmith.runtime.http.exchange import Exchange
from capsmith.runtime.http.pages import Page
from capsmith.runtime.service import Service

if TYPE_CHECKING:
    from capsmith.runtime.search.catalogue import Catalogue

_MOST_RESULTS = 50
if TYPE_CHECKING:
    from capsmith.runtime.oidc.browser_client import BrowserClient

_MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'{provider}",
    "img-src 'self' blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = (
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
)
_REVALIDATE = b"no-cache"  # So that a new release shows at once.


class Cockpit:
    def __init__(self, service: Service, client: "BrowserClient | None") -> None:
        self._service = service
        self._client = client

    # A request only ever picks from these tables; it never becomes a path on disk.
    @cached_property
    def _assets(self) -> dict[str, Traversable]:
        return dict(_walk(files(__package__) / "assets"))

    @cached_property
    def _edition(self) -> str:
        """In each asset's address, so that a browser can keep it until a release changes one."""
        return _digest(b"".join(self._assets[name].read_bytes() for name in sorted(self._assets)))

    @cached_property
    def _descriptions(self) -> dict[str, Traversable]:
        return dict(_walk(files(self._service.package) / "cockpit"))

    def page_at(self, path: str) -> Page | None:
        match unquote(path).split("/")[2:]:
            case [] | [""]:
                called = self._client.origins() if self._client else ()
                return partial(
                    _send, self._html(path), "text/html; charset=utf-8", _REVALIDATE, called=called
                )
            case ["provider"] if self._client:
                return self._client.describe
            case ["caller"]:
                return pages.caller
            case ["search"]:
                return self._search
            case ["assets", edition, *name]:
                # During an upgrade, the page may have come from a replica of another edition.
                caching = b"max-age=31536000, immutable" if edition == self._edition else b"no-store"
                return _file_page(self._assets.get("/".join(name)), caching)
            case ["description", *name]:
                return _file_page(self._descriptions.get("/".join(name)), _REVALIDATE)
        return None

    @cached_property
    def _catalogue(self) -> "Catalogue":
        from capsmith.runtime.search.catalogue import Catalogue

        return Catalogue.load(self._service)

    async def _search(self, exchange: Exchange, executor: Executor) -> None:
        query = dict(parse_qsl(exchange.scope["query_string"].decode("latin-1"))).get("query", "")
        # In a thread, since the first search builds the index.
        found = await asyncio.to_thread(lambda: self._catalogue.search(query, lambda entry: bool(entry.http)))

        def results(caller: Caller) -> object:
            allowed = [entry.result(entry.name) for entry in found if entry.admits(caller)]
            return {"results": allowed[:_MOST_RESULTS], "more": len(allowed[_MOST_RESULTS:])}

        await pages.for_caller(exchange, executor, results)

    def _html(self, path: str) -> bytes:
        assets = ("assets/" if path.endswith("/") else "cockpit/assets/") + self._edition
        # Named up front, the modules load side by side and not one import after another.
        modules = sorted(name for name in self._assets if name.endswith(".js"))
        preloads = "\n  ".join(f'<link rel="modulepreload" href="{assets}/{name}">' for name in modules)
        page = Template((files(__package__) / "page.html").read_text("utf-8"))
        provider = html.escape(self._client.provider) if self._client else ""
        return page.substitute(assets=assets, preloads=preloads, provider=provider).encode()


def _walk(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, Traversable]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _walk(entry, f"{prefix}{entry.name}/")
        elif PurePosixPath(entry.name).suffix in _MEDIA_TYPES:
            yield prefix + entry.name, entry


def _digest(content: bytes) -> str:
    return hashlib.blake2s(content, digest_size=8).hexdigest()


def _file_page(file: Traversable | None, caching: bytes) -> Page | None:
    if file is None:
        return None
    return partial(_send, file.read_bytes(), _MEDIA_TYPES[PurePosixPath(file.name).suffix], caching)


async def _send(
    content: bytes,
    media_type: str,
    caching: bytes,
    exchange: Exchange,
    _: Executor,
    called: Iterable[str] = (),
) -> None:
    tag = f'"{_digest(content)}"'.encode()
    policy = "; ".join(_POLICY).format(provider="".join(f" {origin}" for origin in called))
    headers = [
        *_HEADERS,
        (b"content-security-policy", policy.encode()),
        (b"cache-control", caching),
        (b"etag", tag),
    ]
    if tag in exchange.headers.get(b"if-none-match", b""):
        return await exchange.respond(304, headers)
    await exchange.respond(200, [*headers, (b"content-type", media_type.encode())], content)
