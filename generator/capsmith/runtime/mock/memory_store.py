"""The mock's idempotency keys, which last as long as its process."""

from typing import Any

_MOST_RECORDS = 10_000


class MemoryStore:
    """Its methods are async, so that all of them run on the loop, one at a time."""

    shares_transaction = False

    def __init__(self) -> None:
        self._held: set[str] = set()
        self._records: dict[str, bytes] = {}

    async def lock(self, key: str) -> bool:
        free = key not in self._held
        self._held.add(key)
        return free

    async def unlock(self, key: str) -> None:
        self._held.remove(key)

    async def find(self, key: str) -> bytes | None:
        return self._records.get(key)

    async def save(self, key: str, record: bytes, scoped: Any) -> bool:
        if len(self._records) >= _MOST_RECORDS:
            del self._records[next(iter(self._records))]
        return self._records.setdefault(key, record) is record
