"""The ASGI app: guard, route, and hand over to the executor, to MCP or to the built-in pages."""

import asyncio
import traceback
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from capsmith.runtime.backend import Call
from capsmith.runtime.cockpit.routes import Cockpit
from capsmith.runtime.executor import Executor
from capsmith.runtime.http import pages
from capsmith.runtime.http.bodies import Bodies
from capsmith.runtime.http.credentials import take_token
from capsmith.runtime.http.error_format import in_error_format
from capsmith.runtime.http.exchange import Exchange, Message, Receive, Send
from capsmith.runtime.http.origins import OriginGuard, preflight
from capsmith.runtime.http.request_decoder import Received, RequestDecoder
from capsmith.runtime.http.response_encoder import write_reply
from capsmith.runtime.http.router import Router
from capsmith.runtime.http.streaming import Stream
from capsmith.runtime.http.uploads import Uploads
from capsmith.runtime.invoking import lane_of
from capsmith.runtime.log import logger
from capsmith.runtime.portable.deprecation import deprecation_headers
from capsmith.runtime.portable.errors import Forbidden, MethodNotAllowed, NotFound
from capsmith.runtime.portable.idempotency import HEADER, REPLAYED_HEADER
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.problems import NotRun, internal_problem, problem_of
from capsmith.runtime.replies import dropped
from capsmith.runtime.service import CALLER_PATH, SetupError

if TYPE_CHECKING:
    from capsmith.runtime.oidc.resource import ProtectedResource

_PAGE_METHODS = ("GET", "HEAD")


class App:
    def __init__(self, executor: Executor, guard: OriginGuard, *, cockpit: bool) -> None:
        self._executor = executor
        self._service = executor.service
        self._guard = guard
        self._resource = _protected_resource(executor, guard)
        browser_client = self._resource.browser_client if self._resource else None
        self._cockpit = Cockpit(self._service, browser_client) if cockpit else None
        self._bodies = Bodies(executor.limits)
        self._uploads = Uploads(executor, self._bodies)
        self._router = Router(self._service.module("routes").ROUTES)
        self._pages: dict[bytes, pages.Page] = {b"/healthz": pages.health, b"/openapi.json": pages.openapi}
        self._pages[CALLER_PATH.encode()] = pages.caller
        # A spec's own `/readyz` wins, and so does its `/{name}` until the service has a `ready` hook.
        spec_has_it = ("GET", b"/readyz") in self._router.fixed
        if not spec_has_it and (executor.readiness or not self._router.find("GET", b"/readyz")):
            self._pages[b"/readyz"] = pages.readiness
        if not self._router.find("GET", b"/llms.txt"):
            self._pages[b"/llms.txt"] = pages.llms
        self._mcp: Any = None
        self._loaded: dict[str, tuple[Operation, RequestDecoder]] = {}

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await (
                self._live(receive, send)
                if scope["type"] == "lifespan"
                else send({"type": "websocket.close"})
            )
        exchange = Exchange(scope, receive, send)
        try:
            await self._dispatch(exchange)
        except NotRun as refusal:
            await exchange.refuse(problem_of(refusal))
        except Exception:
            logger.exception("request failed", extra={"fields": {"request_id": exchange.request_id}})
            if not exchange.started:
                await exchange.refuse(internal_problem(exchange.request_id))
        finally:
            for release in exchange.on_end:
                release()

    async def _dispatch(self, exchange: Exchange) -> None:
        try:
            self._guard.admit(exchange)
        except Forbidden as refusal:
            return await exchange.refuse(problem_of(refusal))
        method, path = exchange.scope["method"], _own_path(exchange.scope)
        if method == "OPTIONS" and (granted := preflight(exchange)):
            return await exchange.respond(204, granted)
        if self._resource:
            self._resource.attend(exchange, path)
        if capability := self._router.fixed.get((method, path)):
            return await self._call(exchange, capability, [])
        if path == b"/mcp":
            await (self._mcp or await self._start_mcp()).answer(exchange)
            return None
        page = self._pages.get(path) or (self._resource and self._resource.page_at(exchange, path))
        if self._cockpit and (path + b"/").startswith(b"/cockpit/"):
            page = self._cockpit.page_at(path.decode("latin-1"))
        if page and method in _PAGE_METHODS:
            return await page(exchange, self._executor)
        if found := self._router.find(method, path):
            return await self._call(exchange, *found)
        if methods := sorted({*self._router.methods(path), *(_PAGE_METHODS if page else ())}):
            return await exchange.refuse(
                problem_of(MethodNotAllowed()), [(b"allow", ", ".join(methods).encode())]
            )
        await exchange.refuse(problem_of(NotFound("No route has this path. /openapi.json lists them all.")))

    async def _call(self, exchange: Exchange, capability: str, path_values: list[bytes]) -> None:
        if capability in self._router.by_query:
            capability = self._router.choose(capability, exchange.scope["query_string"]) or ""
            if not capability:
                return await exchange.refuse(
                    problem_of(NotFound("This path's routes each need another query."))
                )
        operation, decoder = self._loaded.get(capability) or await self._prepare(capability)
        if operation.error_format:
            exchange.error_format = partial(in_error_format, operation, path_values)
        if self._executor.telemetry:
            self._executor.telemetry.http(exchange, operation)
        token = (
            take_token(exchange, self._service, operation)
            if self._service.credentials
            else self._service.token_from(exchange.header)
        )
        call = Call(
            capability,
            "http",
            lambda _: decoder.decode(exchange, path_values, content),
            token,
            request_id=exchange.request_id,
            peer=exchange,
        )
        content: Received = b""
        if operation.deprecated is not None:
            exchange.added += deprecation_headers(operation)
        # Without a token the call will be denied unread, so its body is not worth holding.
        if token is not None or operation.access == "public":
            try:
                if operation.max_body or operation.raw_files:
                    content = await self._uploads.receive(exchange, call, operation, decoder)
                else:
                    content = await self._bodies.receive(exchange, lane_of(call), decoder.count_values)
            except NotRun as refusal:
                return await write_reply(exchange, self._service, operation, dropped(call, refusal))
        if operation.receiver and isinstance(content, bytes):
            call.raw_body = content
        if operation.streams:
            return await Stream(exchange, self._executor, operation).serve(call)
        if operation.idempotent:
            call.idempotency_key = exchange.header(HEADER.lower())
        reply = await self._executor.execute(call)
        if reply.replayed:
            exchange.added.append((REPLAYED_HEADER.lower().encode(), b"true"))
        await write_reply(exchange, self._service, operation, reply)

    async def _prepare(self, capability: str) -> tuple[Operation, RequestDecoder]:
        await self._executor.start()  # A mounted app is not told to start.
        return await asyncio.to_thread(self._load, capability)

    def _load(self, capability: str) -> tuple[Operation, RequestDecoder]:
        operation = self._service.operation(capability)
        return self._loaded.setdefault(
            capability, (operation, RequestDecoder(operation, self._executor.limits))
        )

    async def _start_mcp(self) -> Any:
        await self._executor.start()
        # The SDK takes most of a second to import, and other requests must not wait for it.
        adapter = await asyncio.to_thread(import_module, "capsmith.runtime.mcp.http")
        self._mcp = self._mcp or adapter.Endpoint(self._executor, self._bodies)
        return self._mcp

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        try:
            await self._executor.start()
        except Exception as error:
            message = str(error) if isinstance(error, SetupError) else traceback.format_exc()
            return await send({"type": "lifespan.startup.failed", "message": message})
        await send({"type": "lifespan.startup.complete"})
        await receive()
        if self._mcp:
            await self._mcp.stop()
            self._mcp = None
        self._bodies.close()
        self._uploads.close()
        await self._executor.stop()
        await send({"type": "lifespan.shutdown.complete"})


def _protected_resource(executor: Executor, guard: OriginGuard) -> "ProtectedResource | None":
    if executor.verifier is None:
        return None
    from capsmith.runtime.oidc.resource import ProtectedResource

    return ProtectedResource(executor.verifier, guard)


def _own_path(scope: Message) -> bytes:
    """The path as it was sent, without the place where the app is mounted."""
    path: bytes = scope.get("raw_path") or quote(scope["path"]).encode()
    root = scope.get("root_path", "").rstrip("/")
    if root and f"{scope['path']}/".startswith(f"{root}/"):
        return b"/" + b"/".join(path.split(b"/")[root.count("/") + 1 :])
    return path
