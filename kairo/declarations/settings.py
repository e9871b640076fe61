"""config.yaml, and the rules that a setting's value follows wherever it comes from."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, get_args

from capsmith.source.diagnostics import Source
from kairo.evaluation.settings import ROLLOUT, is_percent, rollout_in
from kairo.kernel.prompt import ExecutionMode
from kairo.setting_keys import DEFAULT_MODE, REGISTRY_SYNC, RENDER_LOGGING, switched_by
from kairo.yaml_entries import VARIABLE_NAME, Entry

EVERY_TENANT = "*"

_TENANT_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")


@dataclass(frozen=True)
class Setting:
    key: str
    tenant: str  # An id or EVERY_TENANT. Empty in the global scope.
    value: Any
    is_secret: bool
    description: str


def value_problem(key: str, value: Any, is_secret: bool) -> str | None:
    """Why a value cannot be set. The answer never repeats it."""
    if _is_meant_as_rollout(value) and switched_by(key) is None:
        if is_secret or key in (RENDER_LOGGING, REGISTRY_SYNC, DEFAULT_MODE):
            return "a secret, or a setting of Kairo's own, cannot be rolled out by percentage"
        if (rollout := rollout_in(value)) is None or any(map(_is_meant_as_rollout, rollout.values())):
            return (
                f"{ROLLOUT} stands alone, and holds a percent from 0 to 100, a candidate and a stable value"
            )
    if is_secret and not is_reference(value):
        return 'a secret must be a reference: {"ref": "env"}, or {"ref": "env", "name": "UPPER_CASE_NAME"}'
    if switched_by(key) is not None and not is_switch(value):
        return 'this setting must be true or false, or a percentage from 0 to 100: {"percent": 10}'
    if key in (RENDER_LOGGING, REGISTRY_SYNC) and not isinstance(value, bool):
        return "this setting must be true or false"
    if key == DEFAULT_MODE and value not in get_args(ExecutionMode):
        return f"this setting must be one of: {', '.join(get_args(ExecutionMode))}"
    return None


def read_settings(source: Source) -> list[Setting]:
    lines: dict[str, dict[str, int]] = defaultdict(dict)
    read = []
    for entry in Entry.listing(source, "settings", "a setting"):
        tenant = _tenant(entry.keys(["key"], ["value", "scope", "tenant", "is_secret", "description"]))
        key = entry.claim(lines[tenant], "key")
        if tenant and key == REGISTRY_SYNC:
            entry.error("scope", "contradiction", f"{key} applies to the whole registry", "make it global")
        is_flag = _is_switch_key(key) and "value" in entry and not isinstance(entry.map["value"], dict)
        value = entry.flag("value") if is_flag else entry.json("value")
        description = entry.text("description").strip()
        read.append((entry, Setting(key, tenant, value, entry.flag("is_secret"), description)))
    # As with `config.set`, forgetting the flag on a second value must not store a password.
    secrets = {setting.key for _, setting in read if setting.is_secret}
    for entry, setting in read:
        if "value" not in entry.map:
            entry.error("value", "missing-key", "a setting needs 'value'")
        elif problem := value_problem(setting.key, setting.value, setting.key in secrets):
            entry.error("value", "bad-value", problem)
    return [replace(setting, is_secret=setting.key in secrets) for _, setting in read]


def _tenant(entry: Entry) -> str:
    scope = entry.choice("scope", ("global", "tenant"))
    if "tenant" not in entry:
        return EVERY_TENANT if scope == "tenant" else ""
    tenant = entry.text("tenant").strip().lower()
    if scope == "global":
        entry.error("tenant", "contradiction", "a global value belongs to no tenant", "use 'scope: tenant'")
    elif not _TENANT_ID.fullmatch(tenant):
        entry.error("tenant", "bad-name", "this is not a tenant's id", "`kairo tenants list` shows them")
    return tenant


def _is_switch_key(key: str) -> bool:
    return key in (RENDER_LOGGING, REGISTRY_SYNC) or switched_by(key) is not None


def _is_meant_as_rollout(value: Any) -> bool:
    return isinstance(value, dict) and ROLLOUT in value


def is_switch(value: Any) -> bool:
    match value:
        case {"percent": percent, **others}:
            return not others and is_percent(percent)
    return isinstance(value, bool)


def visible_value(entry: dict[str, Any]) -> Any:
    """A plain value from before its key became secret is never shown."""
    return None if entry["is_secret"] and not is_reference(entry["value"]) else entry["value"]


def is_reference(value: Any) -> bool:
    match value:
        case {"ref": "env", "name": str(name), **others}:
            return not others and bool(VARIABLE_NAME.fullmatch(name))
    return bool(value == {"ref": "env"})
