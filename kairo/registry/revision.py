"""The state of all data, by which a poll learns in one query that nothing has changed."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from kairo.storage.database import Database
from kairo.storage.tables import audit_events

# Changes take turns and each is audited, so the last record that is no tally marks the state of all data.
_LAST_CHANGE = (
    select(*audit_events.c["id", "at"])
    .where(audit_events.c.tally.is_(None))
    .order_by(audit_events.c.id.desc())
    .limit(1)
)


@dataclass(frozen=True)
class Revision:
    """A database as it is until its next change."""

    database: Database
    last_change: tuple[Any, ...]

    @classmethod
    def of(cls, database: Database) -> "Revision":
        return cls(database, tuple((database.first(_LAST_CHANGE) or {}).values()))
