"""The `/mcp` endpoint. The HTTP adapter has checked `Host` and `Origin` before a request gets here."""

from typing import Any

from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic_core import to_json

from capsmith.runtime.executor import Executor
from capsmith.runtime.http.bodies import Bodies
from capsmith.runtime.http.exchange import JSON, Exchange, Message
from capsmith.runtime.lifespan import Holder
from capsmith.runtime.limits import count_values
from capsmith.runtime.mcp.server import create_server
from capsmith.runtime.mcp.session import Session, protocol_error
from capsmith.runtime.mcp.shortcut import answer_call
from capsmith.runtime.mcp.table import load_table
from capsmith.runtime.portable.errors import ApiError, InvalidInput, TooLarge
from capsmith.runtime.problems import problem_of

_SESSION = "capsmith.session"


class Endpoint:
    """Keeps no sessions: each request brings its token, and any worker can answer it."""

    def __init__(self, executor: Executor, bodies: Bodies) -> None:
        self._bodies = bodies
        self._executor = executor
        self._server = create_server(executor.service, load_table(executor.service), _session)
        self._running = Holder(self._run)

    async def answer(self, exchange: Exchange) -> None:
        token = self._executor.service.token_from(exchange.header)
        try:
            body = await self._receive(exchange, token)
        except (InvalidInput, TooLarge) as refusal:
            error = protocol_error(problem_of(refusal)).error
            answer = types.JSONRPCError(jsonrpc="2.0", id=None, error=error)
            return await exchange.respond(refusal.status, JSON, to_json(answer))
        exchange.scope[_SESSION] = Session(
            self._executor, token, request_id=exchange.request_id, peer=exchange
        )
        if response := await answer_call(self._server, exchange, body):
            return await exchange.respond(200, JSON, response)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive() -> Message:
            return unread.pop() if unread else await exchange.receive()

        await self._running.enter()
        await self._manager.handle_request(exchange.scope, receive, exchange.forward)

    async def _receive(self, exchange: Exchange, token: str | None) -> bytes:
        body = await self._bodies.receive(exchange, (token or exchange.address, "/mcp"), count_values)
        if isinstance(body, ApiError):
            raise body
        self._executor.limits.check_values(count_values(body))  # The SDK would parse any number.
        return body

    async def stop(self) -> None:
        await self._running.leave()

    def _run(self) -> Any:
        # A manager runs only once, and a mounted app may meet a second event loop.
        self._manager = StreamableHTTPSessionManager(
            self._server, stateless=True, json_response=True, max_request_body_size=self._executor.limits.body
        )
        return self._manager.run()


def _session(context: ServerRequestContext[Any]) -> Session:
    request: Any = context.request
    session: Session = request.scope[_SESSION]
    return session
