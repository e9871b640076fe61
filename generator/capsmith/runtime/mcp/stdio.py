"""Serving one client on standard input and output."""

import asyncio
import signal
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

from mcp import MCPError, types
from mcp.server import ServerRequestContext

from capsmith.runtime.backend import Backend
from capsmith.runtime.context import Caller
from capsmith.runtime.log import logger
from capsmith.runtime.mcp.direct import DirectCall
from capsmith.runtime.mcp.progress import notification, with_progress
from capsmith.runtime.mcp.remote import RemoteSession
from capsmith.runtime.mcp.selection import Selection
from capsmith.runtime.mcp.server import create_server
from capsmith.runtime.mcp.session import Session
from capsmith.runtime.mcp.stdio_transport import StdioTransport
from capsmith.runtime.mcp.table import Table
from capsmith.runtime.remote import Remote
from capsmith.runtime.service import SetupError

MANY_TOOLS = 40


async def serve(
    backend: Backend,
    table: Table,
    pipes: tuple[BinaryIO, BinaryIO],
    *,
    token: str | None,
    operator: Caller,
    selection: Selection,
) -> None:
    if isinstance(backend, Remote):
        selection = selection.without(tool for tool in table.entries if not tool.routed)
        session: Session = RemoteSession(
            backend=backend, token=token, selection=selection, has_mcp=table.served
        )
    else:
        session = Session(backend, token, None if token else operator, selection)

    await backend.start()
    try:
        await _check(session, table)
        await _Connection(session, table, pipes).serve()
    finally:
        await backend.stop()


class _Connection:
    def __init__(self, session: Session, table: Table, pipes: tuple[BinaryIO, BinaryIO]) -> None:
        self._session = session
        self._server, self._direct = create_server(session.backend.service, table, self._session_of)
        self._revision = ""  # Known once the SDK has passed a request on, and so has accepted the client.
        self._calls: set[asyncio.Task[None]] = set()
        self._stream = StdioTransport(*pipes, session.backend.limits, self._take)

    async def serve(self) -> None:
        _end_on_signals(self._stream)
        await self._server.run(self._stream, self._stream, self._server.create_initialization_options())
        await asyncio.gather(*self._calls)  # One that was cancelled may still run.

    def _session_of(self, request: ServerRequestContext[Any]) -> Session:
        self._revision = request.protocol_version
        if isinstance(self._session, RemoteSession):  # It remembers what the server allows.
            return self._session
        return self._cancellable(request.request_id)

    def _cancellable(self, request_id: object) -> Session:
        return replace(self._session, until_abandoned=partial(self._stream.until_cancelled, request_id))

    def _take(self, request: types.JSONRPCRequest) -> bool:
        if direct := self._revision and self._direct.read(request, self._revision):
            task = asyncio.create_task(self._answer(direct))
            self._calls.add(task)
            task.add_done_callback(self._calls.discard)
        return bool(direct)

    async def _answer(self, direct: DirectCall) -> None:
        request_id = direct.request.id
        session, answer = self._cancellable(request_id), partial(self._direct.answer, direct=direct)
        if direct.progress_token is None:
            response = await answer(session)
        else:
            report = partial(self._report, request_id, direct.progress_token)
            response = await with_progress(answer, session, report)
        self._stream.send_line(request_id, response, answers=True)

    async def _report(self, request_id: object, token: types.ProgressToken, *progress: Any) -> None:
        self._stream.send_line(request_id, notification(token, *progress), answers=False)


async def _check(session: Session, table: Table) -> None:
    try:
        if session.token and (await session.identify()).anonymous:
            raise SetupError("the token is not valid")
        count = len(await session.visible(table.tools.values()))
    except MCPError as error:
        raise SetupError(error.message) from None
    if count > MANY_TOOLS and not session.selection.searches(count):
        logger.warning(
            "%d tools are offered. Models choose worse above %d, and some clients drop the rest: "
            "use --tools search, or narrow them with --only, --role or --read-only.",
            count,
            MANY_TOOLS,
        )


def _end_on_signals(stream: StdioTransport) -> None:
    """The first signal lets the calls in flight and the lifespan finish. The second ends the process."""

    def end(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stream.end()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, end)
