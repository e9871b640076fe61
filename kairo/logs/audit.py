"""Changes, each in one transaction with its audit records."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert

from capsmith.runtime import Context
from kairo.identity.actors import Actor, name_in_logs
from kairo.storage.columns import now
from kairo.storage.database import Database, Row, Transaction
from kairo.storage.tables import audit_events


@dataclass(frozen=True)
class Origin:
    """Who did something, and how it reached Kairo. The default is Kairo itself."""

    actor: str = "system"
    surface: str | None = None
    request_id: str | None = None
    session_id: str | None = None

    @classmethod
    def of(cls, ctx: Context) -> "Origin":
        session_id = ctx.caller.session_id if isinstance(ctx.caller, Actor) else None
        return cls(name_in_logs(ctx.caller), ctx.surface, ctx.request_id, session_id)

    def event(self, action: str, outcome: str, target: str, tenant: str | None, details: Row) -> Row:
        return {
            "at": now(),
            "action": action,
            "outcome": outcome,
            "target": target,
            "tenant": tenant,
            "details": details,
            **vars(self),
        }


class Change(Transaction):
    def __init__(self, connection: Connection, origin: Origin) -> None:
        super().__init__(connection)
        self.origin = origin
        self.events: list[Row] = []

    def record(self, action: str, target: str, tenant: str | None = None, /, **details: Any) -> None:
        """`tenant` is whose data changed, and so who may read the record. None is global data."""
        self.events.append(self.origin.event(action, "succeeded", target, tenant, details))

    def discard(self) -> None:
        self.events.clear()
        self.connection.rollback()


@contextmanager
def changing(database: Database, origin: Origin, within: Transaction | None = None) -> Iterator[Change]:
    with database.joining(within) if within else database.transaction() as transaction:
        change = Change(transaction.connection, origin)
        yield change
        change.execute_for_each(insert(audit_events), change.events)


def changed_fields(row: Row, **wanted: str | None) -> Row:
    """The values that were given and would change the row. A call that changes nothing is not audited."""
    return {name: value for name, value in wanted.items() if value is not None and value != row[name]}
