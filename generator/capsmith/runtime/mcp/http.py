"""The `/mcp` endpoint. The HTTP adapter has checked `Host` and `Origin` before a request gets here."""

from typing import Any

from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic_core import to_json

from capsmith.runtime.executor import Executor
from capsmith.runtime.http.exchange import JSON, Exchange, Message
from capsmith.runtime.lifespan import Holder
from capsmith.runtime.mcp.server import create_server
from capsmith.runtime.mcp.session import Session, protocol_error
from capsmith.runtime.mcp.shortcut import answer_call
from capsmith.runtime.mcp.table import load_table
from capsmith.runtime.problems import problem_of

_SESSION = "capsmith.session"


class Endpoint:
    """Keeps no sessions: each request brings its token, and any worker can answer it."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._server = create_server(executor.service, load_table(executor.service), _session)
        self._running = Holder(self._run)

    async def answer(self, exchange: Exchange) -> None:
        limits = self._executor.limits
        body = await exchange.body(limits.body)
        if body is None:
            error = protocol_error(problem_of(limits.too_large())).error
            refusal = types.JSONRPCError(jsonrpc="2.0", id=None, error=error)
            return await exchange.respond(413, JSON, to_json(refusal))
        exchange.scope[_SESSION] = Session(
            self._executor, self._executor.service.token_from(exchange.header), request_id=exchange.request_id
        )
        if response := await answer_call(self._server, exchange, body):
            return await exchange.respond(200, JSON, response)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive() -> Message:
            return unread.pop() if unread else await exchange.receive()

        await self._running.enter()
        await self._manager.handle_request(exchange.scope, receive, exchange.forward)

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
