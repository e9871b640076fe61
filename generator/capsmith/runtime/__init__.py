"""What a running service needs: the executor, and one adapter per surface."""

from capsmith.runtime.context import Caller, Context, Launch, Outcome

__all__ = ["Caller", "Context", "Launch", "Outcome"]
