"""The `/mcp` endpoint. The HTTP adapter has checked `Host` and `Origin` before a request gets here."""

from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from capsmith.runtime.executor import Executor
from capsmith.runtime.lifespan import Holder
from capsmith.runtime.mcp.server import create_server
from capsmith.runtime.mcp.session import Session
from capsmith.runtime.mcp.table import load_table


class Endpoint:
    """Keeps no sessions: each request brings its token, and any worker can answer it."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._server = create_server(executor.service, load_table(executor.service), self._session)
        self._running = Holder(self._run)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        await self._running.enter()
        await self._manager.handle_request(scope, receive, send)

    async def stop(self) -> None:
        await self._running.leave()

    def _run(self) -> Any:
        # A manager runs only once, and a mounted app may meet a second event loop.
        self._manager = StreamableHTTPSessionManager(
            self._server, stateless=True, json_response=True, max_request_body_size=self._executor.limits.body
        )
        return self._manager.run()

    def _session(self, context: ServerRequestContext[Any]) -> Session:
        request: Any = context.request
        token = self._executor.service.token_from(request.headers.get)
        return Session(self._executor, token, request_id=request.scope["request_id"])
