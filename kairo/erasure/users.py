"""Removing a user, and where their address and name stand after that."""

import json
import re
from typing import Any

from sqlalchemy import Column, ColumnElement, Text, delete, func, or_, select, tuple_, type_coerce, update

from kairo.erasure.sweep import Erased
from kairo.identity.issuers import revoke_beyond_rights
from kairo.logs.audit import Change
from kairo.storage.columns import Json
from kairo.storage.database import Reader, Row
from kairo.storage.tables import (
    audit_events,
    config_entries,
    config_history,
    memberships,
    prompt_versions,
    sessions,
    sign_in_codes,
    users,
)

# What the records about a user say of them besides their address.
_PERSONAL = ("name", "subject")
_COLUMNS = (
    *sessions.c["issued_by", "issuers", "name"],
    sign_in_codes.c.issued_by,
    config_entries.c.updated_by,
    config_history.c.updated_by,
)


def remove_user(change: Change, email: str) -> list[Row]:
    """Returns the sessions of others that ended with them."""
    # Each tenant learns in its own log that it lost a member.
    for membership in change.rows(select(memberships).filter_by(email=email)):
        change.record("membership.removed", email, membership["tenant"], role=membership["role"])
    change.execute(delete(users).filter_by(email=email))
    change.record("user.removed", email)
    return revoke_beyond_rights(change, email)


class ErasedUser(Erased):
    action = "user.erased"
    column = "actor"

    def __init__(self, email: str) -> None:
        super().__init__(email, "@erased.invalid")
        # Not where it is only a part of another address: nada@example.com, or ada@example.com.au.
        self._in_text = re.compile(
            rf"(?<![\w.!#$%&*+^~-])(?<!\w'){re.escape(email)}(?!\.?[\w-])", re.IGNORECASE
        )

    def in_audit(self) -> ColumnElement[bool]:
        return or_(*map(self._may_stand_in, audit_events.c["actor", "target", "details"]))

    def rewrite(self, event: Row) -> Row:
        about_them = event["target"] == self.name
        # An action on a user has an address as its target, and another's may end like this one.
        of_another = not about_them and event["action"].startswith(("user.", "membership.", "session."))
        return event | {
            "actor": self.alias if event["actor"] == self.name else event["actor"],
            "target": event["target"] if of_another else self.replaced(event["target"]),
            "details": self.replaced(event["details"], _PERSONAL if about_them else ()),
        }

    def rewrite_elsewhere(self, change: Change) -> int:
        # A value that is in force is the owner's to change. Its earlier values can be changed only here.
        place = ("key", "tenant", "revision")
        superseded = tuple_(*config_history.c[place]).not_in(select(*config_entries.c[place]))
        count = self._rewrite_column(change, config_history.c.value, superseded)
        return count + sum(self._rewrite_column(change, column) for column in _COLUMNS)

    def left_in(self, reader: Reader) -> list[str]:
        key, value = config_entries.c["key", "value"]
        settings = select(key, value, config_entries.c.tenant).where(
            or_(*map(self._may_stand_in, (key, value)))
        )
        versions = select(*prompt_versions.c["key", "version", "content"]).where(
            self._may_stand_in(prompt_versions.c.content)
        )
        return [
            *(
                f"the setting {row['key']}" + (row["tenant"] and f" of {row['tenant']}")
                for row in reader.rows(settings.order_by(key, config_entries.c.tenant))
                if self.replaced(row) != row
            ),
            *(
                f"version {row['version']} of the prompt {row['key']}"
                for row in reader.rows(versions.order_by(*prompt_versions.primary_key))
                if self.replaced(content := json.loads(row["content"])) != content
            ),
        ]

    def _rewrite_column(self, change: Change, column: Column[Any], *conditions: ColumnElement[bool]) -> int:
        count = 0
        for row in change.rows(
            select(column, *column.table.primary_key).where(self._may_stand_in(column), *conditions)
        ):
            old = row.pop(column.name)
            if (new := self.replaced(old)) != old:
                count += change.execute(update(column.table).filter_by(**row).values({column.name: new}))
        return count

    def _may_stand_in(self, column: ColumnElement[Any]) -> ColumnElement[bool]:
        stored = json.dumps(self.name)[1:-1] if isinstance(column.type, Json) else self.name
        return func.lower(type_coerce(column, Text)).contains(stored, autoescape=True)

    def replaced(self, value: Any, personal: tuple[str, ...] = ()) -> Any:
        match value:
            case str():
                return self._in_text.sub(self.alias, value)
            case list():
                return [self.replaced(item, personal) for item in value]
            case dict():
                return {
                    self.replaced(key): self.alias if key in personal else self.replaced(item, personal)
                    for key, item in value.items()
                }
        return value
