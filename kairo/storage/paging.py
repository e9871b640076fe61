"""Pages by position rather than by offset, so that the last costs as little as the first."""

import base64
import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Protocol, TypedDict

from sqlalchemy import ColumnElement, Integer, Select, literal, tuple_

from kairo.storage.columns import Moment
from kairo.storage.database import Reader, Row
from kairo_api.errors import InvalidInput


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

    def page(self, reader: Reader, query: Select[*tuple[Any, ...]], request: PageRequest) -> Page:
        if request.cursor:
            position, start = tuple_(*self._columns), tuple_(*self._read(request.cursor))
            query = query.where(position < start if self._descending else position > start)
        order = [column.desc() if self._descending else column for column in self._columns]
        rows = reader.rows(query.order_by(*order).limit(request.limit + 1))
        items = rows[: request.limit]
        return {"items": items, "next_cursor": self._write(items[-1]) if len(rows) > len(items) else None}

    def _write(self, row: Row) -> str:
        position = [self._name, *(row[column.name] for column in self._columns)]
        text = json.dumps(position, default=datetime.isoformat, separators=(",", ":"), ensure_ascii=False)
        return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")

    def _read(self, cursor: str) -> Sequence[ColumnElement[Any]]:
        try:
            name, *values = json.loads(base64.urlsafe_b64decode(cursor + "=="))
            if name == self._name:
                return [
                    literal(_value(value, column), column.type)
                    for value, column in zip(values, self._columns, strict=True)
                ]
        except (ValueError, TypeError, RecursionError):
            pass
        raise InvalidInput.at("cursor", "This is not a `next_cursor` of this list.")


def _value(value: Any, column: ColumnElement[Any]) -> Any:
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
