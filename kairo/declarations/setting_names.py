"""Finds keys in config.yaml that were meant to switch something, and switch nothing."""

from collections.abc import Collection
from difflib import get_close_matches

from capsmith.source.diagnostics import Source
from kairo.setting_keys import DEFAULT_MODE, REGISTRY_SYNC, RENDER_LOGGING, switch_of, switched_by
from kairo.yaml_entries import Entry, one_of


def check_setting_names(source: Source, features: Collection[str]) -> None:
    known = {DEFAULT_MODE, REGISTRY_SYNC, RENDER_LOGGING, *map(switch_of, features)}
    for entry in Entry.listing(source, "settings", "a setting"):
        key = entry.name("key")
        if key in known:
            continue
        if (feature := switched_by(key)) is not None:
            message = f"features.yaml has no feature '{feature}', so this switches nothing"
            entry.error("key", "unknown-feature", message, one_of(feature, features))
        elif key.lower().startswith(("feature", "prompt")) and len(known) <= 1000:
            for meant in get_close_matches(key.lower(), known, n=1, cutoff=0.92):
                message = f"Kairo does not act on '{key}'"
                source.warning(entry.map.at("key"), "unknown-setting", message, f"did you mean '{meant}'?")
