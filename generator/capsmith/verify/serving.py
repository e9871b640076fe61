"""The host's service on loopback."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn

from capsmith.runtime.http import create_app
from capsmith.verify.host import Host


@asynccontextmanager
async def serving(host: Host) -> AsyncIterator[None]:
    app = create_app(host.service, host.sharing_state(), cockpit=False)
    server = uvicorn.Server(uvicorn.Config(app, ws="none", log_config=None, access_log=False))
    running = asyncio.create_task(server.serve([host.listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running
