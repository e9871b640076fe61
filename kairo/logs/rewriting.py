"""The only way past the triggers that keep the audit log append-only."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import delete

from kairo.logs.audit import Change
from kairo.storage.marks import write_mark
from kairo.storage.tables import marks

# Rows to a transaction, so that renders are not held up while millions change.
ROWS_AT_ONCE = 5_000

_UNLOCKED = "audit_unlocked"


@contextmanager
def audit_unlocked(change: Change) -> Iterator[None]:
    """The triggers look for this mark. It is never committed, so no other transaction sees it."""
    write_mark(change, _UNLOCKED, True)
    yield
    change.execute(delete(marks).where(marks.c.name == _UNLOCKED))
