"""The stores that a lifespan can supply for `idempotent: true`."""

from capsmith.runtime.idempotency.postgres import PostgresStore
from capsmith.runtime.idempotency.sqlite import SqliteStore
from capsmith.runtime.idempotency.store import IdempotencyStore

__all__ = ["IdempotencyStore", "PostgresStore", "SqliteStore"]
