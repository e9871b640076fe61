"""Idempotency keys in PostgreSQL, through the user's own psycopg."""

import threading
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any

from capsmith.runtime.idempotency.store import KEEP, PURGED, changes_a_row, lock_number

# So that the server drops the locks of a machine that has vanished, within half a minute. And so that no
# plan made while the table was small goes on to read all of it.
_SETTINGS = """
SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;
SET tcp_user_timeout = 30000; SET default_transaction_isolation = 'read committed';
SET enable_seqscan = off
"""
# Replicas take turns. Where a migration has made the table, no right to create one is needed.
_SCHEMA = """
DO $$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('idempotency_records'));
    IF to_regclass('idempotency_records') IS NULL THEN
        CREATE TABLE IF NOT EXISTS idempotency_records (
            key text PRIMARY KEY, expires_at timestamptz NOT NULL, record bytea NOT NULL
        );
        CREATE INDEX IF NOT EXISTS idempotency_records_by_expiry ON idempotency_records (expires_at);
    END IF;
END $$
"""
# It purges too: in the handler's transaction that would make unrelated calls conflict. A purge that a crash
# loses is done again, so it does not wait for the disk, which would hold up every call of the process.
_FIND = f"""
WITH purged AS (
    DELETE FROM idempotency_records WHERE key = ANY (ARRAY(
        SELECT key FROM idempotency_records WHERE expires_at <= now()
        ORDER BY expires_at LIMIT {PURGED} FOR UPDATE SKIP LOCKED
    ))
    RETURNING set_config('synchronous_commit', 'off', true)
)
SELECT record FROM idempotency_records WHERE key = %s AND expires_at > now()
"""
_SAVE = """
INSERT INTO idempotency_records (key, expires_at, record) VALUES (%s, clock_timestamp() + %s, %s)
ON CONFLICT (key) DO UPDATE SET expires_at = excluded.expires_at, record = excluded.record
WHERE idempotency_records.expires_at <= clock_timestamp()
"""


class AdvisoryLocks:
    """One connection for a process, which holds an advisory lock for each call under way."""

    def __init__(self, connect: Callable[[], Any]) -> None:
        self._connect = connect
        self._connection: Any = None
        self._held: set[str] = set()  # A session would be granted its own lock again.
        self._guard = threading.RLock()

    def lock(self, key: str) -> bool:
        with self._guard:
            if key in self._held:
                return False
            granted: bool = self.execute("SELECT pg_try_advisory_lock(%s)", lock_number(key)).fetchone()[0]
            if granted:
                self._held.add(key)
            return granted

    def unlock(self, key: str) -> None:
        with self._guard:
            self._held.remove(key)
            self.execute("SELECT pg_advisory_unlock(%s)", lock_number(key))

    def execute(self, statement: str, *values: Any) -> Any:
        with self._guard:
            if self._connection is not None:
                try:
                    return self._connection.execute(statement, values or None)
                except Exception:
                    if not self._connection.closed:
                        raise
            self._reconnect()
            return self._connection.execute(statement, values or None)

    def close(self) -> None:
        with self._guard:
            if self._connection is not None:
                self._connection.close()

    def _reconnect(self) -> None:
        from psycopg.rows import tuple_row

        self._connection = connection = self._connect()
        connection.autocommit, connection.row_factory = True, tuple_row
        connection.execute(_SETTINGS)
        for key in self._held:
            connection.execute("SELECT pg_try_advisory_lock(%s)", (lock_number(key),))


class PostgresStore(AdvisoryLocks):
    def __init__(
        self,
        connect: Callable[[], Any],
        *,
        connection: Callable[[Any], Any] | None = None,
        keep: timedelta = KEEP,
    ) -> None:
        """Connects, and creates its table if need be. Close it when the lifespan ends.

        Args:
            connect: Returns a new psycopg connection, for the store alone.
            connection: Given what `around` yielded, returns its psycopg connection, plain or async. An
                answer is then committed together with the handler's work.
            keep: How long an answer is kept.
        """
        super().__init__(connect)
        self.shares_transaction = connection is not None
        self._shared = connection
        self._keep = keep
        self.execute(_SCHEMA)

    def find(self, key: str) -> bytes | None:
        row = self.execute(_FIND, key).fetchone()
        return row[0] if row else None

    def save(self, key: str, record: bytes, scoped: Any) -> bool | Awaitable[bool]:
        values = (key, self._keep, record)
        if self._shared and scoped is not None:
            return changes_a_row(self._shared(scoped), _SAVE, values)
        return bool(self.execute(_SAVE, *values).rowcount)
