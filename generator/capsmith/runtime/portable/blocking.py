"""Lets logic that is written once, as a coroutine, also run in blocking code."""

from collections.abc import Coroutine
from typing import Any, TypeVar

_T = TypeVar("_T")


def finish(coroutine: Coroutine[Any, Any, _T]) -> _T:
    """Run a coroutine that never suspends."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        result: _T = stop.value
        return result
    raise RuntimeError("the coroutine needs an event loop")
