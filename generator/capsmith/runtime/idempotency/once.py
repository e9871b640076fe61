"""One call with an idempotency key: it runs, or gets the first answer, or is refused.

The key is locked before `around` and unlocked after it. A lock ends with its process, so a crash leaves
nothing to wait for. Should a lock be lost, the store refuses a second record, which rolls that call back.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeAlias

from capsmith.runtime.backend import Reply
from capsmith.runtime.failures import describe, explain
from capsmith.runtime.idempotency.records import LARGEST_ANSWER, Record, Seal, fingerprint, holder_of
from capsmith.runtime.idempotency.store import store_of
from capsmith.runtime.log import logger
from capsmith.runtime.portable.errors import ApiError, Forbidden, InvalidInput
from capsmith.runtime.portable.idempotency import HEADER, read_key
from capsmith.runtime.problems import AnswerWithheld, InProgress, KeyReused, NotRun, problem_of
from capsmith.runtime.runs import Run
from capsmith.runtime.service import Service

# Runs a plain or an async function where it belongs: in a thread, or on the loop.
Invoke: TypeAlias = Callable[..., Awaitable[Any]]

# Refusals that say "not like this" or "not now". They leave the key free, as a failure of the server does.
_NOT_FINAL = (400, 401, 403, 408, 425, 429)
_SHORTEST_UNGUESSABLE = 32


class _Overtaken(Exception):
    """Another call has saved an answer under this key."""


class Once:
    def __init__(self, service: Service, run: Run, key: str, *, told_by_token: bool) -> None:
        """`told_by_token` is for callers who share a subject, as the environment's tokens of one role do."""
        ctx, token = run.ctx, run.call.token
        self._service = service
        self._run = run
        self._store = store_of(ctx.state)
        ctx.idempotency_key = key = read_key(key)
        caller = ctx.caller
        token = None if caller.anonymous else token
        if run.operation.holds_secrets and not token and len(key) < _SHORTEST_UNGUESSABLE:
            raise InvalidInput.at(
                HEADER,
                "Without a token, only the key protects this call's secrets: "
                f"use a random one of at least {_SHORTEST_UNGUESSABLE} characters, such as a UUID",
            )
        who = None if caller.anonymous else [caller.subject, caller.tenant, caller.local]
        holder = holder_of(token, service.name) if token and told_by_token else None
        self._seal = Seal(run.operation, [service.name, who, holder], key, token)
        self._fingerprint = ""
        self._unsaved: Reply | None = None
        self.repeated: Reply | None = None  # It is given inside `around`, which may refuse this caller now.

    async def answer(self, work: Callable[[], Awaitable[Reply]], invoke: Invoke, *, enclosed: bool) -> Reply:
        """`work` runs `around`, if the call is `enclosed` by one, and the handler."""
        digest = self._seal.digest
        self._fingerprint = await self._compute(invoke, fingerprint, self._run.operation, self._run.request)
        locked = await invoke(self._store.lock, digest)
        try:
            # Even without the lock, which may be another repeat's.
            stored = await invoke(self._store.find, digest)
            if stored is None:
                return await self._first(work, invoke, enclosed) if locked else _refusal(InProgress())
        finally:
            if locked:
                await self._or_log("unlocked", invoke(self._store.unlock, digest))
        first = self._judge(await invoke(self._seal.open, stored))
        if isinstance(first, ApiError):
            return _refusal(first)
        self.repeated, self._run.ctx.replayed = replace(first, replayed=True), True
        return await work()

    async def keep(self, reply: Reply, invoke: Invoke) -> None:
        """Called inside `around`, with the handler's checked answer."""
        scoped = self._run.ctx.scoped
        if not self._store.shares_transaction or scoped is None:
            self._unsaved = reply
        elif not await self._save(reply, scoped, invoke):
            raise _Overtaken

    async def _first(self, work: Callable[[], Awaitable[Reply]], invoke: Invoke, enclosed: bool) -> Reply:
        try:
            return await work()
        except _Overtaken:
            return _refusal(InProgress())
        except BaseException as error:
            # Without `around` nothing is rolled back, so an answer that came after the timeout stands.
            if enclosed or self._unsaved is None:
                self._unsaved = self._final_refusal(error)
            raise
        finally:
            if self._unsaved:
                await self._or_log("saved", self._save(self._unsaved, None, invoke))

    def _final_refusal(self, error: BaseException) -> Reply | None:
        if isinstance(error, NotRun) or not isinstance(error, Exception):
            return None
        problem, _ = explain(self._service, self._run, error)
        status = problem["status"]
        return Reply(status, problem) if status < 500 and status not in _NOT_FINAL else None

    def _judge(self, record: Record | None) -> Reply | ApiError:
        if record is None:
            return AnswerWithheld(
                "A call with this key has been made. Its answer has been erased, or involves a secret "
                "and is given only to the token that made the call."
            )
        if record.fingerprint != self._fingerprint:
            return KeyReused()
        # The handler may have gone by any of them, and is not asked again.
        if not record.permissions <= self._run.ctx.caller.permissions:
            return Forbidden("This call was made with permissions that you no longer have.")
        return record.reply or AnswerWithheld(
            f"This call succeeded. Its answer was over {LARGEST_ANSWER // 2**20} MiB, and was not kept."
        )

    async def _save(self, reply: Reply, scoped: Any, invoke: Invoke) -> bool:
        record = Record(self._fingerprint, frozenset(self._run.ctx.caller.permissions), reply)
        sealed = await self._compute(invoke, self._seal.close, record)
        return bool(await invoke(self._store.save, self._seal.digest, sealed, scoped))

    async def _compute(self, invoke: Invoke, function: Callable[..., Any], *arguments: Any) -> Any:
        """Files and scrypt need a thread. The rest takes no longer than the checks, which run here too."""
        operation = self._run.operation
        is_slow = operation.raw_files or operation.answer == "file" or operation.holds_secrets
        return await invoke(function, *arguments) if is_slow else function(*arguments)

    async def _or_log(self, done: str, step: Awaitable[Any]) -> None:
        """The call has had its effect by now, and its caller must hear of that."""
        try:
            await step
        except Exception as error:
            fields = {"request_id": self._run.ctx.request_id, "capability": self._run.ctx.capability}
            logger.error("an idempotency key was not %s\n%s", done, describe(error), extra={"fields": fields})


def _refusal(error: ApiError) -> Reply:
    return Reply(error.status, problem_of(error))
