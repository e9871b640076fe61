"""Setting and removing values. Each change is a revision, which the history keeps."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, func, insert, select, update

from kairo.declarations.settings import is_switch
from kairo.logs.audit import Change
from kairo.registry.settings import EVERYONE, Layer
from kairo.storage.columns import now
from kairo.storage.database import Reader, Row
from kairo.storage.tables import config_entries, config_history
from kairo_api.errors import RevisionConflict


@dataclass(frozen=True)
class Slot:
    """Where one scope's value of a key is set: a tenant's, or else the global one."""

    key: str
    tenant: str | None

    @property
    def layer(self) -> Layer:
        return Layer.TENANT if self.tenant else Layer.GLOBAL

    @property
    def in_history(self) -> Row:
        return {"key": self.key, "tenant": self.tenant or EVERYONE}

    @property
    def in_entries(self) -> Row:
        return self.in_history | {"layer": self.layer.value}

    def read(self, reader: Reader) -> Row | None:
        columns = config_entries.c["revision", "by_portal_admin"]
        return reader.first(select(*columns).filter_by(**self.in_entries))

    def require_revision(self, reader: Reader, expected: int | None) -> None:
        current = stored["revision"] if (stored := self.read(reader)) else 0
        if expected not in (None, current):
            raise RevisionConflict(
                f"The {self.layer.scope} value of {self.key} is at revision {current}, not {expected}. "
                "Someone has changed it, or you read the revision in another scope.",
                revision=current,
            )


def store(
    change: Change, slot: Slot, value: Any, *, is_secret: bool, by_portal_admin: bool, **details: Any
) -> None:
    # The audit log cannot be edited, so it keeps no value that could be a secret pasted by mistake.
    switch = {"value": value} if is_switch(value) else {}
    kept = None if is_secret else value
    stamp = _add_revision(change, slot, kept, details | switch | {"is_secret": is_secret})
    entry = {"value": value, "is_secret": is_secret, "by_portal_admin": by_portal_admin, "description": ""}
    change.execute(delete(config_entries).filter_by(**slot.in_entries))
    change.execute(insert(config_entries).values(slot.in_entries | entry | stamp))


def remove(change: Change, slot: Slot) -> None:
    _add_revision(change, slot, None, {"removed": True})
    change.execute(delete(config_entries).filter_by(**slot.in_entries))


def make_secret(change: Change, key: str, only_tenant: str | None) -> None:
    """What was set as plain text may be the secret itself: erase it from the history, and never show it."""
    place = {"key": key, "tenant": only_tenant} if only_tenant else {"key": key}
    change.execute(update(config_history).filter_by(**place).values(value=None, is_secret=True))
    set_by_hand = config_entries.c.layer.in_([Layer.GLOBAL.value, Layer.TENANT.value])
    change.execute(update(config_entries).filter_by(**place).where(set_by_hand).values(is_secret=True))


def _add_revision(change: Change, slot: Slot, value: Any, details: Row) -> Row:
    latest = func.coalesce(func.max(config_history.c.revision), 0).label("revision")
    [row] = change.rows(select(latest).filter_by(**slot.in_history))
    stamp = {"revision": row["revision"] + 1, "updated_at": now(), "updated_by": change.origin.actor}
    flags = {name: details.get(name, False) for name in ("removed", "is_secret")}
    change.execute(insert(config_history).values(slot.in_history | stamp | flags | {"value": value}))
    change.record(
        "config.entry.changed",
        slot.key,
        slot.tenant,
        scope=slot.layer.scope,
        revision=stamp["revision"],
        **details,
    )
    return stamp
