"""The errors that every service has, and the ways that a call can fail without an answer."""

from collections.abc import Mapping
from typing import Any, ClassVar, TypedDict

# What every problem document has, and so no error's own field can be called.
PROBLEM_MEMBERS = frozenset({"type", "title", "status", "detail", "instance", "code"})


class ApiError(Exception):
    """Raised by a handler to refuse a call, and by a client when a call was refused.

    A client raises this class itself for a code that it does not know.
    """

    code: str = "error"
    status: int = 500
    body: Any = None
    """In a client: the answer as it came, parsed if it was JSON."""
    headers: Mapping[str, str] = {}
    retry_after: float | None = None
    """In a client: the seconds that the server asked it to wait."""

    _detail: ClassVar[str] = ""
    _model: ClassVar[str | None] = None  # The record of its fields, by its name in `models`.
    _in_headers: ClassVar[tuple[Any, ...]] = ()  # A `Parameter` for each field that travels as a header.

    def __init__(self, detail: str | None = None, **fields: Any) -> None:
        self.detail = detail or self._detail
        self.fields = fields
        vars(self).update(fields)
        super().__init__(self.detail)

    def __str__(self) -> str:
        return f"{self.status} {self.code}: {self.detail}".removesuffix(": ")

    def __reduce__(self) -> tuple[Any, ...]:
        # The default would call `__init__` without the required fields.
        return type(self).__new__, (type(self), *self.args), vars(self)


class FieldError(TypedDict):
    field: str
    message: str


class InvalidInput(ApiError):
    code = "invalid_input"
    status = 400
    _detail = "The input is not valid."
    errors: list[FieldError]

    def __init__(self, detail: str | None = None, *, errors: list[FieldError] | None = None) -> None:
        super().__init__(detail, errors=errors or [])

    @classmethod
    def at(cls, field: str, message: str) -> "InvalidInput":
        """The error for one field; an empty name stands for the whole input."""
        return cls(errors=[{"field": field, "message": message}])

    def __str__(self) -> str:
        causes = (f"{error['field'] or 'input'}: {error['message']}" for error in self.errors)
        return "\n  ".join((super().__str__(), *causes))


class Unauthenticated(ApiError):
    code = "unauthenticated"
    status = 401
    _detail = "A valid token is needed."


class Forbidden(ApiError):
    code = "forbidden"
    status = 403
    _detail = "The caller may not do this."


class NotFound(ApiError):
    code = "not_found"
    status = 404
    _detail = "Nothing is here."


class MethodNotAllowed(ApiError):
    code = "method_not_allowed"
    status = 405
    _detail = "This route does not take this method."


class TooLarge(ApiError):
    code = "too_large"
    status = 413
    _detail = "The request is too large."


class Internal(ApiError):
    code = "internal"
    status = 500
    _detail = "The service failed."


BUILT_IN: dict[str, type[ApiError]] = {
    error.code: error
    for error in (InvalidInput, Unauthenticated, Forbidden, NotFound, MethodNotAllowed, TooLarge, Internal)
}


class UnexpectedResponse(ApiError):
    """Neither the declared output nor a problem document: a proxy's page, or another API's own error."""

    code = "unexpected_response"


class TransportError(Exception):
    """No whole answer came. A write may or may not have happened."""

    idempotency_key: str | None = None
    """Of an idempotent write. To learn the outcome, repeat the call with it."""


class Unreachable(TransportError):
    """No connection was made, so the server saw nothing."""


class TimedOut(TransportError):
    """The server did not answer in time."""
