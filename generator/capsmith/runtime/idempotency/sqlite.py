"""Idempotency keys in a SQLite file."""

import os
import threading
import time
import weakref
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from capsmith.runtime.idempotency.file_locks import FileLocks
from capsmith.runtime.idempotency.store import KEEP, PURGED, changes_a_row

_SCHEMA = """
CREATE TABLE IF NOT EXISTS idempotency_records (
    key TEXT PRIMARY KEY, expires_at REAL NOT NULL, record BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS idempotency_records_by_expiry ON idempotency_records (expires_at);
"""
# A trigger, so that purging needs neither a statement nor a write lock of its own.
_PURGE = f"""
CREATE TRIGGER IF NOT EXISTS idempotency_records_purge AFTER INSERT ON idempotency_records BEGIN
    DELETE FROM idempotency_records WHERE key IN (
        SELECT key FROM idempotency_records
        WHERE expires_at < CAST(strftime('%s', 'now') AS REAL) LIMIT {PURGED}
    );
END;
"""
_FIND = "SELECT record FROM idempotency_records WHERE key = ? AND expires_at > ?"
_SAVE = """
INSERT INTO idempotency_records (key, expires_at, record) VALUES (?, ?, ?)
ON CONFLICT (key) DO UPDATE SET expires_at = excluded.expires_at, record = excluded.record
WHERE idempotency_records.expires_at <= ?
"""
_BUSY_SECONDS = 30
_TURN_SECONDS = 0.25


class SqliteStore(FileLocks):
    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        connection: Callable[[Any], Any] | None = None,
        keep: timedelta = KEEP,
    ) -> None:
        """Creates its table if need be.

        Args:
            path: The database's file.
            connection: Given what `around` yielded, returns its connection to that file. An answer is
                then committed together with the handler's work.
            keep: How long an answer is kept.
        """
        if os.fspath(path) in ("", ":memory:"):
            raise ValueError("SqliteStore needs a file, since calls have connections of their own")
        super().__init__(path)
        self.shares_transaction = connection is not None
        self._database = os.path.abspath(path)
        self._shared = connection
        self._keep = keep.total_seconds()
        # Opening a connection and reading the schema takes many times as long as a lookup.
        self._idle: list[Any] = []
        weakref.finalize(self, _close_all, self._idle)
        self._turn = threading.Lock()
        with self._transaction() as own:
            own.executescript(_SCHEMA + _PURGE)

    def find(self, key: str) -> bytes | None:
        with self._transaction() as own:
            row = own.execute(_FIND, (key, time.time())).fetchone()
        return row[0] if row else None

    def save(self, key: str, record: bytes, scoped: Any) -> bool | Awaitable[bool]:
        now = time.time()
        values = (key, now + self._keep, record, now)
        if self._shared and scoped is not None:
            return changes_a_row(self._shared(scoped), _SAVE, values)
        with self._transaction() as own:
            return changes_a_row(own, _SAVE, values)

    @contextmanager
    def _transaction(self) -> Iterator[Any]:
        import sqlite3

        try:
            connection = self._idle.pop()
        except IndexError:
            connection = sqlite3.connect(self._database, timeout=_BUSY_SECONDS, check_same_thread=False)
        # Threads take turns, since SQLite would have them sleep and try again. The wait is short, since
        # the thread whose turn it is may be waiting for someone else's transaction.
        has_turn = self._turn.acquire(timeout=_TURN_SECONDS)
        try:
            with connection:
                yield connection
        finally:
            self._idle.append(connection)
            if has_turn:
                self._turn.release()


def _close_all(connections: list[Any]) -> None:
    for connection in connections:
        connection.close()
