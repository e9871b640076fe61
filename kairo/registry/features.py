"""Whether a feature is on, and what decided that."""

from kairo.registry.settings import Layer, applying
from kairo.storage.database import Reader, Row
from kairo.storage.tables import config_entries

_PREFIX, _SUFFIX = "features.", ".enabled"


def switch_of(feature: str) -> str:
    """The setting that switches a feature."""
    return f"{_PREFIX}{feature}{_SUFFIX}"


def switched_by(setting: str) -> str | None:
    feature = setting.removeprefix(_PREFIX).removesuffix(_SUFFIX)
    return feature if switch_of(feature) == setting else None


def with_state(reader: Reader, features: list[Row], tenant: str | None) -> list[Row]:
    """Declared features as the tenant sees them."""
    keys = config_entries.c.key
    entries = reader.rows(applying(tenant).where(keys.startswith(_PREFIX), keys.endswith(_SUFFIX)))
    switches = {entry["key"]: entry for entry in entries if isinstance(entry["value"], bool)}
    states = []
    for feature in features:
        setting = switch_of(feature["key"])
        state = feature | {"setting": setting, "origin": "default"}
        if switch := switches.get(setting):
            state |= {"enabled": switch["value"], "origin": Layer(switch["layer"]).name.lower()}
        states.append(state)
    return states
