"""What the executor asks of a store, and where it finds one."""

import inspect
from collections.abc import Awaitable, Mapping
from datetime import timedelta
from typing import Any, Protocol

from capsmith.runtime.service import SetupError

KEEP = timedelta(hours=24)
# Each save removes this many expired records at most, which is more than it adds.
PURGED = 100
_ATTRIBUTE = "idempotency_store"


class IdempotencyStore(Protocol):
    """Each method is plain or async. A key is 64 hex digits, and a record is encrypted."""

    @property
    def shares_transaction(self) -> bool:
        """Whether to save a success inside `around`, rather than after it."""

    def lock(self, key: str) -> bool | Awaitable[bool]:
        """False, at once, if any call of any process holds it. It must end with its process."""

    def unlock(self, key: str) -> Awaitable[None] | None: ...

    def find(self, key: str) -> bytes | Awaitable[bytes | None] | None:
        """The committed record, unless it has expired."""

    def save(self, key: str, record: bytes, scoped: Any) -> bool | Awaitable[bool]:
        """In the transaction of `scoped`, or for None in its own. False if the key has a record already."""


def store_of(state: Any) -> IdempotencyStore:
    found: IdempotencyStore | None = getattr(state, _ATTRIBUTE, None)
    if found is None and isinstance(state, Mapping):
        found = state.get(_ATTRIBUTE)
    if found is None:
        raise SetupError(
            "the spec says `idempotent: true`, and there is no store for the keys: give what `lifespan` "
            f"yields the attribute `{_ATTRIBUTE}`, a SqliteStore or a PostgresStore "
            "from capsmith.runtime.idempotency"
        )
    return found


def lock_number(key: str) -> int:
    """It fits a signed 64-bit integer, as a file's offset and PostgreSQL's locks must."""
    return int(key[:15], 16)


def changes_a_row(connection: Any, statement: str, values: tuple[Any, ...]) -> bool | Awaitable[bool]:
    """Runs the statement. The connection may be async, and may itself have to be awaited."""

    async def awaited(cursor: Any) -> bool:
        return bool((await cursor).rowcount)

    async def once_connected() -> bool:
        changed = changes_a_row(await connection, statement, values)
        return changed if isinstance(changed, bool) else await changed

    if inspect.iscoroutine(connection):
        return once_connected()
    cursor = connection.execute(statement, values)
    return awaited(cursor) if inspect.isawaitable(cursor) else bool(cursor.rowcount)
