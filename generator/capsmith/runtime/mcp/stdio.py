"""Serving one client on standard input and output."""

import signal
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

from mcp import MCPError
from mcp.server import ServerRequestContext

from capsmith.runtime.backend import Backend
from capsmith.runtime.context import Caller
from capsmith.runtime.log import logger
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

    def session_of(request: ServerRequestContext[Any]) -> Session:
        if isinstance(backend, Remote):  # Its calls wait on the server, not here.
            return session
        return replace(session, until_abandoned=partial(stream.until_cancelled, request.request_id))

    await backend.start()
    try:
        await _check(session, table)
        server = create_server(backend.service, table, session_of)
        stream = StdioTransport(*pipes, backend.limits)
        _end_on_signals(stream)
        await server.run(stream, stream, server.create_initialization_options())
    finally:
        await backend.stop()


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
