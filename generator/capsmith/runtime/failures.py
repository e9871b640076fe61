"""What the caller and the log are told of an error that ends a call."""

import traceback
from typing import Any

from capsmith.runtime.checking import BrokenDeclaration
from capsmith.runtime.portable.errors import BUILT_IN, Internal
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.problems import declared_problem, internal_problem, problem_of
from capsmith.runtime.runs import Run
from capsmith.runtime.secrets import hide
from capsmith.runtime.service import Service, SetupError


def explain(service: Service, run: Run, error: BaseException) -> tuple[dict[str, Any], str | None]:
    """The problem document, and for an unexpected error its cause. Neither holds a secret."""
    if run.deadline and not run.deadline.met():
        return problem_of(run.deadline.error()), None
    answer = _declared(service, run.operation, error)
    if isinstance(answer, dict):
        shown = answer.keys() - {"type", "title", "status", "code"}
        return answer | {key: hide(answer[key], run.secrets()) for key in shown}, None
    cause = hide(describe(answer), run.secrets(any_token=True))
    if isinstance(answer, SetupError) and run.ctx.surface == "cli":
        return problem_of(Internal(cause)), None  # The caller is the one who can put it right.
    return internal_problem(run.ctx.request_id), cause


def describe(error: BaseException) -> str:
    if isinstance(error, BrokenDeclaration | SetupError):
        return str(error)
    frames = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next  # The way to the handler is always the same.
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def _declared(service: Service, operation: Operation, error: Any) -> dict[str, Any] | BaseException:
    """The error's problem document, or else why the capability may not answer with it."""
    # One with a body came from a client: it is another service's answer, and not this one's.
    if not isinstance(error, service.api_errors) or error.body is not None:
        unexpected: BaseException = error
        return unexpected
    if error.code not in (*BUILT_IN, *operation.errors, *service.errors):
        return BrokenDeclaration(f"{operation.name} does not list {error.code} in its errors")
    try:
        return declared_problem(service, error)
    except Exception as broken:
        return broken
