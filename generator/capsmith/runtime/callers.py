"""Who is calling, and whether they may."""

import asyncio
import contextvars
from time import perf_counter
from typing import TYPE_CHECKING, Any

from capsmith.runtime.backend import Call
from capsmith.runtime.checking import BrokenDeclaration
from capsmith.runtime.context import ANONYMOUS, Caller, Context
from capsmith.runtime.handlers import EnvironmentTokens, Handlers
from capsmith.runtime.invoking import Function, Invoke
from capsmith.runtime.portable.errors import Forbidden, Unauthenticated
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.problems import InsufficientScope, NotRun
from capsmith.runtime.runs import Run, current_run
from capsmith.runtime.service import Service
from capsmith.runtime.threads import adopt

if TYPE_CHECKING:
    from capsmith.runtime.oidc.verifier import Verifier


class Callers:
    def __init__(self, service: Service, handlers: Handlers) -> None:
        self.verifier = _verifier(service)
        self._authenticate = handlers.authenticate and Function.of(handlers.authenticate)
        self._from_claims = handlers.caller_from_claims and Function.of(handlers.caller_from_claims)
        self._tokens = None if handlers.authenticate else EnvironmentTokens(service)
        self.hooks = (self._authenticate, self.verifier and self._from_claims)

    def share_subjects(self, call: Call) -> bool:
        """The environment's tokens of one role do."""
        return self._tokens is not None and call.verified is None

    async def identify(self, call: Call, state: Any, invoke: Invoke) -> Caller:
        if not (token := call.token):
            return ANONYMOUS
        if call.identified:
            return call.identified()
        tenant = call.peer.tenant if call.peer else None
        if (verified := call.verified) is None:
            if self._tokens is not None:
                caller = self._tokens.find(token)
            else:
                caller = _checked("authenticate", await invoke(call, self._authenticate, state, token))
        elif not verified.claims:
            caller = None
        elif self._from_claims:
            found = await invoke(call, self._from_claims, state, verified.claims, tenant)
            caller = _checked("caller_from_claims", found) and verified.narrow(found)
        else:
            caller = verified.caller(tenant)
        if tenant and caller and caller.tenant != tenant:
            raise Forbidden(f"You cannot act for the tenant {tenant[:100]!r}.")
        return caller or ANONYMOUS

    async def verify_and_identify(self, call: Call, state: Any, invoke: Invoke) -> Caller:
        if self.verifier and call.token:
            call.verified = await self.verifier.verify(call.token)
        return await self.identify(call, state, invoke)

    async def admits(self, call: Call, operation: Operation, state: Any, invoke: Invoke) -> bool:
        """Whether to receive a large input. The call keeps this caller, even if the token expires."""
        ctx = Context(operation.name, call.surface, request_id=call.request_id)

        async def identify() -> Caller:
            entered = current_run.set(Run(operation, call, ctx, perf_counter()))  # For the hook's log.
            try:
                return await self.verify_and_identify(call, state, invoke)
            finally:
                current_run.reset(entered)

        def identified() -> Caller:
            run = current_run.get()
            adopt(variables)
            current_run.set(run)
            return task.result()

        # Set aside until the handler runs, since a connection keeps the variables of the task that reads it.
        variables = contextvars.copy_context()
        task = asyncio.create_task(identify(), context=variables)
        try:
            ctx.caller = await task
            authorise(operation, ctx, call.offered)
        except NotRun:
            raise
        except Exception:
            return False
        finally:
            call.identified = identified
        return True


def _verifier(service: Service) -> "Verifier | None":
    if not (service.setting("OIDC_ISSUER") or service.setting("OIDC_AUDIENCE")):
        return None
    from capsmith.runtime.oidc.verifier import Verifier

    return Verifier(service)


def _checked(hook: str, caller: object) -> Caller | None:
    if caller is not None and not isinstance(caller, Caller):
        raise BrokenDeclaration(f"{hook} must return a Caller or None, not {type(caller).__name__}")
    return caller


def authorise(operation: Operation, ctx: Context, offered: bool) -> None:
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
