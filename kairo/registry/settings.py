"""Which value of a setting applies."""

from enum import IntEnum
from typing import Any

from sqlalchemy import (
    ColumnElement,
    FromClause,
    ScalarSelect,
    Select,
    bindparam,
    exists,
    func,
    literal,
    select,
)

from kairo.setting_keys import DEFAULT_MODE, REGISTRY_SYNC, RENDER_LOGGING
from kairo.storage.database import Reader, Row
from kairo.storage.tables import config_entries

EVERYONE = ""  # The `tenant` of a global value.

# What applies if an own config.yaml leaves a setting out.
_WITHOUT_ENTRY = {DEFAULT_MODE: "single", RENDER_LOGGING: True, REGISTRY_SYNC: True}


class Layer(IntEnum):
    """The highest wins. Sync writes only the defaults, so it never overwrites what someone set."""

    DEFAULT = 0
    EVERY_TENANTS_DEFAULT = 1  # Stored once, as EVERYONE's.
    GLOBAL = 2
    TENANTS_DEFAULT = 3
    TENANT = 4

    @property
    def is_default(self) -> bool:
        return self not in (Layer.GLOBAL, Layer.TENANT)

    @property
    def scope(self) -> str:
        return "global" if self in (Layer.DEFAULT, Layer.GLOBAL) else "tenant"

    @property
    def origin(self) -> str:
        return "default" if self.is_default else self.scope


def applying(tenant: str | None) -> Select[*tuple[Any, ...]]:
    """For each key, the entry that wins, with its default's description."""
    owner, other = literal(tenant or EVERYONE), config_entries.alias()
    same_key = _counts(other, owner) & (other.c.key == config_entries.c.key)
    overridden = exists().where(same_key, other.c.layer > config_entries.c.layer)
    description = (
        select(other.c.description)
        .where(same_key, other.c.description != "")
        .order_by(other.c.layer)
        .limit(1)
    )
    return select(
        *(column for column in config_entries.c if column.name != "description"),
        func.coalesce(description.scalar_subquery(), "").label("description"),
    ).where(_counts(config_entries, owner), ~overridden)


def entry_of(reader: Reader, key: str, tenant: str | None) -> Row | None:
    return reader.first(applying(tenant).where(config_entries.c.key == key))


def value_of(reader: Reader, key: str, tenant: str | None = None) -> Any:
    """The value of one of Kairo's own settings."""
    row = reader.first(select(stored_value(key).label("value")), tenant=tenant or EVERYONE)
    return or_built_in(key, row and row["value"])


def stored_value(key: str) -> ScalarSelect[Any]:
    """A setting as a column of another query, for the parameter `tenant`. See `or_built_in`."""
    return (
        select(config_entries.c.value)
        .where(_counts(config_entries, bindparam("tenant")), config_entries.c.key == key)
        .order_by(config_entries.c.layer.desc())
        .limit(1)
        .scalar_subquery()
    )


def or_built_in(key: str, value: Any) -> Any:
    return _WITHOUT_ENTRY[key] if value is None else value


def _counts(entries: FromClause, tenant: ColumnElement[str]) -> ColumnElement[bool]:
    """Whether an entry is one for this tenant, which is EVERYONE for a caller without one."""
    in_scope = (entries.c.layer != Layer.EVERY_TENANTS_DEFAULT.value) | (tenant != EVERYONE)
    return entries.c.tenant.in_([tenant, literal(EVERYONE)]) & in_scope
