"""The headers `Deprecation` (RFC 9745) and `Sunset` (RFC 8594), and the client's warning."""

import inspect
import warnings
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache

from .operation import Operation


@cache
def deprecation_headers(operation: Operation) -> list[tuple[bytes, bytes]]:
    from email.utils import format_datetime

    # The header is a date. Without one, any in the past says that it holds now.
    since = _midnight(operation.deprecated_on).timestamp() if operation.deprecated_on else 0
    headers = [(b"deprecation", b"@%d" % since)]
    if operation.sunset:
        headers.append((b"sunset", format_datetime(_midnight(operation.sunset), usegmt=True).encode()))
    return headers


def _midnight(day: str) -> datetime:
    return datetime.fromisoformat(day).replace(tzinfo=UTC)


def warn_if_declared(operation: Operation) -> None:
    if operation.deprecated is not None:
        _warn(operation, operation.deprecated, operation.sunset)


def warn_if_announced(operation: Operation, headers: Mapping[str, str]) -> None:
    """Of what a newer server says, and this client's spec did not."""
    sunset = headers.get("sunset") if operation.sunset is None else None
    if sunset or (operation.deprecated is None and "deprecation" in headers):
        _warn(operation, "", sunset)


def _warn(operation: Operation, advice: str, sunset: str | None) -> None:
    sentences = (f"{operation.name} is deprecated.", advice, sunset and f"It will be removed on {sunset}.")
    # The warning belongs to the first line outside the generated package.
    package, frame, level = __name__.partition(".")[0], inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == package:
        frame, level = frame.f_back, level + 1
    warnings.warn(" ".join(filter(None, sentences)), DeprecationWarning, stacklevel=level)
