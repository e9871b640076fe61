"""Whether a feature is on, and what decided that."""

from typing import Any

from sqlalchemy import select

from kairo.evaluation.features import is_on
from kairo.registry.declared import declared
from kairo.registry.settings import EVERYONE, Layer, applying, in_every_scope
from kairo.setting_keys import switch_of
from kairo.storage.database import Reader, Row
from kairo.storage.tables import config_entries


def with_state(
    reader: Reader, features: list[Row], tenant: str | None, subject: str | None = None
) -> list[Row]:
    """Declared features as a subject in the tenant sees them."""
    keys = [switch_of(feature["key"]) for feature in features]
    binding = binding_switches(reader, features) if tenant else ()
    entries = reader.rows(applying(tenant, binding).where(config_entries.c.key.in_(keys)))
    switches = {entry["key"]: entry for entry in entries}
    states = []
    for feature, setting in zip(features, keys, strict=True):
        state = {"tenant_choice": False, **feature, "setting": setting, "origin": "default"}
        if switch := switches.get(setting):
            state |= _switched(feature, switch["value"], subject, tenant)
            state["origin"] = Layer(switch["layer"]).origin
        states.append(state)
    return states


def tenant_switches(reader: Reader, feature: Row, binding: list[str], subject: str | None) -> list[Row]:
    """The tenants that have a switch of their own for this feature."""
    key, tenant = config_entries.c["key", "tenant"]
    query = in_every_scope(binding).where(key == switch_of(feature["key"]), tenant != EVERYONE)
    return [
        {"tenant": row["tenant"], "overruled": row["overruled"]}
        | _switched(feature, row["value"], subject, row["tenant"])
        for row in reader.rows(query.order_by(tenant))
    ]


def binding_switches(reader: Reader, features: list[Row] | None = None) -> list[str]:
    """The keys whose global value overrules a tenant's default, and what its admin has set."""
    keys = portal_switches(reader, features)
    switched = select(config_entries.c.key).filter_by(tenant=EVERYONE, layer=Layer.GLOBAL.value)
    return [row["key"] for row in reader.rows(switched.where(config_entries.c.key.in_(keys)))]


def _switched(feature: Row, switch: Any, subject: str | None, tenant: str | None) -> Row:
    return {"enabled": is_on(feature["key"], switch, subject, tenant)} | (
        switch if isinstance(switch, dict) else {}
    )


def portal_switches(reader: Reader, features: list[Row] | None = None) -> list[str]:
    """The keys of the switches at which a portal admin wins over a tenant's admin."""
    features = declared(reader, "feature") if features is None else features
    return [switch_of(feature["key"]) for feature in features if not feature.get("tenant_choice")]
