"""What handlers and hooks are given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Surface: TypeAlias = Literal["cli", "http", "mcp"]


@dataclass(frozen=True)
class Caller:
    """Who is calling. `authenticate` may return a subclass that carries more."""

    subject: str
    tenant: str | None = None
    permissions: frozenset[str] = frozenset()
    # The system user, running in process without a token.
    local: bool = field(default=False, kw_only=True)

    @property
    def anonymous(self) -> bool:
        return self is ANONYMOUS

    def may(self, access: str) -> bool:
        """Whether this caller meets a capability's `access`."""
        if access == "public":
            return True
        return not self.anonymous and (access == "authenticated" or access in self.permissions)


ANONYMOUS = Caller("anonymous")


@dataclass(slots=True)
class Context:
    """One call. `caller` is anonymous on a public capability called without a valid token."""

    capability: str
    surface: Surface
    caller: Caller
    state: Any  # What `lifespan` yielded.
    request_id: str
    token_presented: bool = False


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
