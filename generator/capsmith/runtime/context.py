"""What handlers and hooks are given."""

import time
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from types import GenericAlias
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeAlias, cast

# Defaults let a bare `Context` pass strict mypy. Python has them from 3.13, and their backport loads slowly.
if TYPE_CHECKING:
    from typing_extensions import TypeVar

    _State = TypeVar("_State", default=Any)
    _Scoped = TypeVar("_Scoped", default=Any)
else:
    from typing import TypeVar

    _State, _Scoped = TypeVar("_State"), TypeVar("_Scoped")

Surface: TypeAlias = Literal["cli", "http", "mcp"]


@dataclass(frozen=True)
class Caller:
    """Who is calling. `authenticate` may return a subclass that carries more."""

    subject: str
    tenant: str | None = None
    permissions: frozenset[str] = frozenset()
    # The system user, running in process without a token.
    local: bool = field(default=False, kw_only=True)
    # Those that the holder of an identity provider's token can choose from.
    tenants: tuple[str, ...] = field(default=(), kw_only=True, repr=False)
    # Permissions that the caller's roles give, and that the token's scopes leave out.
    out_of_scope: frozenset[str] = field(default=frozenset(), kw_only=True, repr=False)

    @property
    def anonymous(self) -> bool:
        return self is ANONYMOUS

    def may(self, access: str) -> bool:
        """Whether this caller meets a capability's `access`."""
        if access == "public":
            return True
        return not self.anonymous and (access == "authenticated" or access in self.permissions)

    def could(self, access: str) -> bool:
        """Whether they may, or might with more scope. A client asks only for what it is shown."""
        return self.may(access) or access in self.out_of_scope


ANONYMOUS = Caller("anonymous")


class Progress(NamedTuple):
    done: float
    total: float | None = None
    message: str | None = None


@dataclass(slots=True)
class Context(Generic[_State, _Scoped]):
    """One call. `caller` is anonymous on a public capability called without a valid token.

    `Context[Store, Session]` types `state` and `scoped`. A unit test gives only what its handler reads.
    """

    capability: str = ""
    surface: Surface = "cli"
    caller: Caller = ANONYMOUS
    state: _State = cast(Any, None)  # What `lifespan` yielded.
    request_id: str = ""
    token_presented: bool = False
    effect: Literal["read", "write", "destroy"] = "write"
    _: KW_ONLY
    scoped: _Scoped = cast(Any, None)  # What `around` yielded.
    raw_body: bytes = field(default=b"", repr=False)  # For a `receiver`: the body as it was sent.
    idempotency_key: str | None = field(default=None, repr=False)  # The caller's, without its quotes.
    replayed: bool = False  # For hooks: the call gets an earlier one's answer, and no handler runs.
    deadline: float | None = None  # By `time.monotonic`.
    on_progress: Callable[[Progress], None] | None = None

    def __class_getitem__(cls, parameters: Any) -> GenericAlias:
        return GenericAlias(cls, parameters)  # `Generic`'s own would demand both.

    @property
    def time_left(self) -> float | None:
        """Seconds until the capability's `timeout`, or None without one."""
        return None if self.deadline is None else max(0.0, self.deadline - time.monotonic())

    def progress(self, done: float, total: float | None = None, message: str | None = None) -> None:
        """Tell the caller how far the work has come, where that can be shown. It never waits."""
        if self.on_progress:
            self.on_progress(Progress(done, total, message))


@dataclass(slots=True)
class Outcome:
    """How a call ended, for `observe`. It holds no input and no output, so it is safe to store."""

    status: int
    duration: float  # Seconds.
    problem: Mapping[str, Any] | None = None

    @property
    def code(self) -> str | None:
        """The error's code, or None on success."""
        return None if self.problem is None else str(self.problem["code"])

    @property
    def denied(self) -> bool:
        return self.code in ("unauthenticated", "forbidden")


@dataclass(frozen=True, slots=True)
class Launch:
    """Why the process started. A `lifespan` that takes one parameter receives this."""

    mode: Literal["serve", "cli", "mcp"]
    url: str | None = None  # Where the built-in `serve` listens.
