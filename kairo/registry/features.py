"""Whether a feature is on, and what decided that."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import select

from kairo.evaluation.features import is_on
from kairo.registry.declared import declared_among
from kairo.registry.settings import EVERYONE, Layer, applying, in_every_scope
from kairo.setting_keys import SWITCH_PREFIX, switch_of, switched_by
from kairo.storage.database import Reader, Row
from kairo.storage.search import begins_with
from kairo.storage.tables import config_entries

SWITCHES = begins_with(config_entries.c.key, SWITCH_PREFIX)
_FEATURES_AT_ONCE = 25  # Each may have a switch for every tenant, and a page may end early.
_GLOBAL = select(config_entries.c.key).filter_by(tenant=EVERYONE, layer=Layer.GLOBAL.value)


def with_state(
    reader: Reader, features: list[Row], tenant: str | None, subject: str | None = None
) -> list[Row]:
    """Declared features as a subject in the tenant sees them."""
    keys = [switch_of(feature["key"]) for feature in features]
    binding = binding_switches(reader, keys) if tenant else ()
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


def tenant_switches(reader: Reader, features: list[Row], subject: str | None) -> Iterator[list[Row]]:
    """For each feature in turn, the tenants that have a switch of their own for it."""
    key, tenant = config_entries.c["key", "tenant"]
    for start in range(0, len(features), _FEATURES_AT_ONCE):
        some = {switch_of(one["key"]): one for one in features[start : start + _FEATURES_AT_ONCE]}
        query = in_every_scope(binding_switches(reader, list(some))).where(key.in_(some), tenant != EVERYONE)
        found: dict[str, list[Row]] = {setting: [] for setting in some}
        for row in reader.rows(query.order_by(key, tenant)):
            state = _switched(some[row["key"]], row["value"], subject, row["tenant"])
            found[row["key"]].append({"tenant": row["tenant"], "overruled": row["overruled"]} | state)
        yield from found.values()


def binding_switches(reader: Reader, among: list[str] | None = None) -> list[str]:
    """The keys whose global value overrules a tenant's default, and what its admin has set."""
    switched = reader.rows(_GLOBAL.where(SWITCHES if among is None else config_entries.c.key.in_(among)))
    return portal_switches(reader, (row["key"] for row in switched))


def _switched(feature: Row, switch: Any, subject: str | None, tenant: str | None) -> Row:
    return {"enabled": is_on(feature["key"], switch, subject, tenant)} | (
        switch if isinstance(switch, dict) else {}
    )


def portal_switches(reader: Reader, among: Iterable[str]) -> list[str]:
    """Those of these keys that are switches at which a portal admin wins over a tenant's admin."""
    features = declared_among(reader, "feature", filter(None, map(switched_by, among)))
    return [switch_of(feature["key"]) for feature in features if not feature.get("tenant_choice")]
