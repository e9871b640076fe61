"""Deleting a tenant's data, and where its id and name stand after that."""

import re
from collections import Counter
from typing import Any

from sqlalchemy import ColumnElement, Text, delete, exists, select, type_coerce

from kairo.erasure.sweep import Erased
from kairo.logs.audit import Change
from kairo.registry.settings import Layer
from kairo.storage.database import Reader, Row
from kairo.storage.tables import (
    audit_events,
    config_entries,
    config_history,
    memberships,
    metadata,
    sync_history,
    tenants,
    users,
)

_SYNCED = "registry.sync.completed"


def members_of(reader: Reader, tenant: str) -> dict[str, bool]:
    """Each member's address, and whether the tenant is all that they have in Kairo."""
    other = memberships.alias()
    elsewhere = exists().where(other.c.email == users.c.email, other.c.tenant != tenant)
    only_here = (~elsewhere & (users.c.portal_role == "portal_user")).label("only_here")
    query = (
        select(users.c.email, only_here).join_from(users, memberships).where(memberships.c.tenant == tenant)
    )
    return {row["email"]: bool(row["only_here"]) for row in reader.rows(query)}


def delete_tenant(change: Change, tenant: str) -> bool:
    """Whether there was one. Its defaults belong to config.yaml, and go with the sync that drops them."""
    for table in metadata.sorted_tables:
        for reference in table.foreign_keys:
            if reference.references(tenants):
                change.execute(delete(table).where(reference.parent == tenant))
    change.execute(delete(config_history).filter_by(tenant=tenant))
    change.execute(delete(config_entries).filter_by(tenant=tenant, layer=Layer.TENANT.value))
    return bool(change.execute(delete(tenants).filter_by(id=tenant)))


class ErasedTenant(Erased):
    """An id may be any word, so it is replaced only where it is known to mean the tenant."""

    action = "tenant.erased"
    column = "tenant"

    def __init__(self, tenant: str) -> None:
        super().__init__([tenant])
        self.name, self.alias = tenant, self.aliases[tenant]
        self._in_text = re.compile(rf"(?<![\w-]){re.escape(tenant)}(?![\w-])")

    def in_audit(self) -> ColumnElement[bool]:
        default = type_coerce(audit_events.c.details, Text).contains(f' {self.name}"', autoescape=True)
        return (audit_events.c.tenant == self.name) | ((audit_events.c.action == _SYNCED) & default)

    def rewrite(self, event: Row, name: str) -> Row:
        details = dict(event["details"])
        if event["action"] == _SYNCED:
            details["others"] = {self._in_step(step): action for step, action in details["others"].items()}
            return event | {"details": details}
        if "reason" in details:
            details["reason"] = self._in_text.sub(self.alias, details["reason"])
        if event["action"].startswith("tenant."):
            details = self._unnamed(details)
        own_target = event["action"].startswith(("tenant.", "config."))
        target = self._in_text.sub(self.alias, event["target"]) if own_target else event["target"]
        return event | {"tenant": self.alias, "target": target, "details": details}

    def rewrite_elsewhere(self, change: Change) -> Counter[str]:
        """Sync remembers each default that it ever loaded, as `KEY TENANT`."""
        key = sync_history.c.key
        in_force = [f"{row['key']} {self.name}" for row in self._defaults(change)]
        its_own = key.endswith(f" {self.name}", autoescape=True) & key.not_in(in_force)
        count = change.execute(delete(sync_history).filter_by(kind="config").where(its_own))
        return Counter({self.name: count} if count else {})

    def left_in(self, reader: Reader) -> list[str]:
        return [f"the default of {row['key']} in config.yaml" for row in self._defaults(reader)]

    def _defaults(self, reader: Reader) -> list[Row]:
        key = config_entries.c.key
        return reader.rows(select(key).filter_by(tenant=self.name).order_by(key))

    def _in_step(self, step: str) -> str:
        is_its_default = step.split(" ")[::2] == ["config", self.name]
        return self._in_text.sub(self.alias, step) if is_its_default else step

    def _unnamed(self, details: Any) -> Any:
        if not isinstance(details, dict):
            return details
        return {key: self.alias if key == "name" else self._unnamed(value) for key, value in details.items()}
