"""Small facts that Kairo keeps about a database, such as which files it last loaded."""

import os
from typing import Any

from sqlalchemy import delete, insert, select

from kairo.storage.database import Database, Reader, Transaction
from kairo.storage.tables import marks


def read_mark(reader: Reader, name: str) -> Any:
    row = reader.first(select(marks.c.value).where(marks.c.name == name))
    return row and row["value"]


def write_mark(transaction: Transaction, name: str, value: Any) -> None:
    transaction.execute(delete(marks).where(marks.c.name == name))
    transaction.execute(insert(marks).values(name=name, value=value))


def probe(database: Database) -> None:
    """Raise unless the database takes a write."""
    # A full disk may still have room for a small one, so after a failure this is more than a log row needs.
    value = os.urandom(64_000 if database.write_failed else 8).hex()
    with database.transaction(exclusive=False) as transaction:
        transaction.execute(database.upsert(marks).values(name="probe", value=value))
    database.write_failed = False
