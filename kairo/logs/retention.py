"""How long audit records are kept, and deleting those that are older."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime, time, timedelta
from functools import partial

from sqlalchemy import delete, insert, select

from kairo.logs.audit import Change, Origin, changing
from kairo.logs.rewriting import ROWS_AT_ONCE, audit_unlocked
from kairo.storage.columns import now
from kairo.storage.database import Database, Reader
from kairo.storage.marks import read_mark, write_mark
from kairo.storage.tables import audit_events, audit_tallies
from kairo_api.errors import ApiError

CHECK_EVERY = 3600  # Seconds.

_DAYS = "audit_retention_days"
# These explain what is missing from the log, so they stay.
_PRUNED, _CHANGED = "audit.log.pruned", "audit.retention.changed"

logger = logging.getLogger("kairo")


def retention_days(reader: Reader) -> int | None:
    days: int | None = read_mark(reader, _DAYS)
    return days


def set_retention(change: Change, days: int | None) -> None:
    if days != (previous := retention_days(change)):
        write_mark(change, _DAYS, days)
        change.record(_CHANGED, "audit", days=days, previous={"days": previous})


def retained_since(reader: Reader) -> datetime | None:
    """Whole days go at once, so that pruning writes one record a day however often it runs."""
    days = retention_days(reader)
    return None if days is None else datetime.combine(now(), time(), now().tzinfo) - timedelta(days=days)


def prune(begin: Callable[[], AbstractContextManager[Change]], before: datetime | None = None) -> int:
    """Delete the records from before a moment, or else those past the period. Returns how many."""
    total, deleted = 0, ROWS_AT_ONCE
    while deleted == ROWS_AT_ONCE:
        with begin() as change:
            # Read under the lock: someone may just have lengthened the period.
            limit = before or retained_since(change)
            deleted = _prune_some(change, limit) if limit else 0
        total += deleted
    return total


def _prune_some(change: Change, before: datetime) -> int:
    old = select(*audit_events.c["id", "tally"]).where(
        audit_events.c.at < before, audit_events.c.action.not_in([_PRUNED, _CHANGED])
    )
    rows = change.rows(old.order_by(*audit_events.c["at", "id"]).limit(ROWS_AT_ONCE))
    if rows:
        tallies = [row["tally"] for row in rows if row["tally"]]
        # Written first, or SQLite would give it the id of a record that was deleted.
        details = {"deleted": len(rows), "before": before.isoformat()}
        change.execute(
            insert(audit_events).values(change.origin.event(_PRUNED, "succeeded", "audit", None, details))
        )
        with audit_unlocked(change):
            change.execute(delete(audit_tallies).where(audit_tallies.c.tally.in_(tallies)))
            change.execute(delete(audit_events).where(audit_events.c.id.in_([row["id"] for row in rows])))
    return len(rows)


@contextmanager
def enforcing_retention(database: Database) -> Iterator[None]:
    """Prune now and then every hour, beside the calls that a server answers."""
    stopping = threading.Event()

    def watch() -> None:
        while not stopping.is_set():
            try:
                if retention_days(database) is not None:
                    prune(partial(changing, database, Origin()))
            except ApiError as error:
                logger.error("The audit log could not be pruned: %s", error.detail)
            stopping.wait(CHECK_EVERY)

    thread = threading.Thread(target=watch, name="kairo-retention", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(timeout=1)  # A long prune goes on at the next start.
