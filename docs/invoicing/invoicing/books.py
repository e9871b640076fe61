from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from invoicing_api.errors import InvoiceNotFound
from sqlalchemy import URL, Engine, NullPool, create_engine
from sqlalchemy.orm import Session

from capsmith.runtime import Context
from invoicing.tables import Base, InvoiceRow


@dataclass(frozen=True)
class Books:
    engine: Engine
    folder: Path
    bank_secret: str | None


AppContext: TypeAlias = Context[Books, Session]


@contextmanager
def open_books(folder: Path, bank_secret: str | None = None) -> Iterator[Books]:
    folder.mkdir(parents=True, exist_ok=True)
    # SQLite's connections are cheap, and a pool could be used up by open streams.
    engine = create_engine(URL.create("sqlite", database=str(folder / "books.sqlite")), poolclass=NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")  # So that an export holds up no write.
    Base.metadata.create_all(engine)
    yield Books(engine, folder, bank_secret)


def find_invoice(session: Session, number: str) -> InvoiceRow:
    row = session.get(InvoiceRow, number)
    if row is None:
        raise InvoiceNotFound()
    return row
