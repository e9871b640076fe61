"""What every service serves beside its capabilities."""

from collections.abc import Awaitable, Callable
from typing import TypeAlias

from pydantic_core import from_json, to_json

from capsmith.runtime.executor import Executor
from capsmith.runtime.http.exchange import JSON, Exchange
from capsmith.runtime.problems import NotReady, problem_of

Page: TypeAlias = Callable[[Exchange, Executor], Awaitable[None]]


async def health(exchange: Exchange, executor: Executor) -> None:
    await executor.start()
    await exchange.respond(200, JSON, b'{"status":"ok"}')


async def readiness(exchange: Exchange, executor: Executor) -> None:
    await executor.start()
    if executor.readiness and not await executor.readiness.probe(executor.state):
        return await exchange.refuse(problem_of(NotReady()))
    await exchange.respond(200, JSON, b'{"status":"ready"}')


async def openapi(exchange: Exchange, executor: Executor) -> None:
    document = executor.service.file("openapi.json").read_bytes()
    if root := exchange.scope.get("root_path"):
        document = to_json(from_json(document) | {"servers": [{"url": root}]})
    await exchange.respond(200, JSON, document)
