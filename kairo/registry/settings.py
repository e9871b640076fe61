"""Which value of a setting applies."""

from collections.abc import Collection
from enum import IntEnum
from functools import cache
from typing import Any, TypeAlias

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    FromClause,
    ScalarSelect,
    bindparam,
    exists,
    false,
    func,
    literal,
    select,
)

from kairo.setting_keys import DEFAULT_MODE, REGISTRY_SYNC, RENDER_LOGGING
from kairo.storage.database import Reader
from kairo.storage.paging import Query
from kairo.storage.tables import config_entries

EVERYONE = ""  # The `tenant` of a global value.

# What applies if an own config.yaml leaves a setting out.
_BUILT_IN_DEFAULTS = {DEFAULT_MODE: "single", RENDER_LOGGING: True, REGISTRY_SYNC: True}

# Building these queries costs more than running them, so each is built once and given its values.
_TENANT = bindparam("tenant", type_=config_entries.c.tenant.type)
_BINDING = bindparam("binding", type_=config_entries.c.key.type, expanding=True)
_Keys: TypeAlias = BindParameter[str] | tuple[()]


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


def applying(tenant: str | None, binding: Collection[str]) -> Query:
    """For each key, the entry that wins. At the keys in `binding`, only a portal admin's entries count."""
    return _applying().params(tenant=tenant or EVERYONE, binding=list(binding))


def in_every_scope(binding: Collection[str]) -> Query:
    """For each key, the global entry that wins, and that of each tenant which has its own."""
    return _in_every_scope().params(binding=list(binding))


def is_secret_key(reader: Reader, key: str) -> bool:
    [row] = reader.rows(select(_secret(literal(key)).label("is_secret")))
    return bool(row["is_secret"])


def value_of(reader: Reader, key: str, tenant: str | None = None) -> Any:
    """The value of one of Kairo's own settings."""
    row = reader.first(_value_of(key), tenant=tenant or EVERYONE)
    return or_built_in(key, row and row["value"])


def stored_value(key: str, tenant: ColumnElement[str] = _TENANT) -> ScalarSelect[Any]:
    """A setting as a column of another query, by default for the parameter `tenant`. See `or_built_in`."""
    return (
        select(config_entries.c.value)
        .where(_applies_to(config_entries, tenant), config_entries.c.key == key)
        .order_by(config_entries.c.layer.desc())
        .limit(1)
        .scalar_subquery()
    )


def or_built_in(key: str, value: Any) -> Any:
    return _BUILT_IN_DEFAULTS[key] if value is None else value


@cache
def _value_of(key: str) -> Query:
    return select(stored_value(key).label("value"))


@cache
def _applying() -> Query:
    return _winners(_TENANT, _BINDING).add_columns(false().label("overruled"))


@cache
def _in_every_scope() -> Query:
    overruled = _overruled(config_entries, _BINDING).label("overruled")
    return _winners(config_entries.c.tenant, ()).add_columns(overruled)


def _winners(owner: ColumnElement[str], binding: _Keys) -> Query:
    """Each entry comes with its default's description."""
    other = config_entries.alias()
    same_key = _applies_to(other, owner) & (other.c.key == config_entries.c.key)
    beaten = exists().where(same_key, other.c.layer > config_entries.c.layer, ~_overruled(other, binding))
    description = (
        select(other.c.description)
        .where(same_key, other.c.description != "")
        .order_by(other.c.layer)
        .limit(1)
    )
    return select(
        *config_entries.c["key", "tenant", "layer", "value", "revision", "updated_at", "updated_by"],
        _secret(config_entries.c.key).label("is_secret"),
        func.coalesce(description.scalar_subquery(), "").label("description"),
    ).where(_applies_to(config_entries, owner), ~_overruled(config_entries, binding), ~beaten)


def _overruled(entries: FromClause, binding: _Keys) -> ColumnElement[bool]:
    return entries.c.key.in_(binding) & (entries.c.tenant != EVERYONE) & ~entries.c.by_portal_admin


def _secret(key: ColumnElement[str]) -> ColumnElement[bool]:
    """A key is secret while any of its entries is, in whichever scope."""
    marked = config_entries.alias()
    return exists().where(marked.c.key == key, marked.c.is_secret)


def _applies_to(entries: FromClause, tenant: ColumnElement[str]) -> ColumnElement[bool]:
    """Whether an entry is one for this tenant, which is EVERYONE for a caller without one."""
    in_scope = (entries.c.layer != Layer.EVERY_TENANTS_DEFAULT.value) | (tenant != EVERYONE)
    return entries.c.tenant.in_([tenant, literal(EVERYONE)]) & in_scope
