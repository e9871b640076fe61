"""PostgreSQL: for several replicas."""

import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, Table, create_engine, event
from sqlalchemy.dialects import postgresql

from kairo.storage.database import Database

CONNECTIONS = 10
# Seconds until a silent server counts as away. A write may wait for a sync, a migration or the disk.
PATIENCE = 3
CHANGE_PATIENCE = 120

# Each can be overridden in the URL.
_OPTIONS = {"connect_timeout": "2", "application_name": "kairo", "client_encoding": "utf8"}
_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"
# A replica that freezes while it has the turn loses it.
_TAKE_TURN = (
    "SELECT set_config('idle_in_transaction_session_timeout', '60s', true), "
    f"pg_advisory_xact_lock({int.from_bytes(b'kairo')})"
)


class _Connection(psycopg.Connection[Any]):
    """Gives up on a server that accepts bytes and never answers, which no TCP timeout notices."""

    changing = False

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or (CHANGE_PATIENCE if self.changing else PATIENCE))
        except psycopg.OperationalError as error:
            if self.pgconn.transaction_status != psycopg.pq.TransactionStatus.ACTIVE:
                raise
            self.pgconn.finish()
            raise psycopg.OperationalError("the server does not answer") from error


class Postgres(Database):
    def __init__(self, url: URL) -> None:
        host = url.host or url.query.get("host", "")
        self.location = f"postgresql://{host}{f':{url.port}' if url.port else ''}/{url.database or ''}"
        self._changing = threading.Lock()
        engine = create_engine(
            url.set(drivername="postgresql+psycopg", query={**_OPTIONS, **url.query}),
            pool_size=CONNECTIONS,
            max_overflow=0,
            pool_timeout=PATIENCE,
            pool_use_lifo=True,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            use_native_hstore=False,
        )
        event.listen(engine, "do_connect", lambda _, __, args, options: _Connection.connect(*args, **options))
        event.listen(engine, "checkin", _end_change)
        super().__init__(engine)

    def insert(self, table: Table) -> Any:
        return postgresql.insert(table)

    def _turn(self, exclusive: bool) -> AbstractContextManager[object]:
        return self._changing if exclusive else nullcontext()

    def _begin(self, connection: Connection, exclusive: bool) -> None:
        connection.exec_driver_sql(_BEGIN)
        driver: Any = connection.connection.driver_connection
        driver.changing = True
        if exclusive:
            connection.exec_driver_sql(_TAKE_TURN)


def _end_change(connection: _Connection | None, record: object) -> None:
    if connection is not None:
        connection.changing = False
