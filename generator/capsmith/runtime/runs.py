"""The call that the present task or thread is working on."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from capsmith.runtime.context import Context
from capsmith.runtime.secrets import secrets_in

if TYPE_CHECKING:
    from capsmith.runtime.backend import Call, Reply
    from capsmith.runtime.deadlines import Deadline
    from capsmith.runtime.portable.operation import Operation
    from capsmith.runtime.progress import ProgressRelay

# A shorter one is a word, such as `admin`, and striking it out would garble honest text.
_SHORTEST_REAL_TOKEN = 10


class Repetition(Protocol):
    """What a call with an idempotency key adds inside `around`."""

    repeated: "Reply | None"

    async def keep(self, reply: "Reply", invoke: Any) -> None: ...


@dataclass(slots=True)
class Run:
    """One call on its way."""

    operation: "Operation"
    call: "Call"
    ctx: Context
    started: float
    request: Any = None
    deadline: "Deadline | None" = None
    progress: "ProgressRelay | None" = None
    once: "Repetition | None" = None
    _secret_inputs: list[str] | None = None

    def secrets(self, *, any_token: bool = False) -> list[str]:
        """What must not be repeated, in an error or in the log."""
        # Looking through a large input takes seconds.
        if self._secret_inputs is None and self.request and self.operation.input_shape.secret_keys:
            self._secret_inputs = list(secrets_in(self.request))
        token = self.call.token or ""
        struck = [token] if any_token or len(token) >= _SHORTEST_REAL_TOKEN else []
        return [*(self._secret_inputs or ()), *struck]


current_run: ContextVar[Run | None] = ContextVar("capsmith.run", default=None)
