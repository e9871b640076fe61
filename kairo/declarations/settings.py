"""config.yaml, and the rules that a setting's value follows wherever it comes from."""

from dataclasses import dataclass
from typing import Any, get_args

from capsmith.source.diagnostics import Source
from kairo.kernel.prompt import ExecutionMode
from kairo.reading import VARIABLE_NAME, Entry

_SWITCHES = ("prompt.render_logging_enabled", "features.registry_sync_enabled")
_MODE = "prompt.default_execution_mode"


@dataclass(frozen=True)
class Setting:
    key: str
    value: Any
    is_secret: bool
    description: str


def value_problem(key: str, value: Any, is_secret: bool) -> str | None:
    """Why a value cannot be set. The answer never repeats it."""
    if is_secret and not _is_reference(value):
        return 'a secret must be a reference: {"ref": "env"}, or {"ref": "env", "name": "UPPER_CASE_NAME"}'
    if key in _SWITCHES and not isinstance(value, bool):
        return "this setting must be true or false"
    if key == _MODE and value not in get_args(ExecutionMode):
        return f"this setting must be one of: {', '.join(get_args(ExecutionMode))}"
    return None


def read_settings(source: Source) -> list[Setting]:
    lines: dict[str, int] = {}
    settings = []
    for entry in Entry.listing(source, "settings", "a setting"):
        key = entry.keys(["key"], ["value", "scope", "is_secret", "description"]).claim(lines, "key")
        if entry.choice("scope", ("global", "tenant")) == "tenant":
            hint = "remove 'scope', and set a tenant's own value with `kairo config set`"
            entry.error("scope", "tenant-default", "a default applies to every tenant", hint)
        value = entry.flag("value") if key in _SWITCHES and "value" in entry else entry.json("value")
        setting = Setting(key, value, entry.flag("is_secret"), entry.text("description").strip())
        if "value" not in entry.map:
            entry.error("value", "missing-key", "a setting needs 'value'")
        elif problem := value_problem(key, value, setting.is_secret):
            entry.error("value", "bad-value", problem)
        settings.append(setting)
    return settings


def _is_reference(value: Any) -> bool:
    match value:
        case {"ref": "env", "name": str(name), **others}:
            return not others and bool(VARIABLE_NAME.fullmatch(name))
    return bool(value == {"ref": "env"})
