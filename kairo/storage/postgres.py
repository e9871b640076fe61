"""PostgreSQL: for several replicas."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, Table, create_engine, event, exc, select
from sqlalchemy.dialects import postgresql

from kairo.storage.database import Database

CONNECTIONS = 10
# Seconds until a silent server counts as away. A call may wait twice: for a connection, then for an answer.
TIMEOUT = 2.25
# A change may wait for another replica's sync or migration.
CHANGE_TIMEOUT = 120

# Each can be overridden in the URL.
_OPTIONS = {
    "connect_timeout": "2",
    "keepalives_idle": "30",
    "application_name": "kairo",
    "client_encoding": "utf8",
}
_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"
# A replica that freezes while it holds the lock loses it.
_ADVISORY_LOCK = (
    "SELECT set_config('idle_in_transaction_session_timeout', '60s', true), "
    f"pg_advisory_xact_lock({int.from_bytes(b'kairo')})"
)


class _Silence(psycopg.OperationalError, TimeoutError):
    pass


class _Connection(psycopg.Connection[Any]):
    """Gives up on a server that accepts bytes and never answers, which no TCP timeout notices."""

    changing = False

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or (CHANGE_TIMEOUT if self.changing else TIMEOUT))
        except psycopg.OperationalError as error:
            if self.pgconn.transaction_status != psycopg.pq.TransactionStatus.ACTIVE:
                raise
            self.pgconn.finish()
            raise _Silence("the server does not answer") from error


class Postgres(Database):
    def __init__(self, url: URL) -> None:
        host = url.host or url.query.get("host", "")
        self.location = f"postgresql://{host}{f':{url.port}' if url.port else ''}/{url.database or ''}"
        self._changing = threading.Lock()
        self._slots = threading.Semaphore(CONNECTIONS)
        self._away = False
        engine = create_engine(
            url.set(drivername="postgresql+psycopg", query={**_OPTIONS, **url.query}),
            pool_size=CONNECTIONS,
            max_overflow=0,
            pool_use_lifo=True,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            use_native_hstore=False,
            # A pooler such as PgBouncer gives each transaction another server, which lacks what was prepared.
            connect_args={"prepare_threshold": None},
        )
        event.listen(engine, "do_connect", lambda _, __, args, options: _Connection.connect(*args, **options))
        event.listen(engine, "checkin", _end_change)
        super().__init__(engine)

    def insert(self, table: Table) -> Any:
        return postgresql.insert(table)

    @contextmanager
    def _write_lock(self, exclusive: bool) -> Iterator[None]:
        if not exclusive:
            yield
            return
        while not self._changing.acquire(timeout=0.25):
            self.rows(select(1))  # Waiting is of use only while the server answers.
        try:
            yield
        finally:
            self._changing.release()

    @contextmanager
    def _slot(self) -> Iterator[None]:
        """While the server is away, a few calls try it and the rest fail at once, so that no queue grows."""
        if not self._slots.acquire(timeout=0 if self._away else TIMEOUT):
            raise exc.TimeoutError
        try:
            yield
            self._away = False
        except exc.OperationalError:
            self._away = True
            raise
        finally:
            self._slots.release()

    def _begin(self, connection: Connection, exclusive: bool) -> None:
        connection.exec_driver_sql(_BEGIN)
        if exclusive:
            driver: Any = connection.connection.driver_connection
            driver.changing = True
            connection.exec_driver_sql(_ADVISORY_LOCK)


def _end_change(connection: _Connection | None, record: object) -> None:
    if connection is not None:
        connection.changing = False
