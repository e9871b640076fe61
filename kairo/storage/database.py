"""Reads, transactions, and what happens when the database is away."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from sqlalchemy import Connection, Engine, Executable, Table, exc

from kairo_api.errors import DatabaseUnavailable

Row: TypeAlias = dict[str, Any]
_T = TypeVar("_T")

_LISTED_AT_ONCE = 5_000

logger = logging.getLogger("kairo")


def in_lists(values: Iterable[_T]) -> Iterator[list[_T]]:
    """The values in lists that are short enough for IN: a statement takes only so many parameters."""
    rest = iter(values)
    while some := list(islice(rest, _LISTED_AT_ONCE)):
        yield some


class Reader(ABC):
    @abstractmethod
    def rows(self, query: Executable, /, **parameters: Any) -> list[Row]: ...

    def first(self, query: Executable, /, **parameters: Any) -> Row | None:
        rows = self.rows(query, **parameters)
        return rows[0] if rows else None


class Transaction(Reader):
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def rows(self, query: Executable, /, **parameters: Any) -> list[Row]:
        result = self.connection.execute(query, parameters)
        names = tuple(result.keys())
        return [dict(zip(names, row, strict=True)) for row in result.all()]

    def execute(self, statement: Executable, /, **parameters: Any) -> int:
        """Return the number of rows changed."""
        return self.connection.execute(statement, parameters).rowcount

    def execute_for_each(self, statement: Executable, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self.connection.execute(statement, rows)


class Database(Reader):
    """The engine commits each statement by itself, so a read is one round trip and is never stale."""

    location: str  # Without credentials.

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.write_failed = False  # Since the last probe that succeeded.

    @abstractmethod
    def insert(self, table: Table) -> Any:
        """An INSERT that knows ON CONFLICT."""

    def upsert(self, table: Table) -> Any:
        """An INSERT that replaces the row with the same primary key."""
        statement = self.insert(table)
        others = {name: statement.excluded[name] for name, one in table.c.items() if not one.primary_key}
        return statement.on_conflict_do_update(index_elements=table.primary_key.columns, set_=others)

    @abstractmethod
    def _begin(self, connection: Connection, exclusive: bool) -> None: ...

    @abstractmethod
    def _write_lock(self, exclusive: bool) -> AbstractContextManager[object]:
        """Where one process's writers queue, holding no connection."""

    def _slot(self) -> AbstractContextManager[object]:
        """Surrounds the use of a connection."""
        return nullcontext()

    def _statements(self, exclusive: bool) -> AbstractContextManager[object]:
        """Surrounds a transaction's work, without its waits for the lock and for the disk."""
        return nullcontext()

    def require_file(self, *, create: bool) -> None:
        """For a database that is a file: make it, or raise if it is missing."""
        return

    def for_dry_run(self) -> AbstractContextManager["Database"]:
        """This database or, if using it would create it, an empty one that leaves no trace."""
        return nullcontext(self)

    def scrub(self) -> None:
        """For a database that is a file: leave no copy of a deleted or rewritten row in it."""
        return

    def close(self) -> None:
        self.engine.dispose()

    def rows(self, query: Executable, /, **parameters: Any) -> list[Row]:
        return self.read(lambda connection: Transaction(connection).rows(query, **parameters))

    def read(self, work: Callable[[Connection], _T]) -> _T:
        with self._translating_errors(), self._slot():
            connection, result = self._connect(work)
            connection.close()
            return result

    @contextmanager
    def transaction(self, *, exclusive: bool = True) -> Iterator[Transaction]:
        """Exclusive ones take turns, across replicas too: what one reads stays true until it commits."""
        try:
            with self._translating_errors(), self._write_lock(exclusive), self._slot():
                connection, _ = self._connect(lambda connection: self._begin(connection, exclusive))
                with connection:
                    with self._statements(exclusive):
                        yield Transaction(connection)
                    connection.commit()
        except DatabaseUnavailable:
            self.write_failed = True
            raise

    @contextmanager
    def joining(self, transaction: Transaction) -> Iterator[Transaction]:
        """Works in a transaction that its owner ends, and fails as it would."""
        try:
            with self._translating_errors():
                yield transaction
        except DatabaseUnavailable:
            self.write_failed = True
            raise

    def _connect(self, first_use: Callable[[Connection], _T], retry: bool = True) -> tuple[Connection, _T]:
        connection = self.engine.connect()
        try:
            return connection, first_use(connection)
        except BaseException as error:
            connection.close()
            if not (retry and isinstance(error, exc.DBAPIError) and error.connection_invalidated):
                raise
            if isinstance(error.orig, TimeoutError):
                raise  # A second wait for a silent server would double the caller's.
        # The connection died while it lay in the pool, which has now dropped all of its age.
        return self._connect(first_use, retry=False)

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (exc.IntegrityError, exc.DataError):
            raise  # Kairo's own mistake. The rest are the database's: away, full, damaged or forbidden.
        except (exc.DBAPIError, exc.TimeoutError) as error:
            # The cause names hosts and files, so it goes to the operator and not to the caller.
            cause = str(getattr(error, "orig", "no connection came free")).strip().partition("\n")[0]
            logger.error("The database at %s is unavailable: %s", self.location, cause)
            raise DatabaseUnavailable("The database is unavailable. Kairo's log says why.") from None
