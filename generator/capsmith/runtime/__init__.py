"""What a running service needs: the executor, and one adapter per surface."""

from capsmith.runtime.context import Caller, Context, Launch, Outcome, Progress
from capsmith.runtime.service import SetupError, nonempty_env

__all__ = ["Caller", "Context", "Launch", "Outcome", "Progress", "SetupError", "nonempty_env"]
