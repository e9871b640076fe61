"""What a surface adapter talks to: the local executor, or a remote server."""

import getpass
import os
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from capsmith.runtime.context import Caller, Progress, Surface
from capsmith.runtime.service import Service, SetupError

if TYPE_CHECKING:
    from capsmith.runtime.limits import Limits
    from capsmith.runtime.oidc.access_token import AccessToken
    from capsmith.runtime.portable.operation import Operation


class Peer(Protocol):
    """The far end of a call that came over the network."""

    arrived: float  # By `perf_counter`.
    tenant: str | None  # The one that it asks to act for.

    @property
    def address(self) -> str: ...

    def header(self, name: str) -> str | None: ...

    async def until_gone(self) -> None: ...


@dataclass(slots=True)
class Call:
    capability: str
    surface: Surface
    # Gives the input as JSON data, by each field's key. It is called only once the caller is
    # authorised, and may raise `InvalidInput` or `TooLarge`.
    read: Callable[["Operation"], Any]
    token: str | None = field(default=None, repr=False)
    caller: Caller | None = None  # In place of a token.
    offered: bool = True  # False when the adapter withholds the capability: the call is denied.
    request_id: str = ""
    peer: Peer | None = None
    raw_body: bytes = field(default=b"", repr=False, kw_only=True)  # Of a `receiver`'s HTTP request.
    # Shows a handler's progress. It is called on the loop, and never once the call has ended.
    on_progress: Callable[[Progress], None] | None = None
    # Returns once the caller has given up, where that may be without closing a connection.
    until_abandoned: Callable[[], Awaitable[None]] | None = field(default=None, kw_only=True)
    # What the executor made of a token that names the identity provider.
    verified: "AccessToken | None" = field(default=None, repr=False, kw_only=True)
    # Gives or raises what came of identifying the caller before a large input was received.
    identified: Callable[[], Caller] | None = field(default=None, repr=False, kw_only=True)
    page_url: str | None = None  # For a server: a later page's, in place of the path and the query.
    idempotency_key: str | None = field(default=None, repr=False, kw_only=True)  # Quoted or bare.


@dataclass(slots=True)
class Reply:
    """Exactly one of `problem`, `body`, `document` and `items` is set, or none if there is no output.

    A 304 alone may have the output beside its problem, for the sake of the output's headers.
    """

    status: int
    problem: dict[str, Any] | None = None
    body: bytes | None = None  # The output as JSON.
    text: str | None = None  # Beside `body`, where a server answered with plain text.
    # The output of a capability that answers with a file, whose `data` is left as bytes or on disk.
    document: dict[str, Any] | None = None
    # The JSON of each item of a stream. It raises `StreamFailed`, and must be closed.
    items: AsyncGenerator[bytes, None] | None = None
    replayed: bool = False  # It is an earlier call's, which had the same idempotency key.

    def json(self) -> bytes | None:
        if self.document is None:
            return self.body
        import json

        from capsmith.runtime.portable.types import to_base64

        return json.dumps(self.document, default=lambda data: to_base64(bytes(data))).encode()


class StreamFailed(Exception):
    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem["code"])
        self.problem = problem


class Backend(Protocol):
    service: Service
    limits: "Limits"

    async def start(self) -> None:
        """Optional: the first call starts it too. Calling it early shows a failure early."""

    async def stop(self) -> None: ...

    async def identify(self, token: str | None, peer: Peer | None = None) -> Caller:
        """The token's holder; anonymous if there is none or it is not valid."""

    async def execute(self, call: Call) -> Reply:
        """Never raises for a failed call: the reply holds the problem."""


def describe_caller(caller: Caller) -> dict[str, Any]:
    """For `whoami` and the Cockpit."""
    described = {
        "subject": None if caller.anonymous else caller.subject,
        "tenant": caller.tenant,
        "permissions": sorted(caller.permissions),
    }
    more = {"tenants": list(caller.tenants), "out_of_scope": sorted(caller.out_of_scope)}
    return described | {key: value for key, value in more.items() if value}


def local_caller(service: Service, role: str | None = None, tenant: str | None = None) -> Caller:
    """The system user, with every permission or with a role's."""
    if role is not None and role not in service.roles:
        raise SetupError(f"there is no role {role!r}; the roles are: {', '.join(service.roles) or 'none'}")
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # A container's user often has no name.
        user = str(os.getuid())
    return Caller(user, tenant, service.permissions if role is None else service.roles[role], local=True)
