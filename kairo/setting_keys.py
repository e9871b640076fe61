"""The settings that Kairo itself acts on."""

DEFAULT_MODE = "prompt.default_execution_mode"
RENDER_LOGGING = "prompt.render_logging_enabled"
REGISTRY_SYNC = "features.registry_sync_enabled"
SWITCH_PREFIX, SWITCH_SUFFIX = "features.", ".enabled"


def switch_of(feature: str) -> str:
    """The setting that switches a feature."""
    return f"{SWITCH_PREFIX}{feature}{SWITCH_SUFFIX}"


def switched_by(setting: str) -> str | None:
    feature = setting.removeprefix(SWITCH_PREFIX).removesuffix(SWITCH_SUFFIX)
    return feature if switch_of(feature) == setting else None
