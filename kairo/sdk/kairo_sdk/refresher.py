"""Keeps the last good state, from a thread of its own."""

import json
import logging
import threading
from time import monotonic

from kairo_sdk import errors
from kairo_sdk.files import Files
from kairo_sdk.server import Failed, Server
from kairo_sdk.state import State

INTERVAL = 2
FIRST_WAIT = 1.9  # So that the call, with its own work, ends within two seconds.

logger = logging.getLogger("kairo_sdk")
_REFUSALS = {error.code: error for error in (errors.Unauthenticated, errors.Forbidden)}


class Refresher:
    def __init__(self, server: Server, files: Files | None) -> None:
        self._server = server
        self._files = files
        self.state: State | None = None
        self._etag: str | None = None
        self._failure: Failed | None = None
        self._deadline: float | None = None
        if files and (stored := files.load()):
            try:
                self._etag, self.state = stored[0], State(stored[1])
            except ValueError as error:
                logger.warning("%s is not used, since %s.", files.path, error)

    def start(self, stopped: threading.Event) -> None:
        self.tried = threading.Event()
        threading.Thread(target=self._run, args=(stopped,), name="kairo-refresh", daemon=True).start()

    def patience(self) -> float:
        """How long a call may still wait for a state. The first call starts the clock for all."""
        if self.state or self.tried.is_set():
            return 0
        self._deadline = self._deadline or monotonic() + FIRST_WAIT
        return max(0, self._deadline - monotonic())

    def is_fresh(self, timeout: float) -> bool:
        return self.tried.wait(timeout) and self._failure is None

    def require(self) -> State:
        if self.state is None and (patience := self.patience()):
            self.tried.wait(patience)
        if state := self.state:
            return state
        failure = self._failure or Failed("it has not answered yet")
        if failure.code in _REFUSALS:
            raise _REFUSALS[failure.code](str(failure))
        raise errors.Unavailable(f"There is no snapshot, and {self._server.url} is unavailable: {failure}")

    def _run(self, stopped: threading.Event) -> None:
        while True:
            try:
                self._refresh()
            except Failed as failure:
                self._note(failure)
            except Exception as error:  # Whatever answers in Kairo's place, this thread goes on.
                self._note(Failed(f"its answer cannot be used: {error}"))
            self.tried.set()
            if stopped.wait(INTERVAL):
                return

    def _refresh(self) -> None:
        if answer := self._server.snapshot(self._etag):
            etag, snapshot = answer[0], json.loads(answer[1])
            state = State(snapshot)
            if self._files:
                self._files.save(etag, snapshot)
            self.state, self._etag = state, etag
        if self._failure:
            logger.info("%s answers again.", self._server.url)
        self._failure = None

    def _note(self, failure: Failed) -> None:
        previous, self._failure = self._failure, failure
        is_news = previous is None or previous.code != failure.code
        if failure.code in _REFUSALS:
            if is_news and self._files:
                self._files.erase()
            self._etag = self.state = None
        if is_news:
            effect = "The last good state stays in use" if self.state else "Calls fail until it answers"
            logger.warning(
                "Cannot refresh from %s: %s. %s.", self._server.url, str(failure).rstrip("."), effect
            )
