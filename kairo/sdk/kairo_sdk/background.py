"""The two threads of a client, through forks, at exit and at SIGTERM."""

import atexit
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.util import Finalize, register_after_fork
from time import monotonic
from types import FrameType
from weakref import WeakSet

from kairo_sdk.files import Files
from kairo_sdk.refresher import Refresher
from kairo_sdk.reporter import Reporter
from kairo_sdk.server import Server

EXIT_WAIT = 2
SIGTERM_WAIT = 1


class Background:
    def __init__(self, server: Server, files: Files | None) -> None:
        self.refresher = Refresher(server, files)
        self.reporter = Reporter(server, files)
        self._stopped = threading.Event()
        self.start()
        _ALL.add(self)
        _flush_at_sigterm()

    def start(self) -> None:
        was_stopped, self._stopped = self._stopped.is_set(), threading.Event()
        if was_stopped:
            self._stopped.set()
        self.refresher.start(self._stopped)
        self.reporter.start(self._stopped)

    def stop(self) -> None:
        self._stopped.set()

    def finish(self, deadline: float) -> None:
        self.reporter.thread.join(max(0, deadline - monotonic()))
        # Or a short script would never renew its snapshot, nor learn that its token was revoked.
        self.refresher.tried.wait(max(0, deadline - monotonic()))
        self.reporter.keep_unsent()


_ALL: WeakSet[Background] = WeakSet()


def close(*backgrounds: Background) -> None:
    deadline = monotonic() + EXIT_WAIT
    for background in backgrounds:
        background.stop()
    for background in backgrounds:
        _ALL.discard(background)
        background.finish(deadline)


def _close_all() -> None:
    close(*_ALL)


class _SigtermHandler:
    """Flushes, then does what would have happened. SIGTERM skips `atexit`, also under Uvicorn."""

    def __init__(self, previous: Callable[[int, FrameType | None], object] | None) -> None:
        self._previous = previous

    def __call__(self, number: int, frame: FrameType | None) -> None:
        reporters = [background.reporter for background in _ALL]
        _within(SIGTERM_WAIT, [reporter.send for reporter in reporters])
        _within(SIGTERM_WAIT, [reporter.keep_unsent for reporter in reporters if reporter.files])
        if self._previous:
            self._previous(number, frame)
        else:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)


def _flush_at_sigterm() -> None:
    previous = signal.getsignal(signal.SIGTERM)
    if previous not in (None, signal.SIG_IGN) and not isinstance(previous, _SigtermHandler):
        with suppress(ValueError):  # Only the main thread may set a handler.
            signal.signal(signal.SIGTERM, _SigtermHandler(previous if callable(previous) else None))


def _within(seconds: float, tasks: list[Callable[[], object]]) -> None:
    """In other threads, since the one that a signal interrupts may hold the locks that they need."""
    deadline = monotonic() + seconds
    threads = [threading.Thread(target=task, daemon=True) for task in tasks]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(0, deadline - monotonic()))


def _restart_all() -> None:
    """A child has none of its parent's threads, and their locks may be held."""
    for background in list(_ALL):
        background.start()


def _close_with_worker(_: object) -> None:
    """A forked worker of `multiprocessing` ends without running `atexit`."""
    Finalize(None, _close_all, exitpriority=0)


atexit.register(_close_all)
_close_with_worker(None)
register_after_fork(_close_all, _close_with_worker)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_all)
