"""Records of what changed nothing: renders, failures and denials.

Each is on disk before its call is answered, and those that arrive together share a commit.
"""

import hashlib
import json
from collections import Counter, defaultdict
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import case, insert

from capsmith.runtime import Context, Outcome
from kairo.logs.audit import Origin
from kairo.storage.batching import Batcher
from kairo.storage.database import Database, Row, Transaction
from kairo.storage.tables import audit_events, audit_tallies, executions
from kairo_api.errors import PromptNotFound

_ADD_EXECUTION = insert(executions)
_COUNT = audit_tallies.c["count"]
# An SDK states its own counts, which must not overflow the column.
_MAX_COUNT = 2**53


class Entry(NamedTuple):
    execution: Row | None = None
    event: Row | None = None
    repeats: int = 1  # Of the event.


class LogWriter:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.add = Batcher(self._write).add

    def denied(self, ctx: Context, outcome: Outcome) -> None:
        details = {"code": outcome.code}
        if ctx.caller.anonymous:
            details["token"] = "invalid" if ctx.token_presented else "absent"
        elif outcome.problem:
            details["reason"] = outcome.problem["detail"]
        event = Origin.of(ctx).event(
            "capability.denied", "denied", ctx.capability, ctx.caller.tenant, details
        )
        self.add(Entry(event=event))

    def add_once(self, batch: str, entries: list[Entry]) -> None:
        """A sender that got no answer sends its batch again, and the first may have arrived."""
        rows = [entry.execution for entry in entries if entry.execution]
        with self.database.transaction(exclusive=False) as transaction:
            if rows:
                first = self.database.insert(executions).values(batch=batch, **rows[0])
                if not transaction.rows(first.on_conflict_do_nothing().returning(executions.c.id)):
                    return
            transaction.execute_for_each(_ADD_EXECUTION, rows[1:])
            self._tally(transaction, entries)

    def _write(self, entries: list[Entry]) -> None:
        with self.database.transaction(exclusive=False) as transaction:
            transaction.execute_for_each(_ADD_EXECUTION, [e.execution for e in entries if e.execution])
            self._tally(transaction, entries)

    def _tally(self, transaction: Transaction, entries: list[Entry]) -> None:
        repeats = defaultdict(list)
        counts: Counter[str] = Counter()
        for _, event, count in entries:
            if event:
                repeats[tally := _tally_key(event)].append(event)
                counts[tally] += count
        if not repeats:
            return
        # Sorted, so that two replicas lock the rows in one order.
        tallies = sorted(repeats)
        transaction.execute_for_each(
            self._add_tally,
            [
                {"tally": one, "count": min(counts[one], _MAX_COUNT), "last_at": repeats[one][-1]["at"]}
                for one in tallies
            ],
        )
        transaction.execute_for_each(self._add_first, [repeats[one][0] | {"tally": one} for one in tallies])

    @cached_property
    def _add_tally(self) -> Any:
        new = self.database.insert(audit_tallies)
        total = _COUNT + new.excluded["count"]
        counted = {
            "count": case((total < _MAX_COUNT, total), else_=_MAX_COUNT),
            "last_at": new.excluded.last_at,
        }
        return new.on_conflict_do_update(index_elements=["tally"], set_=counted)

    @cached_property
    def _add_first(self) -> Any:
        return self.database.insert(audit_events).on_conflict_do_nothing()


def _tally_key(event: Row) -> str:
    """Events of one day with the same key share a record, which describes the first of them.

    The key holds nothing that a caller can make up, or they could fill a log that nobody can prune.
    """
    cause = [event["details"].get(name) for name in ("code", "token", "error", "version")]
    target = None if PromptNotFound.code in cause else event["target"]
    origin = [event[name] for name in ("actor", "session_id", "tenant", "surface")]
    text = json.dumps([event["action"], target, cause, origin])
    return f"{event['at']:%Y-%m-%d} {hashlib.sha256(text.encode()).hexdigest()}"
