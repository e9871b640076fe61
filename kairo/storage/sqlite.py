"""SQLite: one file, for the processes of one machine."""

import sqlite3
import threading
import time
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, create_engine
from sqlalchemy.dialects import sqlite
from sqlalchemy.pool import QueuePool

from kairo.storage.database import Database
from kairo_api.errors import DatabaseUnavailable

PATIENCE = 60  # Seconds to wait for another process's write.


class Sqlite(Database):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.location = str(path)
        self._writing = threading.Lock()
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

    def _turn(self, exclusive: bool) -> AbstractContextManager[object]:
        return self._writing

    def _begin(self, connection: Connection, exclusive: bool) -> None:
        # A plain BEGIN takes the lock at its first write, and fails if another wrote since its first read.
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def _open(self) -> sqlite3.Connection:
        # With `rw`, a mistyped path is an error rather than a new, empty database.
        address = f"{self.path.as_uri()}?mode=rw"
        connection = sqlite3.connect(address, PATIENCE, uri=True, check_same_thread=False)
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
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
