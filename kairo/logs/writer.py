"""Records of what changed nothing: renders, failures and denials.

Each is on disk before its call is answered, and those that arrive together share a commit.
"""

from collections import Counter
from typing import NamedTuple

from sqlalchemy import insert

from capsmith.runtime import Context, Outcome
from kairo.logs.audit import ADD_EVENT, Origin
from kairo.storage.batching import Batcher
from kairo.storage.database import Database, Row, Transaction
from kairo.storage.tables import audit_events, audit_tallies, executions

_ADD_EXECUTION = insert(executions)


class Entry(NamedTuple):
    execution: Row | None = None
    event: Row | None = None
    tallied: Row | None = None  # An event that shares one record with all others of its `tally`.


class LogWriter:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.add = Batcher(self._write).add

    def denied(self, ctx: Context, outcome: Outcome) -> None:
        anonymous = ctx.caller.anonymous
        details = {"code": outcome.code}
        if anonymous:
            details["token"] = "invalid" if ctx.token_presented else "absent"
        elif outcome.problem:
            details["reason"] = outcome.problem["detail"]
        event = Origin.of(ctx).event(
            "capability.denied", "denied", ctx.capability, ctx.caller.tenant, details
        )
        if not anonymous:
            return self.add(Entry(event=event))
        # A stranger chooses nothing in a tally but the capability, so a day's records are few.
        tally = f"{event['at']:%Y-%m-%d} {ctx.capability} {ctx.surface} {details['token']}"
        return self.add(Entry(tallied=event | {"tally": tally}))

    def _write(self, entries: list[Entry]) -> None:
        with self.database.transaction(exclusive=False) as transaction:
            transaction.execute_for_each(_ADD_EXECUTION, [e.execution for e in entries if e.execution])
            transaction.execute_for_each(ADD_EVENT, [entry.event for entry in entries if entry.event])
            self._tally(transaction, [entry.tallied for entry in entries if entry.tallied])

    def _tally(self, transaction: Transaction, events: list[Row]) -> None:
        counts = Counter(event["tally"] for event in events)
        # Sorted, so that two replicas lock the rows in one order.
        for tally, event in sorted({event["tally"]: event for event in events}.items()):
            transaction.execute(
                self.database.insert(audit_tallies)
                .values(tally=tally, count=counts[tally], last_at=event["at"])
                .on_conflict_do_update(
                    index_elements=["tally"],
                    set_={"count": audit_tallies.c["count"] + counts[tally], "last_at": event["at"]},
                )
            )
            transaction.execute(self.database.insert(audit_events).values(event).on_conflict_do_nothing())
