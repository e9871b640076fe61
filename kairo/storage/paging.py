"""Pages by position rather than by offset, so that the last costs as little as the first."""

import base64
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import reduce
from operator import add, itemgetter
from typing import Any, Protocol, TypeAlias, TypedDict

from sqlalchemy import ColumnElement, Integer, Select, Text, func, literal, select, tuple_
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from kairo.storage.columns import Json, Moment
from kairo.storage.database import Reader, Row
from kairo_api.errors import InvalidInput

Query: TypeAlias = Select[*tuple[Any, ...]]
Expand: TypeAlias = Callable[[list[Row]], Iterable[Row]]

PAGE_BYTES = 2**20  # Of text and JSON. A page ends early rather than pass it.


class ByteLength(FunctionElement[int]):
    type = Integer()
    inherit_cache = True


@compiles(ByteLength)
def _byte_length(element: ByteLength, compiler: SQLCompiler, **options: Any) -> str:
    text = compiler.process(element.clauses, **options)
    # `octet_length` need not read the value, but SQLite has it only from 3.43 on.
    if compiler.dialect.name == "sqlite" and sqlite3.sqlite_version_info < (3, 43):
        return f"length(CAST({text} AS BLOB))"
    return f"octet_length({text})"


class PageRequest(Protocol):
    @property
    def cursor(self) -> str | None: ...
    @property
    def limit(self) -> int: ...


class Page(TypedDict):
    items: list[Row]
    next_cursor: str | None


class Order:
    """The order of one list. Its columns must be selected, and together tell any two rows apart."""

    def __init__(self, name: str, *columns: ColumnElement[Any], descending: bool = False) -> None:
        self._name = name
        self._columns = columns
        self._descending = descending

    def page(
        self,
        reader: Reader,
        query: Query,
        request: PageRequest,
        expand: Expand | None = None,
    ) -> Page:
        """`expand` yields an item for each row. Those may be far larger, and are then measured too."""
        if request.cursor:
            position, start = tuple_(*self._columns), tuple_(*self._decode_cursor(request.cursor))
            query = query.where(position < start if self._descending else position > start)
        query = self._sorted(query, self._columns)
        limit = self._rows_that_fit(reader, query, request.limit)
        rows = reader.rows(query.limit(limit + 1))
        items = rows[:limit]
        if expand:
            items = list(_fitting(expand(items), lambda item: len(json.dumps(item, default=str))))
        more = len(rows) > len(items)
        return {"items": items, "next_cursor": self._encode_cursor(rows[len(items) - 1]) if more else None}

    def _rows_that_fit(self, reader: Reader, query: Query, limit: int) -> int:
        """The database measures, so that what does not fit is never loaded and parsed."""
        columns = query.limit(limit).subquery().c
        sizes = [func.coalesce(ByteLength(one), 0) for one in columns if isinstance(one.type, Json | Text)]
        measure = select(reduce(add, sizes).label("size"))
        measured = reader.rows(self._sorted(measure, [columns[column.name] for column in self._columns]))
        fitting = len(list(_fitting(measured, itemgetter("size"))))
        return fitting if fitting < len(measured) else limit

    def _sorted(self, query: Query, columns: Iterable[ColumnElement[Any]]) -> Query:
        return query.order_by(*(column.desc() if self._descending else column for column in columns))

    def _encode_cursor(self, row: Row) -> str:
        position = [self._name, *(row[column.name] for column in self._columns)]
        text = json.dumps(position, default=datetime.isoformat, separators=(",", ":"), ensure_ascii=False)
        return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")

    def _decode_cursor(self, cursor: str) -> Sequence[ColumnElement[Any]]:
        try:
            name, *values = json.loads(base64.urlsafe_b64decode(cursor + "=="))
            if name == self._name:
                return [
                    literal(_cursor_value(value, column), column.type)
                    for value, column in zip(values, self._columns, strict=True)
                ]
        except (ValueError, TypeError, RecursionError):
            pass
        raise InvalidInput.at("cursor", "This is not a `next_cursor` of this list.")


def _fitting(rows: Iterable[Row], size_of: Callable[[Row], int]) -> Iterator[Row]:
    """The first row always fits, or nothing after it could be reached."""
    total = 0
    for index, row in enumerate(rows):
        total += size_of(row)
        if index and total > PAGE_BYTES:
            return
        yield row


def _cursor_value(value: Any, column: ColumnElement[Any]) -> Any:
    """Raises unless both databases can compare the value with the column."""
    if isinstance(column.type, Moment):
        return datetime.fromisoformat(value)
    if isinstance(column.type, Integer):
        bits = 31 if type(column.type) is Integer else 63
        if type(value) is int and 0 <= value < 2**bits:
            return value
    elif isinstance(value, str) and b"\0" not in value.encode():
        return value
    raise ValueError
