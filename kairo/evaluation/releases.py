"""Which version a label, or the active version, gives to one call."""

from typing import Literal, NamedTuple, TypeAlias

from kairo.kernel.rollout import in_rollout

Arm: TypeAlias = Literal["stable", "candidate"]

ACTIVE = ""  # In the place of a label, it stands for the active version.


class Rollout(NamedTuple):
    version: int
    percent: float
    sticky_by: Literal["subject", "tenant"]


class Selection(NamedTuple):
    version: int
    selected_by: Literal["version", "label", "pin", "active"]
    arm: Arm | None = None


def select_version(
    key: str,
    label: str | None,
    stable: int,
    pinned: int | None,
    rollout: Rollout | None,
    subject: str | None,
    tenant: str | None,
) -> Selection:
    """`stable`, `pinned` and `rollout` are those of the label or, without one, of the active version."""
    if pinned:
        return Selection(pinned, "pin")
    by: Literal["label", "active"] = "label" if label else "active"
    if rollout is None:
        return Selection(stable, by)
    unit = tenant if rollout.sticky_by == "tenant" else subject or tenant
    if in_rollout(f"prompt {key}", rollout.percent, unit):
        return Selection(rollout.version, by, "candidate")
    return Selection(stable, by, "stable")
