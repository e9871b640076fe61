"""Locks that the processes of one machine share, and that the system drops when their holder dies."""

import os
import sys
import threading

from capsmith.runtime.idempotency.store import lock_number

# A process loses all its locks on a file when it closes any descriptor of it, so each is opened once.
_descriptors: dict[str, int] = {}
# Nor do the system's locks keep a process's threads apart.
_held: set[tuple[str, str]] = set()
_guard = threading.Lock()


class FileLocks:
    """Each key is one byte of an empty file beside the database."""

    def __init__(self, database: str | os.PathLike[str]) -> None:
        self._path = f"{os.path.realpath(database)}-locks"

    def lock(self, key: str) -> bool:
        with _guard:
            if (self._path, key) in _held:
                return False
            if self._path not in _descriptors:
                _descriptors[self._path] = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
            try:
                _set(_descriptors[self._path], lock_number(key), locked=True)
            except (BlockingIOError, PermissionError):
                return False
            _held.add((self._path, key))
            return True

    def unlock(self, key: str) -> None:
        with _guard:
            _held.remove((self._path, key))
            _set(_descriptors[self._path], lock_number(key), locked=False)


def _set(descriptor: int, offset: int, *, locked: bool) -> None:
    if sys.platform == "win32":
        import msvcrt

        os.lseek(descriptor, offset, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK if locked else msvcrt.LK_UNLCK, 1)
    else:
        import fcntl

        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if locked else fcntl.LOCK_UN, 1, offset)
