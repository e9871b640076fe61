"""Takes renders to the execution log in batches. A render only appends to a queue, or adds to a count."""

import logging
import threading
import uuid
from collections import defaultdict, deque
from time import monotonic, time
from typing import Any

from pydantic_core import to_json

from kairo_sdk.files import Files
from kairo_sdk.server import Failed, Server
from kairo_sdk.state import Outcome

INTERVAL = 1
RETRY_INTERVAL = 3
LOOK_INTERVAL = 30  # For the batches that other processes left.
MAX_QUEUED = 10_000
MAX_COUNTS = 10_000
BATCH_ROWS = 2_000

logger = logging.getLogger("kairo_sdk")
# Sending the same batch again cannot cure these.
_REJECTED = ("invalid_input", "too_large", "forbidden")


class Reporter:
    def __init__(self, server: Server, files: Files | None) -> None:
        self._server = server
        self.files = files
        self._next_look = 0.0

    def start(self, stopped: threading.Event) -> None:
        """With nothing queued: after a fork, what was there is the parent's to send."""
        self._queue: deque[tuple[Outcome, float, float]] = deque()
        self._counts: dict[Outcome, list[int]] = {}
        self._unsent: tuple[str, bytes, int] | None = None
        self._counting, self._packing, self._sending = threading.RLock(), threading.Lock(), threading.Lock()
        self.thread = threading.Thread(target=self._run, args=(stopped,), name="kairo-log", daemon=True)
        self.thread.start()

    def add(self, outcome: Outcome, started: float) -> None:
        if len(self._queue) < MAX_QUEUED:
            self._queue.append((outcome, started, time()))
            return
        with self._counting:
            try:
                self._counts[outcome][0] += 1
            except KeyError:
                kept = outcome if len(self._counts) < MAX_COUNTS else _coarser(outcome)
                self._counts.setdefault(kept, [0])[0] += 1

    def send(self) -> bool:
        """Whether all that was waiting has now arrived."""
        with self._sending:
            try:
                # Bounded, so that it ends even while other threads keep the queue full.
                for _ in range(2 + (len(self._queue) + len(self._counts)) // BATCH_ROWS):
                    with self._packing:
                        batch = self._unsent = self._unsent or self._pack()
                    if batch is None:
                        break
                    self._deliver(batch[1])
                    self._unsent = None
                if self.files and monotonic() >= self._next_look:
                    for kept in self.files.kept_batches():
                        self._deliver(kept)
                    self._next_look = monotonic() + LOOK_INTERVAL
            except Failed:
                return False
        return True

    def keep_unsent(self) -> None:
        """For the next process that has this snapshot."""
        lost = 0
        with self._packing:
            while batch := self._unsent or self._pack():
                self._unsent = None
                name, body, renders = batch
                if not (self.files and self.files.keep_batch(name, body)):
                    lost += renders
        if lost:
            logger.warning(
                "%d renders may not have reached the execution log. `snapshot` would keep them.", lost
            )

    def _run(self, stopped: threading.Event) -> None:
        interval = INTERVAL
        while not stopped.wait(interval):
            interval = INTERVAL if self.send() else RETRY_INTERVAL
        if not self.send():
            self.keep_unsent()

    def _deliver(self, batch: bytes) -> None:
        try:
            self._server.record(batch)
        except Failed as failure:
            if failure.code not in _REJECTED:
                raise
            logger.warning("The execution log refused a batch of renders: %s", failure)

    def _pack(self) -> tuple[str, bytes, int] | None:
        """A batch's name, its body, and how many renders it stands for."""
        groups: dict[Outcome, list[dict[str, Any]]] = defaultdict(list)
        now, rows, renders = time(), 0, 0
        with self._counting:
            while self._counts and rows < BATCH_ROWS // 2:
                outcome, [count] = self._counts.popitem()
                groups[outcome].append({"at": now, "duration_ms": 0, "count": count})
                rows, renders = rows + 1, renders + count
        for _ in range(min(len(self._queue), BATCH_ROWS - rows)):
            outcome, started, ended = self._queue.popleft()
            groups[outcome].append({"at": started, "duration_ms": max(0, ended - started) * 1000})
            renders += 1
        if not groups:
            return None
        name = str(uuid.uuid4())
        listed = [outcome._asdict() | {"rows": rows} for outcome, rows in groups.items()]
        return name, to_json({"batch": name, "groups": listed}), renders


def _coarser(outcome: Outcome) -> Outcome:
    """Without what a caller can vary at will, so that the counts cannot fill the memory."""
    return outcome._replace(tenant=None) if outcome.version else Outcome("?", None, error=outcome.error)
