"""The two threads of a client, through forks and at exit."""

import atexit
import os
import threading
from multiprocessing.util import Finalize, register_after_fork
from time import monotonic
from weakref import WeakSet

from kairo_sdk.files import Files
from kairo_sdk.refresher import Refresher
from kairo_sdk.reporter import Reporter
from kairo_sdk.server import Server

EXIT_WAIT = 2


class Background:
    def __init__(self, server: Server, files: Files | None) -> None:
        self.refresher = Refresher(server, files)
        self.reporter = Reporter(server, files)
        self._stopped = threading.Event()
        self.start()
        _ALL.add(self)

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
