"""Rewriting both logs, a bounded number of rows in each transaction."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import ColumnElement, bindparam, func, select, update

from kairo.logs.audit import Change, Origin, changing
from kairo.logs.rewriting import ROWS_AT_ONCE, audit_unlocked
from kairo.storage.database import Database, Reader, Row
from kairo.storage.tables import audit_events, audit_tallies, executions, idempotency_records

# Records to a search. No index leads into their details, and a read must not outlast its timeout.
_SEARCHED_AT_ONCE = 50_000
_REWRITTEN = ("actor", "target", "tenant", "details", "tally")


class Erased(ABC):
    """A user or a tenant that is being erased."""

    action: str  # Of the audit record.
    column: str  # That holds the name in the execution log.

    def __init__(self, name: str, suffix: str = "") -> None:
        self.name = name
        self.alias = f"erased-{secrets.token_hex(6)}{suffix}"

    @abstractmethod
    def in_audit(self) -> ColumnElement[bool]:
        """True of at least the records that name it."""

    @abstractmethod
    def rewrite(self, event: Row) -> Row:
        """The record without the name."""

    @abstractmethod
    def rewrite_elsewhere(self, change: Change) -> int:
        """Replace the name outside the logs, and return in how many rows."""

    @abstractmethod
    def left_in(self, reader: Reader) -> list[str]:
        """Where the name still stands, in what only its owner can change."""


def erase(database: Database, origin: Origin, *everyone: Erased) -> list[Row]:
    """Call this once they are removed. The caller's rights are not checked again: they may be among them."""
    own = (erased.alias for erased in everyone if (erased.column, erased.name) == ("actor", origin.actor))
    origin = replace(origin, actor=next(own, origin.actor))
    answers = [
        {
            "alias": one.alias,
            "rewritten": _sweep(database, origin, one),
            "still_named_in": one.left_in(database),
        }
        for one in everyone
    ]
    # Any kept answer may name them, and none can be read here. The keys stay used, so no repeat runs again.
    with database.transaction() as transaction:
        transaction.execute(update(idempotency_records).values(record=b""))
    database.scrub()
    return answers


def _sweep(database: Database, origin: Origin, erased: Erased) -> int:
    """Returns the number of rows rewritten. It goes on until a pass finds none, to catch calls in flight."""
    total, searched = 0, 0
    waiting: list[int] = []
    while True:
        [last] = database.rows(select(func.coalesce(func.max(audit_events.c.id), 0).label("id")))
        waiting += _search(database, erased, searched, last["id"])
        batch, waiting, searched = waiting[:ROWS_AT_ONCE], waiting[ROWS_AT_ONCE:], last["id"]
        with changing(database, origin) as change:
            count = _rewrite_audit(change, erased, batch) + _rewrite_executions(change, erased)
            count += erased.rewrite_elsewhere(change)
            if count:
                change.record(erased.action, erased.alias, rewritten=count)
        total += count
        if not count and not waiting:
            return total


def _search(reader: Reader, erased: Erased, after: int, last: int) -> Iterator[int]:
    number = audit_events.c.id
    [first] = reader.rows(select(func.min(number).label("id")).where(number > after))
    for start in range(first["id"] or last + 1, last + 1, _SEARCHED_AT_ONCE):
        window = number.between(start, min(start + _SEARCHED_AT_ONCE - 1, last))
        yield from (row["id"] for row in reader.rows(select(number).where(window, erased.in_audit())))


def _rewrite_audit(change: Change, erased: Erased, ids: list[int]) -> int:
    events, tallies = [], []
    for event in change.rows(select(audit_events).where(audit_events.c.id.in_(ids))):
        if (rewritten := erased.rewrite(event)) == event:
            continue
        if event["tally"]:
            # It is a hash of the actor and the tenant, against which a guess could be tried.
            rewritten["tally"] = secrets.token_hex(16)
            tallies.append({"old": event["tally"], "tally": rewritten["tally"]})
        events.append({"number": event["id"]} | {name: rewritten[name] for name in _REWRITTEN})
    if events:
        with audit_unlocked(change):
            change.execute_for_each(update(audit_tallies).filter_by(tally=bindparam("old")), tallies)
            change.execute_for_each(update(audit_events).filter_by(id=bindparam("number")), events)
    return len(events)


def _rewrite_executions(change: Change, erased: Erased) -> int:
    some = select(executions.c.id).where(executions.c[erased.column] == erased.name).limit(ROWS_AT_ONCE)
    renaming = update(executions).where(executions.c.id.in_(some)).values({erased.column: erased.alias})
    return change.execute(renaming)
