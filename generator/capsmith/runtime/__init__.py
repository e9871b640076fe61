"""What a running service needs: the executor, and one adapter per surface."""

from typing import TYPE_CHECKING

from capsmith.runtime.portable.lazy import export_lazily

if TYPE_CHECKING:
    from capsmith.runtime.context import Caller, Context, Launch, Outcome, Progress
    from capsmith.runtime.service import SetupError, nonempty_env

__all__ = ["Caller", "Context", "Launch", "Outcome", "Progress", "SetupError", "nonempty_env"]

export_lazily(
    __name__,
    {
        "context": ("Caller", "Context", "Launch", "Outcome", "Progress"),
        "service": ("SetupError", "nonempty_env"),
    },
)
