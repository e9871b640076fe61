"""The one path of every call: authenticate, authorise, validate, call the handler, map errors."""

import asyncio
import itertools
import os
from collections.abc import AsyncGenerator, Awaitable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from time import perf_counter
from typing import TYPE_CHECKING, Any

from capsmith.runtime.admission import FairSemaphore
from capsmith.runtime.around import Around, inside
from capsmith.runtime.backend import Call, Peer, Reply, StreamFailed
from capsmith.runtime.callers import Callers, authorise
from capsmith.runtime.checking import check_input
from capsmith.runtime.conditional import unless_held
from capsmith.runtime.context import ANONYMOUS, Caller, Context, Launch, Outcome
from capsmith.runtime.deadlines import Deadline, in_background
from capsmith.runtime.failures import describe, explain
from capsmith.runtime.handlers import Handlers
from capsmith.runtime.invoking import Function, Invoke, Invoker, for_any_function, lane_of
from capsmith.runtime.lifespan import Holder, is_async, open_lifespan
from capsmith.runtime.limits import Limits
from capsmith.runtime.log import ensure_logging, filter_handlers, log_call, logger
from capsmith.runtime.portable.blocking import finish
from capsmith.runtime.portable.errors import (
    NotFound,
)
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.problems import (
    NotRun,
    problem_of,
)
from capsmith.runtime.progress import ProgressRelay
from capsmith.runtime.readiness import Readiness
from capsmith.runtime.replies import dropped, reply_with
from capsmith.runtime.request_body import settle_body
from capsmith.runtime.runs import Run, current_run
from capsmith.runtime.service import Service, SetupError
from capsmith.runtime.streams import read_items
from capsmith.runtime.telemetry import find_telemetry

if TYPE_CHECKING:
    from capsmith.runtime.telemetry.spans import Telemetry

# How long the answer to a late call waits for `observe`, whose thread may be held by late work.
_REPORT_SECONDS = 1
_PROCESS_ID = os.urandom(6).hex()
_request_numbers = itertools.count(1)


def new_request_id() -> str:
    return f"{_PROCESS_ID}-{next(_request_numbers):x}"


@dataclass(slots=True)
class _Endpoint:
    operation: Operation
    handler: Function | None = None  # Loaded by the first call that gets as far as needing it.
    in_one_thread: bool = False
    on_the_loop: bool = False


class Executor:
    def __init__(self, service: Service, launch: Launch, handlers: Handlers | None = None) -> None:
        self.service = service
        self.limits = Limits.of(service)
        self._launch = launch
        self._handlers = handlers = handlers or Handlers.of(service)
        self._callers = Callers(service, handlers)
        self.verifier = self._callers.verifier
        self._observe = handlers.observe and Function.of(handlers.observe)
        self._around = Around(handlers.around) if handlers.around else None
        self.readiness = Readiness(handlers.ready) if handlers.ready else None
        self._lifespan = Holder(lambda: open_lifespan(handlers.lifespan, launch))
        self._invoker = Invoker(self.limits)
        self._invoke = self._invoker.invoke
        # A stream may stay open for hours, so none waits for another to end.
        self._stream_threads = FairSemaphore(self.limits.streams, max_waiting=0)
        self._endpoints: dict[str, _Endpoint] = {}
        self.state: Any = None
        self.telemetry: Telemetry | None = None

    async def start(self) -> None:
        if self._invoker.loop is not None:
            return
        if self._launch.mode == "serve":
            ensure_logging(self.service)
            if self.verifier:
                self.verifier.issuer.keep_fresh()  # So that a wrong setting shows in the log at once.
        self.state = await self._lifespan.enter()
        filter_handlers()  # The lifespan may have added one, such as OpenTelemetry's.
        if self.service.idempotent and self._launch.mode == "serve":
            await self._require_store()
        self.telemetry = find_telemetry(self.service)  # Only now, since the lifespan may configure it.
        self._invoker.loop = asyncio.get_running_loop()

    async def _require_store(self) -> None:
        from capsmith.runtime.idempotency.store import store_of

        try:
            store_of(self.state)
        except SetupError:
            await self._lifespan.leave()
            raise

    async def stop(self) -> None:
        self._invoker.loop = None
        if self.telemetry and self._launch.mode == "serve":
            await asyncio.to_thread(self.telemetry.flush)
        await self._lifespan.leave()
        self._invoker.threads.close()
        if self.readiness:
            self.readiness.close()

    async def identify(self, token: str | None, peer: Peer | None = None) -> Caller:
        """Raises what `authenticate` raises, or `NotRun`."""
        if self._invoker.loop is None:
            await self.start()
        call = Call("", "http", lambda _: None, token, peer=peer)
        return await asyncio.create_task(self._callers.verify_and_identify(call, self.state, self._invoke))

    async def admits(self, call: Call, operation: Operation) -> bool:
        return await self._callers.admits(call, operation, self.state, self._invoke)

    async def execute(self, call: Call) -> Reply:
        if self._invoker.loop is None:
            await self.start()
        endpoint = self._endpoints.get(call.capability) or await self._invoker.threads.run(
            self._load, call.capability
        )
        if endpoint is None or call.surface not in endpoint.operation.surfaces:
            return Reply(404, problem_of(NotFound(f"There is no capability {call.capability[:100]!r} here.")))
        operation = endpoint.operation
        request_id = call.request_id or new_request_id()
        ctx = Context(
            operation.name,
            call.surface,
            ANONYMOUS,
            self.state,
            request_id,
            bool(call.token),
            operation.effect,
        )
        run = Run(operation, call, ctx, call.peer.arrived if call.peer else perf_counter())
        if call.on_progress:
            ctx.on_progress = run.progress = ProgressRelay(call.on_progress)
        entered = current_run.set(run)
        try:
            # Here, since it may wait for keys, which no thread should.
            if self.verifier and call.token and not call.identified:
                call.verified = await self.verifier.verify(call.token)
            return await (self._in_time(endpoint, run) if operation.timeout else self._place(endpoint, run))
        except NotRun as refusal:
            return dropped(call, refusal)
        finally:
            current_run.reset(entered)
            if run.progress and not operation.streams:
                run.progress.close()

    def _place(self, endpoint: _Endpoint, run: Run) -> Awaitable[Reply]:
        if endpoint.in_one_thread:
            return self._invoker.in_turn(run.call, None, self._execute_in_thread, endpoint, run)
        if endpoint.operation.idempotent and (run.call.idempotency_key or run.operation.key_input):
            # It goes on if it is cancelled, as its thread would: the key must stay locked until it ends.
            return asyncio.shield(in_background(self._execute(endpoint, run, self._invoke)))
        if endpoint.on_the_loop or endpoint.operation.streams:
            return self._execute(endpoint, run, self._invoke)
        # In a task, so that the context variables which it takes over from threads end with the call.
        return asyncio.create_task(self._execute(endpoint, run, self._invoke))

    async def _in_time(self, endpoint: _Endpoint, run: Run) -> Reply:
        async def work() -> Reply | None:
            try:
                return await self._place(endpoint, run)
            except NotRun:
                if deadline.met():
                    raise
                return None

        if endpoint.handler is None:
            # Importing it may take longer than any call. A failure comes again, and is reported then.
            with suppress(Exception):
                await self._invoker.threads.run(self._load_handler, endpoint)
        deadline = run.deadline = Deadline(endpoint.operation.timeout or 0)
        run.ctx.deadline = deadline.at
        task = in_background(work())
        if not await deadline.passes_before(task) and (reply := await task):
            return reply
        problem = problem_of(deadline.error())
        report = in_background(self._report(run, problem, None, self._invoke))
        await asyncio.wait([report], timeout=_REPORT_SECONDS)
        return Reply(problem["status"], problem)

    def _load(self, capability: str) -> _Endpoint | None:
        try:
            operation = self.service.operation(capability)
        except KeyError:
            return None
        return self._endpoints.setdefault(capability, _Endpoint(operation))

    def _load_handler(self, endpoint: _Endpoint) -> Function:
        operation = endpoint.operation
        handler = endpoint.handler = Function.of(self._handlers.find(operation.name))
        # Where everything blocks, one hop to a thread does for the handler and the hooks.
        hooks = (*self._callers.hooks, self._observe)
        blocking = [function.blocks for function in (handler, *hooks) if function]
        around = self._around
        endpoint.in_one_thread = (
            not operation.streams and all(blocking) and (not around or around.never_awaits)
        )
        endpoint.on_the_loop = not any(blocking) and not (around and around.blocks)
        return handler

    def _execute_in_thread(self, endpoint: _Endpoint, run: Run) -> Reply:
        return finish(self._execute(endpoint, run, self._invoker.invoke_in_thread))

    async def _execute(self, endpoint: _Endpoint, run: Run, invoke: Invoke) -> Reply:
        operation, call, ctx = run.operation, run.call, run.ctx
        try:
            ctx.caller = call.caller or await self._callers.identify(call, self.state, invoke)
            authorise(operation, ctx, call.offered)
            run.request = check_input(operation, call.read(operation))
            if operation.max_body or operation.receiver:
                settle_body(run)
            handler = endpoint.handler or await self._invoker.threads.run(self._load_handler, endpoint)
            if run.deadline:
                handler = Function(run.deadline.limit(handler.call), handler.blocks)
            if operation.streams:
                items = self._stream(run, handler)
                # A failure before the first item is an ordinary one, with its own status.
                await anext(items)
                return Reply(operation.status, items=items)
            if operation.idempotent and (key := _idempotency_key(run)) is not None:
                reply = await self._answer_once(key, run, handler, invoke)
            elif self._around:
                reply = await self._answer_inside(self._around, run, handler, invoke)
            else:
                reply = await self._answer(run, handler, invoke, call)
        except NotRun:
            raise
        except StreamFailed as failure:
            return Reply(failure.problem["status"], failure.problem)
        except (Exception, SystemExit) as error:
            problem = await self._fail(run, error, invoke)
            return Reply(problem["status"], problem)
        if operation.not_modified:
            reply = unless_held(run, reply)
        await self._report(run, reply.problem, None, invoke)
        return reply

    async def _answer(self, run: Run, handler: Function, invoke: Invoke, turn: Call | None) -> Reply:
        """All that happens inside `around`. `turn` is None if the call holds its turn already."""
        reply = run.once.repeated if run.once else None
        if reply is None:
            reply = reply_with(run.operation, await invoke(turn, handler, run.ctx, run.request))
            if run.once:
                await run.once.keep(reply, for_any_function(invoke))
        if run.deadline:
            run.deadline.meet()
        return reply

    async def _answer_once(self, key: str, run: Run, handler: Function, invoke: Invoke) -> Reply:
        from capsmith.runtime.idempotency.once import Once

        def work() -> Awaitable[Reply]:
            if self._around:
                return self._answer_inside(self._around, run, handler, invoke)
            return self._answer(run, handler, invoke, run.call)

        once = run.once = Once(self.service, run, key, told_by_token=self._callers.share_subjects(run.call))
        return await once.answer(work, for_any_function(invoke), enclosed=self._around is not None)

    async def _answer_inside(self, around: Around, run: Run, handler: Function, invoke: Invoke) -> Reply:
        async def answer(manager: Any, invoke: Invoke) -> Reply:
            async with inside(manager, run.ctx):
                return await self._answer(run, handler, invoke, None)

        async def on_the_loop(manager: Any) -> Reply:
            if not handler.blocks:
                return await answer(manager, self._invoke)
            # The turn comes first, so that a call which waits or is dropped holds no transaction.
            lane = await self._invoker.take_turn(run.call)
            try:
                return await answer(manager, self._invoke)
            finally:
                self._invoker.end_turn(lane)

        def in_one_thread() -> Reply | Awaitable[Reply]:
            manager = around.open(run.ctx, run.request)
            return (
                on_the_loop(manager)
                if is_async(manager)
                else finish(answer(manager, self._invoker.invoke_in_thread))
            )

        if not around.blocks:
            return await on_the_loop(around.open(run.ctx, run.request))
        reply: Reply = await invoke(run.call, Function(in_one_thread, blocks=True))
        return reply

    async def _stream(self, run: Run, handler: Function) -> AsyncGenerator[bytes, None]:
        """Yields an empty item as soon as the handler has produced its first, or has ended."""
        lane, has_thread = lane_of(run.call), handler.blocks or (self._around and self._around.blocks)
        if has_thread:
            await self._stream_threads.acquire(lane, 1)
        waiting, failed = True, False
        items = read_items(run, self._around, handler.call, blocks=handler.blocks)
        if run.deadline:
            items = run.deadline.limit_stream(items)
        try:
            async with aclosing(items):
                async for item in items:
                    if waiting:
                        waiting = False
                        yield b""
                        current_run.set(run)  # Its reader resumes it, after `execute` has returned.
                    yield item
            if waiting:
                yield b""
        except (Exception, SystemExit) as error:
            failed = True
            raise StreamFailed(await self._fail(run, error, self._invoke)) from None
        finally:
            if has_thread:
                self._stream_threads.release(lane, 1)
            if run.progress:
                run.progress.close()
            if not failed:
                await self._report(run, None, None, self._invoke)

    async def _fail(self, run: Run, error: BaseException, invoke: Invoke) -> dict[str, Any]:
        problem, cause = explain(self.service, run, error)
        await self._report(run, problem, cause, invoke)
        return problem

    async def _report(
        self, run: Run, problem: dict[str, Any] | None, cause: str | None, invoke: Invoke
    ) -> None:
        if run.deadline and not run.deadline.first_to_report():
            return
        status = run.operation.status if problem is None else problem["status"]
        outcome = Outcome(status, perf_counter() - run.started, problem)
        log_call(run.ctx, outcome, cause)
        if self.telemetry:
            self.telemetry.describe(run.ctx, outcome)
        if self._observe:
            try:
                await invoke(None, self._observe, run.ctx, outcome)
            except Exception as error:
                fields = {"request_id": run.ctx.request_id, "capability": run.ctx.capability}
                logger.error("observe failed\n%s", describe(error), extra={"fields": fields})


def _idempotency_key(run: Run) -> str | None:
    own = run.operation.key_input
    given = getattr(run.request, run.operation.attributes[own]) if own else None
    return run.call.idempotency_key if given is None else str(given)
