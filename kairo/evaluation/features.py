"""Whether a feature is on for one subject."""

from typing import Any

from kairo.kernel.rollout import in_rollout


def is_on(feature: str, switch: Any, subject: str | None, tenant: str | None) -> bool:
    """`switch` is the value that applies to the tenant: true, false or `{"percent": 10}`."""
    if isinstance(switch, dict):
        return in_rollout(f"feature {feature}", switch["percent"], subject or tenant)
    return bool(switch)
