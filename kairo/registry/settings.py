"""Which value of a setting applies."""

from enum import IntEnum
from typing import Any

from sqlalchemy import ColumnElement, ScalarSelect, Select, bindparam, exists, func, select

from kairo.storage.database import Reader, Row
from kairo.storage.tables import config_entries

EVERYONE = ""  # The `tenant` of a global value.

DEFAULT_MODE = "prompt.default_execution_mode"
RENDER_LOGGING = "prompt.render_logging_enabled"
REGISTRY_SYNC = "features.registry_sync_enabled"
# What applies if an own config.yaml leaves a setting out.
_WITHOUT_ENTRY = {DEFAULT_MODE: "single", RENDER_LOGGING: True, REGISTRY_SYNC: True}


class Layer(IntEnum):
    """A default lies under the global value, so sync never overwrites what someone set."""

    DEFAULT = 0
    GLOBAL = 1
    TENANT = 2


def applying(tenant: str | None) -> Select[*tuple[Any, ...]]:
    """For each key, the entry that wins, with its default's description."""
    higher, owners = config_entries.alias(), [EVERYONE, tenant or EVERYONE]
    overridden = exists().where(
        higher.c.tenant.in_(owners),
        higher.c.key == config_entries.c.key,
        higher.c.layer > config_entries.c.layer,
    )
    default = config_entries.alias()
    description = select(default.c.description).filter_by(
        tenant=EVERYONE, key=config_entries.c.key, layer=Layer.DEFAULT.value
    )
    return select(
        *(column for column in config_entries.c if column.name != "description"),
        func.coalesce(description.scalar_subquery(), config_entries.c.description).label("description"),
    ).where(config_entries.c.tenant.in_(owners), ~overridden)


def entry_of(reader: Reader, key: str, tenant: str | None) -> Row | None:
    return reader.first(applying(tenant).where(config_entries.c.key == key))


def value_of(reader: Reader, key: str, tenant: str | None = None) -> Any:
    """The value of one of Kairo's own settings."""
    row = reader.first(select(stored_value(key).label("value")), tenant=tenant or EVERYONE)
    return or_built_in(key, row and row["value"])


def stored_value(key: str) -> ScalarSelect[Any]:
    """A setting as a column of another query, for the parameter `tenant`. See `or_built_in`."""
    owner: ColumnElement[str] = config_entries.c.tenant
    return (
        select(config_entries.c.value)
        .where(owner.in_([bindparam("tenant"), bindparam("everyone", EVERYONE)]), config_entries.c.key == key)
        .order_by(config_entries.c.layer.desc())
        .limit(1)
        .scalar_subquery()
    )


def or_built_in(key: str, value: Any) -> Any:
    return _WITHOUT_ENTRY[key] if value is None else value
