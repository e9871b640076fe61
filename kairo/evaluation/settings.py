"""Which value of a setting one subject gets."""

from typing import Any

from kairo.kernel.rollout import in_rollout

ROLLOUT = "$rollout"


def rollout_in(value: Any) -> dict[str, Any] | None:
    """A stored `{"$rollout": {"percent": 10, "candidate": ..., "stable": ...}}` stands for two values."""
    match value:
        case {"$rollout": {"percent": percent, "candidate": _, "stable": _, **extra} as rollout, **others}:
            return dict(rollout) if is_percent(percent) and not extra and not others else None
    return None


def is_percent(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 100


def value_for(key: str, value: Any, subject: str | None, tenant: str | None) -> tuple[Any, str | None]:
    """The value, and during a roll-out its arm."""
    if (rollout := rollout_in(value)) is None:
        return value, None
    arm = "candidate" if in_rollout(f"setting {key}", rollout["percent"], subject or tenant) else "stable"
    return rollout[arm], arm
