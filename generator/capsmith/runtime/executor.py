"""The one path of every call: authenticate, authorise, validate, call the handler, map errors."""

import asyncio
import contextvars
import inspect
import itertools
import os
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeAlias

from capsmith.runtime.admission import FairSemaphore
from capsmith.runtime.around import Around, inside
from capsmith.runtime.backend import Call, Peer, Reply, StreamFailed
from capsmith.runtime.checking import BrokenDeclaration, check_input, check_output
from capsmith.runtime.conditional import unless_held
from capsmith.runtime.context import ANONYMOUS, Caller, Context, Launch, Outcome
from capsmith.runtime.deadlines import Deadline, in_background
from capsmith.runtime.failures import describe, explain
from capsmith.runtime.handlers import EnvironmentTokens, Handlers
from capsmith.runtime.lifespan import Holder, is_async, open_lifespan
from capsmith.runtime.limits import Limits
from capsmith.runtime.log import ensure_logging, log_call, logger
from capsmith.runtime.portable.blocking import finish
from capsmith.runtime.portable.errors import (
    Forbidden,
    NotFound,
    Unauthenticated,
)
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.problems import (
    InsufficientScope,
    NotRun,
    problem_of,
)
from capsmith.runtime.progress import ProgressRelay
from capsmith.runtime.readiness import Readiness
from capsmith.runtime.request_body import settle_body
from capsmith.runtime.runs import Run, current_run
from capsmith.runtime.service import Service, SetupError
from capsmith.runtime.streams import read_items
from capsmith.runtime.telemetry import find_telemetry
from capsmith.runtime.threads import Threads, adopt, run_on_loop

if TYPE_CHECKING:
    from capsmith.runtime.oidc.verifier import Verifier
    from capsmith.runtime.telemetry.spans import Telemetry

# How long the answer to a late call waits for `observe`, whose thread may be held by late work.
_REPORT_SECONDS = 1
_PROCESS_ID = os.urandom(6).hex()
_request_numbers = itertools.count(1)


def new_request_id() -> str:
    return f"{_PROCESS_ID}-{next(_request_numbers):x}"


def lane_of(call: Call) -> Hashable:
    """Whose turn a call takes. The caller is not yet known, since `authenticate` may need the turn."""
    return call.token or (call.peer.address if call.peer else ""), call.capability


def dropped(call: Call, refusal: NotRun) -> Reply:
    """It is logged but not observed: that would be more work for a server that has too much."""
    problem = problem_of(refusal)
    ctx = Context(call.capability, call.surface, ANONYMOUS, None, call.request_id, bool(call.token))
    waited = perf_counter() - call.peer.arrived if call.peer else 0
    log_call(ctx, Outcome(refusal.status, waited, problem), None)
    return Reply(refusal.status, problem)


@dataclass(frozen=True, slots=True)
class _Function:
    call: Callable[..., Any]
    blocks: bool

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "_Function":
        return cls(
            function, not (inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function))
        )


_Invoke: TypeAlias = Callable[..., Awaitable[Any]]


@dataclass(slots=True)
class _Endpoint:
    operation: Operation
    handler: _Function | None = None  # Loaded by the first call that gets as far as needing it.
    in_one_thread: bool = False
    on_the_loop: bool = False


class Executor:
    def __init__(self, service: Service, launch: Launch, handlers: Handlers | None = None) -> None:
        self.service = service
        self.limits = Limits.of(service)
        self._launch = launch
        self._handlers = handlers = handlers or Handlers.of(service)
        self._authenticate = handlers.authenticate and _Function.of(handlers.authenticate)
        self._from_claims = handlers.caller_from_claims and _Function.of(handlers.caller_from_claims)
        self.verifier = _verifier(service)
        self._observe = handlers.observe and _Function.of(handlers.observe)
        self._around = Around(handlers.around) if handlers.around else None
        self.readiness = Readiness(handlers.ready) if handlers.ready else None
        self._tokens = None if handlers.authenticate else EnvironmentTokens(service)
        self._lifespan = Holder(lambda: open_lifespan(handlers.lifespan, launch))
        self._threads = Threads(self.limits.threads)
        self._turns = FairSemaphore(self.limits.threads, self.limits.queue)
        # A stream may stay open for hours, so none waits for another to end.
        self._stream_threads = FairSemaphore(self.limits.streams, max_waiting=0)
        self._endpoints: dict[str, _Endpoint] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self.state: Any = None
        self.telemetry: Telemetry | None = None

    async def start(self) -> None:
        if self._loop is not None:
            return
        if self._launch.mode == "serve":
            ensure_logging(self.service)
            if self.verifier:
                self.verifier.issuer.keep_fresh()  # So that a wrong setting shows in the log at once.
        self.state = await self._lifespan.enter()
        if self.service.idempotent and self._launch.mode == "serve":
            await self._require_store()
        self.telemetry = find_telemetry(self.service)  # Only now, since the lifespan may configure it.
        self._loop = asyncio.get_running_loop()

    async def _require_store(self) -> None:
        from capsmith.runtime.idempotency.store import store_of

        try:
            store_of(self.state)
        except SetupError:
            await self._lifespan.leave()
            raise

    async def stop(self) -> None:
        self._loop = None
        if self.telemetry and self._launch.mode == "serve":
            await asyncio.to_thread(self.telemetry.flush)
        await self._lifespan.leave()
        self._threads.close()
        if self.readiness:
            self.readiness.close()

    async def identify(self, token: str | None, peer: Peer | None = None) -> Caller:
        """Raises what `authenticate` raises, or `NotRun`."""
        if self._loop is None:
            await self.start()
        call = Call("", "http", lambda _: None, token, peer=peer)
        if token and self.verifier:
            call.verified = await self.verifier.verify(token)
        hook = self._from_claims if call.verified else self._authenticate
        if token and hook and hook.blocks:
            return await asyncio.create_task(self._identify(call, self._invoke))
        return await self._identify(call, self._invoke)

    async def execute(self, call: Call) -> Reply:
        if self._loop is None:
            await self.start()
        endpoint = self._endpoints.get(call.capability) or await self._threads.run(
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
            if self.verifier and call.token:  # Here, since it may wait for keys, which no thread should.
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
            return self._in_turn(run.call, None, self._execute_in_thread, endpoint, run)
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
                await self._threads.run(self._load_handler, endpoint)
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

    def _load_handler(self, endpoint: _Endpoint) -> _Function:
        operation = endpoint.operation
        handler = endpoint.handler = _Function.of(self._handlers.find(operation.name))
        # Where everything blocks, one hop to a thread does for the handler and the hooks.
        hooks = (self._authenticate, self.verifier and self._from_claims, self._observe)
        blocking = [function.blocks for function in (handler, *hooks) if function]
        around = self._around
        endpoint.in_one_thread = (
            not operation.streams and all(blocking) and (not around or around.never_awaits)
        )
        endpoint.on_the_loop = not any(blocking) and not (around and around.blocks)
        return handler

    def _execute_in_thread(self, endpoint: _Endpoint, run: Run) -> Reply:
        return finish(self._execute(endpoint, run, self._invoke_in_thread))

    async def _take_turn(self, call: Call) -> Hashable:
        lane = lane_of(call)
        until_gone = call.until_abandoned or (call.peer.until_gone if call.peer else None)
        await self._turns.acquire(lane, 1, until_gone)
        return lane

    async def _in_turn(
        self, call: Call, context: contextvars.Context | None, function: Callable[..., Any], *arguments: Any
    ) -> Any:
        lane = await self._take_turn(call)
        try:
            return await self._threads.run(function, *arguments, context=context)
        finally:
            self._turns.release(lane, 1)

    async def _invoke(self, call: Call | None, function: _Function, *arguments: Any) -> Any:
        """Without a call it takes no turn, and so is never dropped."""
        if function.blocks:
            context = contextvars.copy_context()
            try:
                if call:
                    result = await self._in_turn(call, context, function.call, *arguments)
                else:
                    result = await self._threads.run(function.call, *arguments, context=context)
            finally:
                adopt(context)
        else:
            result = function.call(*arguments)
        # A plain decorator may hide a coroutine function.
        return await result if inspect.iscoroutine(result) else result

    async def _invoke_in_thread(self, call: Call | None, function: _Function, *arguments: Any) -> Any:
        result = function.call(*arguments)
        if self._loop and inspect.iscoroutine(result):
            return run_on_loop(result, self._loop)
        return result

    async def _identify(self, call: Call, invoke: _Invoke) -> Caller:
        if not (token := call.token):
            return ANONYMOUS
        tenant = call.peer.tenant if call.peer else None
        if (verified := call.verified) is None:
            if self._tokens is not None:
                caller = self._tokens.find(token)
            else:
                caller = _checked("authenticate", await invoke(call, self._authenticate, self.state, token))
        elif not verified.claims:
            caller = None
        elif self._from_claims:
            found = await invoke(call, self._from_claims, self.state, verified.claims, tenant)
            caller = _checked("caller_from_claims", found) and verified.narrow(found)
        else:
            caller = verified.caller(tenant)
        if tenant and caller and caller.tenant != tenant:
            raise Forbidden(f"You cannot act for the tenant {tenant[:100]!r}.")
        return caller or ANONYMOUS

    async def _execute(self, endpoint: _Endpoint, run: Run, invoke: _Invoke) -> Reply:
        operation, call, ctx = run.operation, run.call, run.ctx
        try:
            ctx.caller = call.caller or await self._identify(call, invoke)
            _authorise(operation, ctx, call.offered)
            run.request = check_input(operation, call.read(operation))
            if operation.max_body or operation.receiver:
                settle_body(run)
            handler = endpoint.handler or await self._threads.run(self._load_handler, endpoint)
            if run.deadline:
                handler = _Function(run.deadline.limit(handler.call), handler.blocks)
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

    async def _answer(self, run: Run, handler: _Function, invoke: _Invoke, turn: Call | None) -> Reply:
        """All that happens inside `around`. `turn` is None if the call holds its turn already."""
        reply = run.once.repeated if run.once else None
        if reply is None:
            reply = _reply(run.operation, await invoke(turn, handler, run.ctx, run.request))
            if run.once:
                await run.once.keep(reply, _for_any_function(invoke))
        if run.deadline:
            run.deadline.meet()
        return reply

    async def _answer_once(self, key: str, run: Run, handler: _Function, invoke: _Invoke) -> Reply:
        from capsmith.runtime.idempotency.once import Once

        def work() -> Awaitable[Reply]:
            if self._around:
                return self._answer_inside(self._around, run, handler, invoke)
            return self._answer(run, handler, invoke, run.call)

        told_by_token = self._tokens is not None and run.call.verified is None
        once = run.once = Once(self.service, run, key, told_by_token=told_by_token)
        return await once.answer(work, _for_any_function(invoke), enclosed=self._around is not None)

    async def _answer_inside(self, around: Around, run: Run, handler: _Function, invoke: _Invoke) -> Reply:
        async def answer(manager: Any, invoke: _Invoke) -> Reply:
            async with inside(manager, run.ctx):
                return await self._answer(run, handler, invoke, None)

        async def on_the_loop(manager: Any) -> Reply:
            if not handler.blocks:
                return await answer(manager, self._invoke)
            # The turn comes first, so that a call which waits or is dropped holds no transaction.
            lane = await self._take_turn(run.call)
            try:
                return await answer(manager, self._invoke)
            finally:
                self._turns.release(lane, 1)

        def in_one_thread() -> Reply | Awaitable[Reply]:
            manager = around.open(run.ctx, run.request)
            return (
                on_the_loop(manager) if is_async(manager) else finish(answer(manager, self._invoke_in_thread))
            )

        if not around.blocks:
            return await on_the_loop(around.open(run.ctx, run.request))
        reply: Reply = await invoke(run.call, _Function(in_one_thread, blocks=True))
        return reply

    async def _stream(self, run: Run, handler: _Function) -> AsyncGenerator[bytes, None]:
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

    async def _fail(self, run: Run, error: BaseException, invoke: _Invoke) -> dict[str, Any]:
        problem, cause = explain(self.service, run, error)
        await self._report(run, problem, cause, invoke)
        return problem

    async def _report(
        self, run: Run, problem: dict[str, Any] | None, cause: str | None, invoke: _Invoke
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


def _verifier(service: Service) -> "Verifier | None":
    if not (service.setting("OIDC_ISSUER") or service.setting("OIDC_AUDIENCE")):
        return None
    from capsmith.runtime.oidc.verifier import Verifier

    return Verifier(service)


def _idempotency_key(run: Run) -> str | None:
    own = run.operation.key_input
    given = getattr(run.request, run.operation.attributes[own]) if own else None
    return run.call.idempotency_key if given is None else str(given)


def _for_any_function(invoke: _Invoke) -> _Invoke:
    return lambda function, *arguments: invoke(None, _Function.of(function), *arguments)


def _checked(hook: str, caller: object) -> Caller | None:
    if caller is not None and not isinstance(caller, Caller):
        raise BrokenDeclaration(f"{hook} must return a Caller or None, not {type(caller).__name__}")
    return caller


def _authorise(operation: Operation, ctx: Context, offered: bool) -> None:
    caller = ctx.caller
    if not caller.may(operation.access) or (operation.tenant_required and caller.anonymous):
        if caller.anonymous:
            raise Unauthenticated("The token is not valid." if ctx.token_presented else "A token is needed.")
        if caller.could(operation.access) and offered and (caller.tenant or not operation.tenant_required):
            raise InsufficientScope(operation.name, operation.access)
        raise Forbidden(f"{operation.name} needs the permission {operation.access}.")
    if not offered:
        raise Forbidden(f"{operation.name} is not offered in this session.")
    if operation.tenant_required and not caller.tenant:
        hint = " Name one with --tenant." if caller.local else ""
        if caller.tenants:
            hint = f" Choose one of {', '.join(caller.tenants)}, with --tenant or the header Acting-Tenant."
        raise Forbidden(f"{operation.name} needs a caller who acts for a tenant.{hint}")


def _reply(operation: Operation, result: Any) -> Reply:
    if operation.answer == "none":
        if result is not None:
            raise BrokenDeclaration(f"{operation.name} declares no output, but its handler returned one")
        return Reply(operation.status)
    shape = operation.output_shape
    output = check_output(shape, result)
    if operation.answer == "file":
        return Reply(operation.status, document=_with_raw_file(operation, output))
    return Reply(operation.status, body=shape.to_json(output))


def _with_raw_file(operation: Operation, output: Any) -> dict[str, Any]:
    """Spares a download the trip through base64."""
    if operation.output_key is None:
        return dict(output)
    fields = type(output).model_fields
    name = next(name for name, field in fields.items() if (field.alias or name) == operation.output_key)
    rest: dict[str, Any] = output.model_dump(mode="json", exclude_unset=True, exclude={name})
    return rest | {operation.output_key: dict(getattr(output, name))}
