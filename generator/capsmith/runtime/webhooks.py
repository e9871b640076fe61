"""The server's end of Standard Webhooks. Delivery is the service's own business."""

import base64
import re
import secrets
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from pydantic_core import to_json

from capsmith.runtime.checking import check_output
from capsmith.runtime.portable.events import (
    ID,
    SECRET_PREFIX,
    SIGNATURE,
    TIMESTAMP,
    Payload,
    Secrets,
    signatures,
)

__all__ = ["Message", "Payload", "Secrets", "new_secret", "sign", "signed_message"]


@dataclass(frozen=True)
class Message:
    """An event, ready to POST. The headers expire: for a later attempt, `sign` the id and the body again."""

    id: str
    body: bytes = field(repr=False)
    headers: dict[str, str] = field(repr=False)


def new_secret() -> str:
    """A secret for one endpoint of one customer."""
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def sign(id: str, body: bytes | str, secret: Secrets) -> dict[str, str]:
    """The headers for an attempt to deliver this body now, with a signature for each secret."""
    # A dot would make it unclear where the id ends in what is signed.
    if not re.fullmatch("[!-~]+", id) or "." in id:
        raise ValueError("An event's id is printable ASCII, without spaces or dots.")
    now = str(int(time.time()))
    signed = " ".join(signatures(secret, id, now, body.encode() if isinstance(body, str) else body))
    return {"content-type": "application/json", ID: id, TIMESTAMP: now, SIGNATURE: signed}


def signed_message(
    name: str, declared: Payload, payload: Any, secret: Secrets, id: str | None, timestamp: datetime | None
) -> Message:
    body = declared.shape.to_json(check_output(declared.shape, payload, f"the payload of {name}"))
    if timestamp and timestamp.utcoffset() is None:
        raise ValueError("An event's timestamp needs a time zone.")
    if declared.envelope:
        happened = (timestamp or datetime.now(UTC)).astimezone(UTC)
        body = b'{"type":%b,"timestamp":%b,"data":%b}' % (to_json(name), to_json(happened), body)
    id = f"msg_{secrets.token_hex(16)}" if id is None else id
    return Message(id, body, sign(id, body, secret))
