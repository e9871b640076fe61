"""Rewriting both logs, a bounded number of rows in each transaction."""

import secrets
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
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
    """A tenant, or some users, that are being erased. One pass over the logs serves them all."""

    action: str  # Of the audit record.
    column: str  # That holds a name in the execution log.

    def __init__(self, names: Iterable[str], suffix: str = "") -> None:
        self.aliases = {name: f"erased-{secrets.token_hex(6)}{suffix}" for name in names}

    @abstractmethod
    def in_audit(self) -> ColumnElement[bool]:
        """True of at least the records that name one of them."""

    def candidates(self, value: object) -> Iterable[str]:
        """At least the names that stand in a value."""
        return self.aliases

    @abstractmethod
    def rewrite(self, event: Row, name: str) -> Row:
        """The record without this name."""

    @abstractmethod
    def rewrite_elsewhere(self, change: Change) -> Counter[str]:
        """Replace the names outside the logs, and return in how many rows each."""

    @abstractmethod
    def left_in(self, reader: Reader) -> list[str]:
        """Where a name still stands, in what only its owner can change."""


def erase(database: Database, origin: Origin, *everyone: Erased) -> Row:
    """Call this once they are removed. The caller's rights are not checked again: they may be among them."""
    for erased in everyone:
        if erased.column == "actor":
            origin = replace(origin, actor=erased.aliases.get(origin.actor, origin.actor))
    rewritten = sum(_sweep(database, origin, erased) for erased in everyone)
    named_in = dict.fromkeys(place for erased in everyone for place in erased.left_in(database))
    # Any kept answer may name them, and none can be read here. The keys stay used, so no repeat runs again.
    with database.transaction() as transaction:
        transaction.execute(update(idempotency_records).values(record=b""))
    database.scrub()
    return {"rewritten": rewritten, "still_named_in": list(named_in)}


def _sweep(database: Database, origin: Origin, erased: Erased) -> int:
    """Returns the number of rows rewritten. It goes on until a pass finds none, to catch calls in flight."""
    total, searched = 0, 0
    waiting: list[int] = []
    while True:
        [last] = database.rows(select(func.coalesce(func.max(audit_events.c.id), 0).label("id")))
        waiting += _search(database, erased, searched, last["id"])
        batch, waiting, searched = waiting[:ROWS_AT_ONCE], waiting[ROWS_AT_ONCE:], last["id"]
        with changing(database, origin) as change:
            counts = _rewrite_audit(change, erased, batch) + _rewrite_executions(change, erased)
            if not counts and not waiting:  # Last, since it reads whole tables.
                counts = erased.rewrite_elsewhere(change)
            for name, count in counts.items():
                change.record(erased.action, erased.aliases[name], rewritten=count)
        total += counts.total()
        if not counts and not waiting:
            return total


def _search(reader: Reader, erased: Erased, after: int, last: int) -> Iterator[int]:
    number = audit_events.c.id
    [first] = reader.rows(select(func.min(number).label("id")).where(number > after))
    for start in range(first["id"] or last + 1, last + 1, _SEARCHED_AT_ONCE):
        window = number.between(start, min(start + _SEARCHED_AT_ONCE - 1, last))
        yield from (row["id"] for row in reader.rows(select(number).where(window, erased.in_audit())))


def _rewrite_audit(change: Change, erased: Erased, ids: list[int]) -> Counter[str]:
    events, tallies, counts = [], [], Counter[str]()
    for event in change.rows(select(audit_events).where(audit_events.c.id.in_(ids))):
        rewritten = event
        for name in erased.candidates([event[part] for part in _REWRITTEN]):
            if (without := erased.rewrite(rewritten, name)) != rewritten:
                rewritten = without
                counts[name] += 1
        if rewritten is event:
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
    return counts


def _rewrite_executions(change: Change, erased: Erased) -> Counter[str]:
    column, ids = executions.c[erased.column], defaultdict(list)
    some = select(executions.c.id, column).where(column.in_(erased.aliases)).limit(ROWS_AT_ONCE)
    for row in change.rows(some):
        ids[row[column.name]].append(row["id"])
    renaming = update(executions).where(executions.c.id.in_(bindparam("ids")))
    for name, own in ids.items():
        change.execute(renaming, ids=own, **{column.name: erased.aliases[name]})
    return Counter({name: len(own) for name, own in ids.items()})
