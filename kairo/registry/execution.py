"""What `render` and `run` share: the caller's context, the kernel's errors, and the logs."""

from collections.abc import Callable
from time import perf_counter
from typing import Any, Literal, TypeVar

from capsmith.runtime import Context
from kairo import kernel
from kairo.identity.access import rendering_actor, require
from kairo.identity.actors import Actor
from kairo.installation import installation_of
from kairo.logs.audit import Origin
from kairo.logs.writer import Entry
from kairo.registry.settings import value_of
from kairo.registry.versions import Choice, choose
from kairo.setting_keys import RENDER_LOGGING
from kairo.storage.columns import now
from kairo.storage.database import Row
from kairo_api import errors
from kairo_api.models import Problem

_T = TypeVar("_T")
_TENANT_KEYS = frozenset({"tenant_id", "tenant_name", "tenant_role"})


class Execution:
    """One render or run. Its records name the prompt and the outcome, never a value or the text."""

    def __init__(
        self, ctx: Context, operation: Literal["render", "run"], key: str, tenant: str | None = None
    ) -> None:
        self._started = perf_counter()
        self._ctx = ctx
        self._operation = operation
        self._key = key
        self._actor = rendering_actor(ctx, tenant)
        self._logs = installation_of(ctx).logs
        self._choice: Choice | None = None
        self._label: str | None = None
        # For a failure that is an answer rather than an error, as that of a validation step is.
        self.failure: str | None = None

    def perform(
        self,
        work: Callable[[Choice, dict[str, Any]], _T],
        version: int | None = None,
        label: str | None = None,
        subject: str | None = None,
        use_context: bool = True,
    ) -> _T:
        """Call `work` with the chosen version and the context's values, and log how it ended."""
        if not use_context:
            require(self._ctx, "kairo.prompt.preview", "Turning `use_context` off")
        self._label, tenant = label, self._actor.tenant
        try:
            self._choice = choice = choose(self._logs.database, self._key, tenant, version, label, subject)
            choice.require_live()
            result = work(choice, context_of(self._actor) if use_context else {})
        except errors.DatabaseUnavailable:
            raise
        except Exception as failure:
            error = self._declared(failure, use_context)
            names = {name: getattr(error, name) for name in ("missing", "mistyped") if hasattr(error, name)}
            self._log(error.code if isinstance(error, errors.ApiError) else "internal", names)
            if error is failure:
                raise
            raise error from None
        self._log(self.failure, {})
        return result

    def _declared(self, error: Exception, use_context: bool) -> Exception:
        match error:
            case kernel.InvalidValues():
                detail = str(error)
                if use_context and self._actor.tenant is None and _TENANT_KEYS.intersection(error.missing):
                    detail += " A tenant's values need a session in a tenant, or `tenant` (--tenant)."
                return errors.PlaceholderValidationFailed(
                    detail,
                    missing=error.missing,
                    mistyped=error.mistyped,
                    problems=[Problem(**vars(problem)) for problem in error.problems],
                )
            case kernel.TooLarge():
                return errors.RenderTooLarge(str(error))
            case kernel.NotRenderable():
                return errors.ModeNotImplemented(str(error))
            case kernel.NotRunnable():
                return errors.NothingToRun(str(error))
        return error

    def _log(self, error: str | None, details: Row) -> None:
        choice, tenant = self._choice, self._actor.tenant
        version = choice.version if choice else None
        execution = event = None
        if choice.logged if choice else value_of(self._logs.database, RENDER_LOGGING, tenant):
            execution = {
                "at": now(),
                "key": self._key,
                "version": version,
                "selected_by": choice.selected_by if choice else None,
                "label": self._label,
                "arm": choice.arm if choice else None,
                "operation": self._operation,
                "actor": self._actor.subject,
                "tenant": tenant,
                "outcome": "failed" if error else "succeeded",
                "error": error,
                "duration_ms": round((perf_counter() - self._started) * 1000, 3),
                "request_id": self._ctx.request_id,
            }
        if error:
            details = {"error": error, "version": version, **details}
            action = f"prompt.{self._operation}.failed"
            event = Origin.of(self._ctx).event(action, "failed", self._key, tenant, details)
        if execution or event:
            self._logs.add(Entry(execution, event))


def context_of(actor: Actor) -> dict[str, Any]:
    return {
        "tenant_id": actor.tenant,
        "tenant_name": actor.tenant_name,
        "tenant_role": actor.tenant_role,
        "actor_id": actor.id,
        "actor_name": actor.name,
        "actor_email": actor.subject if actor.session_id or actor.identity else None,
        "portal_role": actor.portal_role,
        "capabilities": sorted(actor.permissions),
    }


CONTEXT_KEYS = frozenset(context_of(Actor("", id="", name="")))
