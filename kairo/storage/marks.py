"""Small facts that Kairo keeps about a database, such as which files it last loaded."""

from typing import Any

from sqlalchemy import delete, insert, select

from kairo.storage.database import Reader, Transaction
from kairo.storage.tables import marks


def read_mark(reader: Reader, name: str) -> Any:
    row = reader.first(select(marks.c.value).where(marks.c.name == name))
    return row and row["value"]


def write_mark(transaction: Transaction, name: str, value: Any) -> None:
    transaction.execute(delete(marks).where(marks.c.name == name))
    transaction.execute(insert(marks).values(name=name, value=value))
