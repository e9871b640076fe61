"""Kairo's store for idempotency keys.

Changes take turns across replicas, so a key's lock is simply the change's transaction, begun early. Unlike
the session locks of Capsmith's own store, that works through PgBouncer.
"""

import threading
from contextlib import ExitStack
from contextvars import ContextVar
from typing import Any

from sqlalchemy import delete, select

from capsmith.runtime.idempotency.store import KEEP, PURGED
from kairo.storage.columns import now
from kairo.storage.database import Database, Transaction
from kairo.storage.tables import idempotency_records as records

# The transaction that a call with a key must make its change in.
keyed_transaction: ContextVar[Transaction | None] = ContextVar("kairo.keyed_transaction", default=None)


class KeyStore:
    shares_transaction = True

    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: dict[str, ExitStack] = {}
        self._guard = threading.Lock()

    def lock(self, key: str) -> bool:
        with self._guard:
            if key in self._held:
                return False
            stack = self._held[key] = ExitStack()
        try:
            keyed_transaction.set(stack.enter_context(self._database.transaction()))
        except BaseException:
            del self._held[key]
            raise
        return True

    def unlock(self, key: str) -> None:
        try:
            self._end(key, commit=False)
        finally:
            del self._held[key]

    def find(self, key: str) -> bytes | None:
        query = select(records.c.record).where(records.c.key == key, records.c.expires_at > now())
        if transaction := keyed_transaction.get():
            with self._database.joining(transaction):
                row = transaction.first(query)
        else:
            row = self._database.first(query)
        return row["record"] if row else None

    def save(self, key: str, record: bytes, scoped: Any) -> bool:
        """`scoped` is the change. A refusal has none, and whatever came before it is undone."""
        if scoped is not None:
            with self._database.joining(scoped):
                saved = self._insert(scoped, key, record)
            self._end(key, commit=saved)
            return saved
        self._end(key, commit=False)
        with self._database.transaction() as transaction:
            return self._insert(transaction, key, record)

    def _insert(self, transaction: Transaction, key: str, record: bytes) -> bool:
        expired = records.c.expires_at <= now()
        some = select(records.c.key).where(expired).order_by(records.c.expires_at).limit(PURGED)
        transaction.execute(delete(records).where(records.c.key.in_(some)))
        transaction.execute(delete(records).where(records.c.key == key, expired))
        statement = self._database.insert(records).values(key=key, expires_at=now() + KEEP, record=record)
        return bool(transaction.rows(statement.on_conflict_do_nothing().returning(records.c.key)))

    def _end(self, key: str, *, commit: bool) -> None:
        transaction = keyed_transaction.get()
        keyed_transaction.set(None)
        with self._held[key]:
            if transaction and not commit:
                transaction.connection.rollback()
