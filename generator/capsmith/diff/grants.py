"""Who can call what now that they could not, and the reverse."""

from collections.abc import Collection
from typing import NamedTuple

from capsmith.diff.pairs import Specs
from capsmith.spec.model import Spec

ANYONE = "no token"
SIGNED_IN = "any token"


class Grant(NamedTuple):
    who: str  # `ANYONE`, `SIGNED_IN` (a token without permissions), or "role NAME".
    gains: tuple[str, ...]
    loses: tuple[str, ...]


def _holdings(spec: Spec) -> dict[str, Collection[str]]:
    signed_in = {"public", "authenticated"}
    roles = {f"role {role.name}": signed_in | set(role.permissions) for role in spec.roles.values()}
    return {ANYONE: {"public"}, SIGNED_IN: signed_in, **roles}


def grants(specs: Specs) -> tuple[Grant, ...]:
    before, after = _holdings(specs.old), _holdings(specs.new)
    found = []
    for who in after | before:
        could, can = before.get(who, ()), after.get(who, ())
        old = {
            specs.new_names.get(c.name, c.name) for c in specs.old.capabilities.values() if c.access in could
        }
        new = {c.name for c in specs.new.capabilities.values() if c.access in can}
        if old != new:
            found.append(Grant(who, tuple(sorted(new - old)), tuple(sorted(old - new))))
    return tuple(found)
