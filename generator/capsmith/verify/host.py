"""The service, inside the process of one surface."""

import inspect
import secrets
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, nullcontext
from dataclasses import replace
from importlib import import_module
from typing import Any

from anyio.from_thread import BlockingPortal
from pydantic_core import from_json

from capsmith.runtime.backend import Backend, Call, StreamFailed, local_caller
from capsmith.runtime.context import Launch, Surface
from capsmith.runtime.executor import Executor
from capsmith.runtime.handlers import Handlers
from capsmith.runtime.portable.idempotency import new_key
from capsmith.runtime.service import Service, SetupError
from capsmith.verify.steps import Answer, Plan, Step

# Acted for where a capability requires a tenant and none was named.
DEFAULT_TENANT = "example"


def _on_scratch_storage(service: Service, required: bool) -> Handlers:
    handlers = Handlers.of(service)
    scratch = getattr(import_module(str(service.handlers)), "scratch_lifespan", None)
    if callable(scratch):
        return replace(handlers, lifespan=scratch)
    if required:
        raise SetupError(
            "the examples that write would change real data. "
            f"Add this to {service.handlers}, and verify runs it in place of `lifespan`:\n\n"
            "    def scratch_lifespan():\n"
            "        yield ...  # What `lifespan` yields, on storage that is thrown away.\n\n"
            "If `lifespan` touches no real data under CAPSMITH_VERIFY=1, add `scratch_lifespan = lifespan`."
        )
    return handlers


class Host:
    """Holds one lifespan open on the portal's event loop, so that each example sees what the last one did."""

    def __init__(self, plan: Plan, portal: BlockingPortal) -> None:
        self.plan = plan
        self.portal = portal
        self.service = Service.load(plan.package)
        self.listener = socket.create_server(("127.0.0.1", 0))
        # Or each answer would wait 40 ms for its headers to be acknowledged.
        self.listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self._tokens = {
            tenant: secrets.token_hex() + ":verify" for tenant in (plan.tenant, plan.tenant or DEFAULT_TENANT)
        }
        self._handlers = _on_scratch_storage(self.service, plan.writes)
        if plan.token is None:
            callers = {
                token: local_caller(self.service, tenant=tenant) for tenant, token in self._tokens.items()
            }
            self._handlers = replace(self._handlers, authenticate=lambda _, token: callers.get(token))
        launch = Launch("cli") if plan.surface == "cli" else Launch("serve")
        self.executor = Executor(self.service, launch, self._handlers)

    def token(self, step: Step) -> str:
        required = self.service.operation(step.capability).tenant_required
        return self.plan.token or self._tokens[self.plan.tenant or (DEFAULT_TENANT if required else None)]

    @asynccontextmanager
    async def started(self) -> AsyncIterator[None]:
        with self.listener:
            await self.executor.start()
            try:
                yield
            finally:
                await self.executor.stop()

    def handlers_for_any_loop(self) -> Handlers:
        """Each run of the CLI has an event loop of its own, but the state may be tied to the portal's."""
        handlers = self.sharing_state()
        return replace(
            handlers,
            find=lambda capability: self._on_portal(handlers.find(capability)),
            authenticate=handlers.authenticate and self._on_portal(handlers.authenticate),
            observe=handlers.observe and self._on_portal(handlers.observe),
        )

    async def execute(self, backend: Backend, surface: Surface, step: Step) -> Answer:
        call = Call(step.capability, surface, lambda _: step.input, self.token(step))
        call.idempotency_key = new_key() if self.service.operation(step.capability).idempotent else None
        reply = await backend.execute(call)
        if call.idempotency_key and not reply.problem:
            again = await backend.execute(call)
            if not again.replayed or again.json() != reply.json():
                got = again.problem["detail"] if again.problem else "the handler ran again"
                return Answer(fault=f"a repeat with the same idempotency key got no first answer: {got}")
        if reply.problem:
            return Answer(problem=reply.problem)
        if reply.items is None:
            return Answer(output=from_json(reply.json() or b"null"))
        try:
            async with aclosing(reply.items) as items:
                return Answer(output=[from_json(item) async for item in items])
        except StreamFailed as failure:
            return Answer(problem=failure.problem)

    def sharing_state(self) -> Handlers:
        return replace(self._handlers, lifespan=lambda: nullcontext(self.executor.state))

    def _on_portal(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            result = function(*arguments)
            if inspect.iscoroutine(result):
                result = self.portal.call(lambda: result)
            return self._items(result) if hasattr(result, "__aiter__") else result

        return call

    def _items(self, source: Any) -> Iterator[Any]:
        async def collect() -> list[Any]:
            return [item async for item in source]

        yield from self.portal.call(collect)
