"""SQLite: one file, for the processes of one machine."""

import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, create_engine
from sqlalchemy.dialects import sqlite
from sqlalchemy.pool import QueuePool

from kairo.storage.database import Database, logger
from kairo_api.errors import DatabaseUnavailable

TIMEOUT = 60  # Seconds to wait for another process's write.
STATEMENT_LOCK_TIMEOUT = 0.01  # Seconds to wait for another thread's statement, before running beside it.

_T = TypeVar("_T")


class Sqlite(Database):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.location = str(path)
        self._writing = threading.Lock()
        self._statement_mutex = threading.Lock()
        self._reader: Connection | None = None  # For the holder of that mutex, to spare the pool.
        engine = create_engine(
            "sqlite://",
            creator=self._open,
            poolclass=QueuePool,
            pool_size=0,  # One for each thread that ever needs one at the same time.
            pool_use_lifo=True,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
        )
        super().__init__(engine)

    def insert(self, table: Table) -> Any:
        return sqlite.insert(table)

    def require_file(self, *, create: bool) -> None:
        try:
            if self.path.exists():
                return
            if not create:
                raise DatabaseUnavailable(
                    f"There is no database at {self.path}. `kairo registry sync` creates it."
                )
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.path.touch(0o600)
        except OSError as error:
            raise DatabaseUnavailable(f"Cannot create {self.path}: {error.strerror}.") from None

    @contextmanager
    def for_dry_run(self) -> Iterator[Database]:
        if self.path.exists():
            yield self
            return
        with tempfile.TemporaryDirectory() as folder, closing(Sqlite(Path(folder, "kairo.db"))) as empty:
            empty.require_file(create=True)
            yield empty

    def scrub(self) -> None:
        with self._translating_errors(), self._writing, self.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                logger.warning("Another program reads %s, so its WAL still holds the old rows.", self.path)

    def close(self) -> None:
        if self._reader is not None:
            self._reader.close()
        super().close()

    def read(self, work: Callable[[Connection], _T]) -> _T:
        with self._statement_lock() as taken, self._translating_errors():
            if taken:
                if self._reader is None or self._reader.closed:
                    self._reader = self.engine.connect()
                try:
                    return work(self._reader)
                except BaseException:
                    self._reader.close()
                    raise
        return super().read(work)

    def _statements(self, exclusive: bool) -> AbstractContextManager[object]:
        # An exclusive transaction may be a whole sync. The others add a few rows to the logs.
        return nullcontext() if exclusive else self._statement_lock()

    @contextmanager
    def _statement_lock(self) -> Iterator[bool]:
        """One thread's statements at a time.

        sqlite3 lets go of the GIL many times in each statement. Threads that run side by side then spend
        more on handing it round than on their queries.
        """
        taken = self._statement_mutex.acquire(timeout=STATEMENT_LOCK_TIMEOUT)
        try:
            yield taken
        finally:
            if taken:
                self._statement_mutex.release()

    def _write_lock(self, exclusive: bool) -> AbstractContextManager[object]:
        return self._writing

    def _begin(self, connection: Connection, exclusive: bool) -> None:
        # A plain BEGIN takes the lock at its first write, and fails if another wrote since its first read.
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def _open(self) -> sqlite3.Connection:
        # With `rw`, a mistyped path is an error rather than a new, empty database.
        address = f"{self.path.as_uri()}?mode=rw"
        connection = sqlite3.connect(address, timeout=TIMEOUT, uri=True, check_same_thread=False)
        try:
            _use_wal(connection)
            connection.execute("PRAGMA synchronous = FULL")
            # Gives back the space that a large sync or prune took in the WAL.
            connection.execute(f"PRAGMA journal_size_limit = {16 * 2**20}")
            connection.execute("PRAGMA foreign_keys = ON")
        except sqlite3.Error:
            connection.close()
            raise
        return connection


def _use_wal(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for this lock, which processes that start on a new file compete for."""
    deadline = time.monotonic() + TIMEOUT
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
