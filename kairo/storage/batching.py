"""Group commit: rows that arrive while one commit waits for the disk share the next."""

import copy
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class _Batch(Generic[_Item]):
    def __init__(self) -> None:
        self.items: list[_Item] = []
        self.error: Exception | None = None
        self.unwritten = threading.Lock()
        self.unwritten.acquire()


class Batcher(Generic[_Item]):
    """No thread of its own and no timer: the first to join a batch writes it."""

    def __init__(self, write: Callable[[list[_Item]], None]) -> None:
        self._write = write
        self._open: _Batch[_Item] = _Batch()
        self._joining = threading.Lock()
        self._writing = threading.Lock()

    def add(self, item: _Item) -> None:
        """Return once the item is written, or raise what writing it raised."""
        with self._joining:
            batch = self._open
            batch.items.append(item)
            first = len(batch.items) == 1
        if not first:
            with batch.unwritten:
                if batch.error:
                    raise copy.copy(batch.error)
                return
        with self._writing:
            with self._joining:
                self._open = _Batch()
            try:
                self._write(batch.items)
            except Exception as error:
                batch.error = error
                raise
            finally:
                batch.unwritten.release()
