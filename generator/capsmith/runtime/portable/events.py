"""Standard Webhooks: the signature, and a receiver's reading of a request."""

import base64
import hmac
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Protocol, TypeAlias

from pydantic_core import ValidationError, from_json

from .checks import TEXT_FORMATS
from .validation import CLIENT_RULES, Shape, field_errors, shape_of

ID, TIMESTAMP, SIGNATURE = "webhook-id", "webhook-timestamp", "webhook-signature"
SECRET_PREFIX = "whsec_"
TOLERANCE = 300

Secrets: TypeAlias = str | Sequence[str]


class Headers(Protocol):
    def items(self) -> Iterable[tuple[str, str]]: ...


class InvalidEvent(Exception):
    """The request is not a fresh, genuine event. Answer it with status 400."""


@dataclass(frozen=True, kw_only=True)
class BaseEvent:
    id: str
    """The same in each attempt to deliver this event."""
    timestamp: datetime
    """When it happened, or else when it was sent."""


@dataclass(frozen=True, kw_only=True)
class UnknownEvent(BaseEvent):
    """A genuine event of a type that this package does not know. Its data is plain JSON."""

    type: str
    data: Any


@dataclass(frozen=True)
class Payload:
    annotation: Any
    envelope: bool = True

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.annotation)


def signatures(secrets: Secrets, id: str, timestamp: str, body: bytes) -> list[str]:
    """One for each secret."""
    content = f"{id}.{timestamp}.".encode(errors="replace") + body
    listed = secrets if isinstance(secrets, list | tuple) and secrets else [secrets]
    return [f"v1,{base64.b64encode(hmac.digest(_key(one), content, 'sha256')).decode()}" for one in listed]


def _key(secret: object) -> bytes:
    text = secret.strip().removeprefix(SECRET_PREFIX).rstrip("=") if isinstance(secret, str) else ""
    if not re.fullmatch("[A-Za-z0-9+/]+", text) or len(text) % 4 == 1:
        raise ValueError(f"A webhook secret is {SECRET_PREFIX} and then base64. This one is empty or is not.")
    return base64.b64decode(text + "==")


def read_event(
    events: Mapping[str, tuple[type[BaseEvent], Payload]],
    body: bytes | str,
    headers: Headers,
    secrets: Secrets,
    tolerance: float,
    name: str | None,
) -> Any:
    if not isinstance(body, bytes | bytearray | str):
        raise TypeError("The signature covers the body's exact bytes: pass those, and not parsed JSON.")
    raw = body.encode(errors="replace") if isinstance(body, str) else bytes(body)
    id, timestamp = _authenticate(raw, headers, secrets, tolerance)
    try:
        document = from_json(raw, allow_inf_nan=False)
    except ValueError:
        raise InvalidEvent("The body is not JSON.") from None
    envelope = document if isinstance(document, dict) else {}
    name = name or (envelope["type"] if isinstance(envelope.get("type"), str) else "")
    with suppress(ValueError):
        stated = TEXT_FORMATS["date-time"].parse(str(envelope.get("timestamp")))
        timestamp = stated if stated.tzinfo else timestamp
    if name not in events:
        return UnknownEvent(id=id, timestamp=timestamp, type=name, data=envelope.get("data", document))
    event: Any
    event, payload = events[name]
    try:
        data = payload.shape.read(envelope.get("data") if payload.envelope else document, CLIENT_RULES)
    except ValidationError as error:
        causes = "; ".join(
            f"{found['field'] or 'value'}: {found['message']}" for found in field_errors(error, payload.shape)
        )
        raise InvalidEvent(f"The payload of {name} is not as declared: {causes}") from None
    return event(id=id, timestamp=timestamp, data=data)


def _authenticate(body: bytes, headers: Headers, secrets: Secrets, tolerance: float) -> tuple[str, datetime]:
    """The message's id, and when it was sent."""
    given = {name.lower(): value for name, value in headers.items()}
    id, sent, signed = (given.get(name) or "" for name in (ID, TIMESTAMP, SIGNATURE))
    # First, so that a bad secret is never taken for a bad request.
    expected = signatures(secrets, id, sent, body)
    for name in (ID, TIMESTAMP, SIGNATURE):
        if not given.get(name):
            raise InvalidEvent(f"The header {name} is missing.")
    if not re.fullmatch("[0-9]{1,11}", sent):
        raise InvalidEvent(f"The header {TIMESTAMP} is not a time in seconds.")
    offered = [one for one in signed.split() if one.isascii()]
    if not any(hmac.compare_digest(one, other) for one in offered for other in expected):
        raise InvalidEvent("No signature matches. Check the secret, and pass the body exactly as it came.")
    age = time.time() - int(sent)
    if not abs(age) <= tolerance:
        raise InvalidEvent(
            f"The timestamp is too {'old' if age > 0 else 'new'}: over {tolerance:g} s from now."
        )
    return id, datetime.fromtimestamp(int(sent), UTC)
