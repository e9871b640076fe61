"""What every service serves beside its capabilities."""

from collections.abc import Awaitable, Callable
from typing import TypeAlias

from pydantic_core import from_json, to_json

from capsmith.runtime.backend import describe_caller
from capsmith.runtime.context import Caller
from capsmith.runtime.executor import Executor
from capsmith.runtime.http.exchange import JSON, Exchange
from capsmith.runtime.portable.errors import BUILT_IN
from capsmith.runtime.problems import NotReady, declared_problem, problem_of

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
    if executor.verifier:
        from capsmith.runtime.oidc.openapi import with_provider

        document = to_json(with_provider(from_json(document), executor.verifier.issuer.url))
    await exchange.respond(200, JSON, document)


async def llms(exchange: Exchange, executor: Executor) -> None:
    text = executor.service.file("llms.txt").read_bytes()
    await exchange.respond(200, [(b"content-type", b"text/plain; charset=utf-8")], text)


async def caller(exchange: Exchange, executor: Executor) -> None:
    await for_caller(exchange, executor, describe_caller)


async def for_caller(exchange: Exchange, executor: Executor, document: Callable[[Caller], object]) -> None:
    """Answer with JSON that depends on who asks."""
    service = executor.service
    exchange.added += [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
    try:
        found = await executor.identify(service.token_from(exchange.header), exchange)
    except service.api_errors as error:
        # As for any call, only what the spec declares leaves the process.
        if error.body is not None or error.code not in (*BUILT_IN, *service.errors):
            raise
        return await exchange.refuse(declared_problem(service, error))
    await exchange.respond(200, JSON, to_json(document(found)))
