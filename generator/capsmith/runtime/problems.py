"""Errors as RFC 9457 problem documents."""

from http import HTTPStatus
from typing import Any

from capsmith.runtime.checking import check_output
from capsmith.runtime.portable.errors import ApiError, Forbidden, Internal
from capsmith.runtime.portable.idempotency import IN_PROGRESS
from capsmith.runtime.portable.validation import shape_of
from capsmith.runtime.secrets import hide, secrets_in
from capsmith.runtime.service import Service

MEDIA_TYPE = "application/problem+json"

_TITLES = {status.value: status.phrase for status in HTTPStatus} | {
    # Python's own names for these changed in 3.13.
    413: "Content Too Large",
    416: "Range Not Satisfiable",
    422: "Unprocessable Content",
}


# A spec's codes cannot hold a dot, so no handler can answer with one of these.
class NotReady(ApiError):
    code = "server.not_ready"
    status = 503
    _detail = "The service cannot do its work now."


class DeadlineExceeded(ApiError):
    code = "server.deadline_exceeded"
    status = 504


class RangeNotSatisfiable(ApiError):
    code = "server.range_not_satisfiable"
    status = 416
    _detail = "The range starts past the end of the file."


class InProgress(ApiError):
    code = IN_PROGRESS
    status = 409
    _detail = "A call with this idempotency key is still under way. Repeat this one to get its answer."


class AnswerWithheld(ApiError):
    code = "idempotency.answer_withheld"
    status = 410
    _detail = "A call with this idempotency key has been made, and its answer cannot be given again."


class KeyReused(ApiError):
    code = "idempotency.key_reused"
    status = 422
    _detail = "This idempotency key was used with other input. Nothing was done: a new call needs a new key."


class NotRun(ApiError):
    """The server dropped a call before its handler began."""


class Overloaded(NotRun):
    code = "server.overloaded"
    status = 503
    _detail = "The server has too many calls waiting. This one did not run, and can be sent again."


class IssuerUnavailable(NotRun):
    code = "server.issuer_unavailable"
    status = 503
    _detail = "The identity provider's keys cannot be fetched now, so the token could not be checked."


class CallerLeft(NotRun):
    code = "server.caller_left"
    status = 408
    _detail = "The request did not arrive in time."


class InsufficientScope(Forbidden):
    """The caller's roles allow it, so a token with more scope would."""

    def __init__(self, what: str, *scopes: str) -> None:
        scope = " ".join(sorted(scopes))
        super().__init__(f"{what} needs a token with the scope {scope}.", scope=scope)


def missing_scope(problem: dict[str, Any]) -> str | None:
    return problem.get("scope") if problem["code"] == InsufficientScope.code else None


def problem_of(error: ApiError, **fields: Any) -> dict[str, Any]:
    """The document of an error that has no declared fields."""
    return {
        "type": "about:blank",
        "title": _TITLES.get(error.status, "Error"),
        "status": error.status,
        "detail": str(error.detail or error.code.replace("_", " ").capitalize() + "."),
        "code": error.code,
        **(error.fields if error.code == "invalid_input" or isinstance(error, InsufficientScope) else fields),
    }


def internal_problem(request_id: str) -> dict[str, Any]:
    return problem_of(Internal(f"The service failed. Its log has more, under {request_id}."))


def declared_problem(service: Service, error: ApiError) -> dict[str, Any]:
    """The document of any error, with its fields checked like an output."""
    if error._model is None:
        return problem_of(error)
    model = getattr(service.module("models"), error._model)
    given = {
        name: value
        for name, value in error.fields.items()
        if value is not None or model.model_fields[name].is_required()
    }
    shape = shape_of(model)
    checked = check_output(shape, given)
    return problem_of(error, **hide(shape.to_document(checked), secrets_in(checked)))
