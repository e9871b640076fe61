"""Running uvicorn in this process, or in several that are kept alive."""

import contextlib
import ctypes
import multiprocessing
import os
import platform
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import uvicorn

from capsmith.runtime.http.protocol import BoundedProtocol
from capsmith.runtime.log import logger

# How long requests in flight may take to finish after SIGTERM.
GRACE_SECONDS = 30
LONGEST_RESTART_DELAY = 30
STARTUP_FAILURE = 3  # uvicorn's own exit status for it.


def run_server(app: Any, listener: socket.socket) -> None:
    _return_large_blocks()
    config = uvicorn.Config(
        app,
        http=BoundedProtocol,
        interface="asgi3",
        lifespan="on",
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
        # Longer than proxies keep an idle connection, so that they never reuse one that is closing.
        timeout_keep_alive=75,
    )
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _return_large_blocks() -> None:
    """glibc learns to keep freed blocks of up to 32 MiB, so a burst of large bodies would stay resident."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # From malloc.h.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(mmap_threshold, 4 * 2**20)
        mallopt(trim_threshold, 8 * 2**20)


def supervise(make_app: Callable[[], Any], listener: socket.socket, count: int) -> None:
    """Replace workers that end, until a signal comes, a first start fails or no worker is left."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: signals.append(number))
    workers = [_Worker(make_app, listener) for _ in range(count)]
    try:
        while not signals:
            for worker in workers:
                worker.keep_alive()
            if any(worker.never_started for worker in workers) or all(worker.failing for worker in workers):
                raise SystemExit(STARTUP_FAILURE)
            time.sleep(0.1)
    finally:
        listener.close()
        for worker in workers:
            worker.process.terminate()
        for worker in workers:
            worker.process.join()


class _Worker:
    """A place for one process, which is filled again whenever that ends."""

    def __init__(self, make_app: Callable[[], Any], listener: socket.socket) -> None:
        self._arguments = make_app, listener
        self._starts = 0
        self._delay = 0
        self._restart_at: float | None = None
        self._start()

    @property
    def failing(self) -> bool:
        return self.process.exitcode == STARTUP_FAILURE

    @property
    def never_started(self) -> bool:
        return self.failing and self._starts == 1

    def keep_alive(self) -> None:
        if self.process.is_alive() or self.never_started:
            return
        if self._restart_at is None:
            self._delay = min(2 * self._delay or 1, LONGEST_RESTART_DELAY) if self.failing else 0
            self._restart_at = time.monotonic() + self._delay
            logger.warning(
                "a worker ended with status %s; the next starts in %s s", self.process.exitcode, self._delay
            )
        elif time.monotonic() >= self._restart_at:
            self._restart_at = None
            self._start()

    def _start(self) -> None:
        self._starts += 1
        self.process = multiprocessing.get_context("spawn").Process(target=_work, args=self._arguments)
        self.process.start()


def _work(make_app: Callable[[], Any], listener: socket.socket) -> None:
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    try:
        app = make_app()
    except Exception:
        logger.exception("a worker cannot load the service")
        sys.exit(STARTUP_FAILURE)
    run_server(app, listener)


def _end_with_supervisor() -> None:
    """One that is killed cannot stop its workers, which would keep the port."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        signal.raise_signal(signal.SIGTERM)
        time.sleep(GRACE_SECONDS + 5)
        os._exit(1)
