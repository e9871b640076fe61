"""Serves the page, its assets, the service's description and who the caller is.

Every address in the page is relative, so it works wherever the app is mounted.
"""

import hashlib
from collections.abc import Iterator
from functools import cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath
from string import Template

import falcon
from falcon.asgi import App, Request, Response
from pydantic_core import to_json

from capsmith.runtime.executor import Executor
from capsmith.runtime.portable.errors import BUILT_IN, ApiError
from capsmith.runtime.problems import MEDIA_TYPE, NotRun, declared_problem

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
    "connect-src 'self'",
    "img-src 'self' blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Checked on each use, so that a new release shows at once.
    "Cache-Control": "no-cache",
}


def add_routes(app: App[Request, Response], executor: Executor) -> None:
    cockpit = _Cockpit(executor)
    app.add_route("/cockpit", cockpit, suffix="page")
    app.add_route("/cockpit/", cockpit, suffix="page")
    app.add_route("/cockpit/caller", cockpit, suffix="caller")
    app.add_route("/cockpit/assets/{edition}/{name:path}", cockpit, suffix="asset")
    app.add_route("/cockpit/description/{name:path}", cockpit, suffix="description")


class _Cockpit:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor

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
        return dict(_walk(files(self._executor.service.package) / "cockpit"))

    async def on_get_page(self, request: Request, response: Response) -> None:
        assets = ("assets/" if request.path.endswith("/") else "cockpit/assets/") + self._edition
        # Named up front, the modules load side by side and not one import after another.
        modules = sorted(name for name in self._assets if name.endswith(".js"))
        preloads = "\n  ".join(f'<link rel="modulepreload" href="{assets}/{name}">' for name in modules)
        page = Template((files(__package__) / "page.html").read_text("utf-8"))
        _send(
            request, response, page.substitute(assets=assets, preloads=preloads).encode(), falcon.MEDIA_HTML
        )

    async def on_get_asset(self, request: Request, response: Response, edition: str, name: str) -> None:
        _send_file(request, response, self._assets.get(name))
        # During an upgrade, the page may have come from a replica of another edition.
        response.cache_control = (
            ["max-age=31536000", "immutable"] if edition == self._edition else ["no-store"]
        )

    async def on_get_description(self, request: Request, response: Response, name: str) -> None:
        _send_file(request, response, self._descriptions.get(name))

    async def on_get_caller(self, request: Request, response: Response) -> None:
        service = self._executor.service
        response.set_headers({**_HEADERS, "Cache-Control": "no-store"})
        try:
            caller = await self._executor.identify(service.token_from(request.get_header))
        except NotRun:
            raise
        except (ApiError, service.module("errors").ApiError) as error:
            # As for any call, only what the spec declares leaves the process.
            if error.body is not None or error.code not in (*BUILT_IN, *service.errors):
                raise
            problem = declared_problem(service, error)
            response.status, response.content_type, response.data = error.status, MEDIA_TYPE, to_json(problem)
            return
        response.media = {
            "subject": None if caller.anonymous else caller.subject,
            "tenant": caller.tenant,
            "permissions": sorted(caller.permissions),
        }


def _walk(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, Traversable]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _walk(entry, f"{prefix}{entry.name}/")
        elif PurePosixPath(entry.name).suffix in _MEDIA_TYPES:
            yield prefix + entry.name, entry


def _digest(content: bytes) -> str:
    return hashlib.blake2s(content, digest_size=8).hexdigest()


def _send_file(request: Request, response: Response, file: Traversable | None) -> None:
    if file is None:
        raise falcon.HTTPNotFound
    _send(request, response, file.read_bytes(), _MEDIA_TYPES[PurePosixPath(file.name).suffix])


def _send(request: Request, response: Response, content: bytes, media_type: str) -> None:
    tag = _digest(content)
    response.set_headers(_HEADERS)
    response.etag = tag
    if tag in (request.if_none_match or ()):
        response.status = falcon.HTTP_NOT_MODIFIED
    else:
        response.content_type = media_type
        response.data = content
