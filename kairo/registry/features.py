"""Whether a feature is on, and what decided that."""

from kairo.registry.settings import Layer, applying
from kairo.setting_keys import SWITCH_PREFIX, SWITCH_SUFFIX, switch_of
from kairo.storage.database import Reader, Row
from kairo.storage.tables import config_entries


def with_state(reader: Reader, features: list[Row], tenant: str | None) -> list[Row]:
    """Declared features as the tenant sees them."""
    keys = config_entries.c.key
    entries = reader.rows(
        applying(tenant).where(keys.startswith(SWITCH_PREFIX), keys.endswith(SWITCH_SUFFIX))
    )
    switches = {entry["key"]: entry for entry in entries}
    states = []
    for feature in features:
        setting = switch_of(feature["key"])
        state = feature | {"setting": setting, "origin": "default"}
        if switch := switches.get(setting):
            state |= {"enabled": switch["value"], "origin": Layer(switch["layer"]).origin}
        states.append(state)
    return states
