"""Removing users, and where their addresses and names stand after that."""

import json
import re
from collections import Counter
from functools import cache
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Text,
    bindparam,
    delete,
    func,
    or_,
    select,
    tuple_,
    type_coerce,
    update,
)

from kairo.erasure.sweep import Erased
from kairo.identity.issuers import live_issuers, revoke_beyond_rights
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
_SOUGHT_AT_ONCE = 3  # Each text is another search through every record.
_COLUMNS = (
    *sessions.c["issued_by", "issuers", "name"],
    sign_in_codes.c.issued_by,
    config_entries.c.updated_by,
    config_history.c.updated_by,
)


def remove_users(change: Change, emails: list[str]) -> list[Row]:
    """Returns the sessions of others that ended with them."""
    # Each tenant learns in its own log that it lost a member.
    for member in change.rows(select(memberships).where(memberships.c.email.in_(emails))):
        change.record("membership.removed", member["email"], member["tenant"], role=member["role"])
    change.execute(delete(users).where(users.c.email.in_(emails)))
    for email in emails:
        change.record("user.removed", email)
    issuers = sorted(live_issuers(change).intersection(emails))
    return [session for issuer in issuers for session in revoke_beyond_rights(change, issuer)]


class ErasedUsers(Erased):
    action = "user.erased"
    column = "actor"

    def __init__(self, emails: list[str]) -> None:
        super().__init__(emails, "@erased.invalid")
        # The database looks for the addresses or, where those are many, for what they share.
        domains = {email[email.rfind("@") :] for email in emails}
        self._sought = next(texts for texts in (emails, domains, ["@"]) if len(texts) <= _SOUGHT_AT_ONCE)
        self._by_spelling: dict[str, list[str]] = {}
        for email in emails:
            self._by_spelling.setdefault(_spelling(email)[1:-1], []).append(email)
        self._shapes = {(spelling.rfind("@"), len(spelling)) for spelling in self._by_spelling}
        self._pattern = cache(_whole_address)

    def in_audit(self) -> ColumnElement[bool]:
        in_text = map(self._may_stand_in, audit_events.c["target", "details"])
        return or_(audit_events.c.actor.in_(self.aliases), *in_text)

    def candidates(self, value: object) -> set[str]:
        """Looks up the text round each @, so that the work does not grow with the number of users."""
        text = _spelling(value)
        return {
            email
            for at in re.finditer("@", text)
            for before, length in self._shapes
            for email in self._by_spelling.get(text[at.start() - before : at.start() - before + length], ())
        }

    def rewrite(self, event: Row, name: str) -> Row:
        about_them = event["target"] == name
        # An action on a user has an address as its target, and another's may end like this one.
        of_another = not about_them and event["action"].startswith(("user.", "membership.", "session."))
        return event | {
            "actor": self.aliases[name] if event["actor"] == name else event["actor"],
            "target": event["target"] if of_another else self.replaced(event["target"], name),
            "details": self.replaced(event["details"], name, _PERSONAL if about_them else ()),
        }

    def rewrite_elsewhere(self, change: Change) -> Counter[str]:
        # A value that is in force is the owner's to change. Its earlier values can be changed only here.
        place = ("key", "tenant", "revision")
        superseded = tuple_(*config_history.c[place]).not_in(select(*config_entries.c[place]))
        counts = self._rewrite_column(change, config_history.c.value, superseded)
        return sum((self._rewrite_column(change, column) for column in _COLUMNS), counts)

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
                if self._names_one(row)
            ),
            *(
                f"version {row['version']} of the prompt {row['key']}"
                for row in reader.rows(versions.order_by(*prompt_versions.primary_key))
                if self._names_one(json.loads(row["content"]))
            ),
        ]

    def _names_one(self, value: Any) -> bool:
        return any(self.replaced(value, name) != value for name in self.candidates(value))

    def _rewrite_column(
        self, change: Change, column: Column[Any], *conditions: ColumnElement[bool]
    ) -> Counter[str]:
        keys, changed, counts = column.table.primary_key, [], Counter[str]()
        for row in change.rows(select(column, *keys).where(self._may_stand_in(column), *conditions)):
            value = old = row.pop(column.name)
            for name in self.candidates(old):
                if (without := self.replaced(value, name)) != value:
                    value = without
                    counts[name] += 1
            if value is not old:
                changed.append({f"its_{key}": part for key, part in row.items()} | {column.name: value})
        its_row = (key == bindparam(f"its_{key.name}") for key in keys)
        change.execute_for_each(update(column.table).where(*its_row), changed)
        return counts

    def _may_stand_in(self, column: ColumnElement[Any]) -> ColumnElement[bool]:
        stored = (json.dumps(text)[1:-1] if isinstance(column.type, Json) else text for text in self._sought)
        return or_(
            *(func.lower(type_coerce(column, Text)).contains(text, autoescape=True) for text in stored)
        )

    def replaced(self, value: Any, name: str, personal: tuple[str, ...] = ()) -> Any:
        alias = self.aliases[name]
        match value:
            case str() if "@" in value:
                return self._pattern(name).sub(alias, value)
            case list():
                return [self.replaced(item, name, personal) for item in value]
            case dict():
                return {
                    self.replaced(key, name): alias
                    if key in personal
                    else self.replaced(item, name, personal)
                    for key, item in value.items()
                }
        return value


def _whole_address(email: str) -> re.Pattern[str]:
    # Not where it is only a part of another address: nada@example.com, or ada@example.com.au.
    return re.compile(rf"(?<![\w.!#$%&*+^~-])(?<!\w'){re.escape(email)}(?!\.?[\w-])", re.IGNORECASE)


def _spelling(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).casefold()
