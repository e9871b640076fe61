"""The `/mcp` endpoint. The HTTP adapter has checked `Host` and `Origin` before a request gets here."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic_core import to_json

from capsmith.runtime.backend import Reply
from capsmith.runtime.context import Caller
from capsmith.runtime.executor import Executor
from capsmith.runtime.http.bodies import Bodies
from capsmith.runtime.http.exchange import JSON, Exchange, Message
from capsmith.runtime.http.response_encoder import write_problem
from capsmith.runtime.lifespan import Holder
from capsmith.runtime.limits import count_values
from capsmith.runtime.mcp.cancelling import Cancellations, client_label
from capsmith.runtime.mcp.direct import DirectCall, request_in
from capsmith.runtime.mcp.progress import ProgressStream
from capsmith.runtime.mcp.selection import Selection, WrongSelection
from capsmith.runtime.mcp.server import create_server
from capsmith.runtime.mcp.session import Session, protocol_error
from capsmith.runtime.mcp.table import Tool, load_table
from capsmith.runtime.portable.errors import ApiError, InvalidInput, TooLarge, Unauthenticated
from capsmith.runtime.problems import IssuerUnavailable, Overloaded, missing_scope, problem_of

_SESSION = "capsmith.session"
_UNAVAILABLE = (Overloaded.code, IssuerUnavailable.code)


@dataclass(slots=True, kw_only=True)
class _HttpSession(Session):
    """One request. It learns whether its token is valid from the work that it does anyway."""

    judged: bool = False
    refusal: dict[str, Any] | None = None  # The problem to answer with as HTTP, where a client acts on it.

    async def identify(self) -> Caller:
        self.judged = True
        try:
            caller = await Session.identify(self)
        except MCPError as error:
            if error.data["status"] == 401 or error.data["code"] in _UNAVAILABLE:
                self.refusal = error.data
            raise
        if self.token and caller.anonymous:
            self.refusal = problem_of(Unauthenticated("The token is not valid."))
        return caller

    async def execute(self, tool: Tool, arguments: dict[str, Any], *, offered: bool = True) -> Reply:
        # The executor would run a public tool whatever the token, and a call that is refused must not run.
        if tool.access == "public" and await self.token_problem():
            return Reply(401, self.refusal)
        reply = await Session.execute(self, tool, arguments, offered=offered)
        self.judged |= reply.status != 401  # A 401 may also be the handler's own.
        if reply.problem and (missing_scope(reply.problem) or reply.problem["code"] in _UNAVAILABLE):
            self.refusal = reply.problem
        return reply

    async def token_problem(self) -> dict[str, Any] | None:
        if self.token and not self.judged:
            with suppress(MCPError):  # A failure to check it is reported by whatever needs the caller.
                await self.identify()
        return self.refusal


class Endpoint:
    """Keeps no sessions: each request brings its token, and any worker can answer it."""

    def __init__(self, executor: Executor, bodies: Bodies) -> None:
        self._bodies = bodies
        self._executor = executor
        table = load_table(executor.service)
        self._server, self._direct = create_server(executor.service, table, _session)
        self._selection_in = lru_cache(maxsize=32)(partial(Selection.from_query, table))
        # A client signs in only when it is refused, so with a provider even public tools need a token.
        self._needs_token = bool(executor.verifier) or all(tool.access != "public" for tool in table.entries)
        self._cancellations = Cancellations()
        self._running = Holder(self._run)

    async def answer(self, exchange: Exchange) -> None:
        token = self._executor.service.token_from(exchange.header)
        try:
            body = await self._receive(exchange, token)
        except (InvalidInput, TooLarge) as refusal:
            return await _refuse(exchange, refusal.status, protocol_error(problem_of(refusal)).error)
        try:
            selection = self._selection_in(exchange.scope["query_string"])
        except WrongSelection as wrong:
            message = f"The URL has a wrong {wrong.option}: {wrong}"
            return await _refuse(exchange, 400, types.ErrorData(code=types.INVALID_REQUEST, message=message))
        self._cancellations.notice(exchange, token, body)
        session = _HttpSession(
            self._executor,
            token,
            selection=selection,
            request_id=exchange.request_id,
            peer=exchange,
            until_abandoned=partial(self._cancellations.wait, exchange, token, body),
        )
        if self._needs_token and not session.token:
            session.refusal = problem_of(Unauthenticated("A token is needed."))
        if progress := ProgressStream.if_wanted(exchange, body):
            session.on_progress = progress.notifier.show
        if (direct := self._direct_call(exchange, body)) is None:
            return await self._through_sdk(exchange, session, body)
        response = await self._direct.answer(session, direct)
        if problem := await session.token_problem():
            return await write_problem(exchange, self._executor.service, problem)
        await exchange.respond(200, JSON, response)

    def _direct_call(self, exchange: Exchange, body: bytes) -> DirectCall | None:
        headers = {
            name.decode("latin-1"): value.decode("latin-1") for name, value in exchange.headers.items()
        }
        if (
            exchange.scope["method"] == "POST"
            and headers.get("content-type", "").partition(";")[0] == "application/json"
            and "application/json" in headers.get("accept", "")
            and (request := request_in(body))
        ):
            # The header came with 2025-06-18.
            revision = headers.get("mcp-protocol-version", types.DEFAULT_NEGOTIATED_VERSION)
            return self._direct.read(request, revision, headers)
        return None

    async def _through_sdk(self, exchange: Exchange, session: _HttpSession, body: bytes) -> None:
        exchange.scope[_SESSION] = session
        exchange.added += client_label(body)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive() -> Message:
            return unread.pop() if unread else await exchange.receive()

        async def send(message: Message) -> None:
            # Judged last, so that a call is authenticated once, and a denied one is observed.
            if (problem := await session.token_problem()) is None:
                await exchange.forward(message)
            elif not exchange.started:
                await write_problem(exchange, self._executor.service, problem)

        await self._running.enter()
        await self._manager.handle_request(exchange.scope, receive, send)

    async def _receive(self, exchange: Exchange, token: str | None) -> bytes:
        body = await self._bodies.receive(exchange, (token or exchange.address, "/mcp"), count_values)
        if isinstance(body, ApiError):
            raise body
        return body

    async def stop(self) -> None:
        await self._running.leave()

    def _run(self) -> Any:
        # A manager runs only once, and a mounted app may meet a second event loop.
        self._manager = StreamableHTTPSessionManager(
            self._server, stateless=True, json_response=True, max_request_body_size=self._executor.limits.body
        )
        return self._manager.run()


async def _refuse(exchange: Exchange, status: int, error: types.ErrorData) -> None:
    await exchange.respond(status, JSON, to_json(types.JSONRPCError(jsonrpc="2.0", id=None, error=error)))


def _session(context: ServerRequestContext[Any]) -> Session:
    request: Any = context.request
    session: Session = request.scope[_SESSION]
    return session
