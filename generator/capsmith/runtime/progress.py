"""Bringing a handler's progress from its thread to the surface that shows it."""

import asyncio
import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from capsmith.runtime.context import Progress

# So many reports are all shown. After them, a report gives way to a later one in the same interval.
_BURST = 100
_INTERVAL_SECONDS = 0.1


class ProgressRelay:
    """Takes reports from any thread, and shows them on the loop until it is closed."""

    def __init__(self, show: Callable[[Progress], None]) -> None:
        self._show = show
        self._loop = asyncio.get_running_loop()
        self._waiting: deque[Progress] = deque(maxlen=_BURST)
        self._shown = 0
        self._due = self._closed = False

    def __call__(self, progress: Progress) -> None:
        # Here, where a wrong type is still the handler's error.
        done, total, message = progress
        known = float(total) if total is not None and math.isfinite(total) else None
        self._waiting.append(Progress(float(done), known, message and str(message)))
        if not self._due and not self._closed:
            self._due = True
            delay = 0 if self._shown < _BURST else _INTERVAL_SECONDS
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(self._loop.call_later, delay, self._flush)

    def close(self) -> None:
        self._flush()
        self._closed = True

    def _flush(self) -> None:
        self._due = False
        if self._closed:
            return
        reports = [self._waiting.popleft() for _ in range(len(self._waiting))]
        for progress in reports if self._shown < _BURST else reports[-1:]:
            self._shown += 1
            self._show(progress)
