"""Rules for who may do what."""

from collections.abc import Iterable

from capsmith.diff.pairs import CapabilityPair, Specs
from capsmith.diff.rule import CLIENTS, MCP, NOWHERE, Note, Notes, Rules, offered
from capsmith.spec.model import Spec

role_rule = Rules("Roles and permissions")
rule = Rules("Access to a capability")

_OPENNESS = {"public": 2, "authenticated": 1}
_CAUTION = {"read": 0, "write": 1, "destroy": 2}


def _held(spec: Spec, role: str) -> Iterable[str]:
    return spec.roles[role].permissions if role in spec.roles else ()


def _guarded(spec: Spec, permission: str) -> list[str]:
    return [capability.name for capability in spec.capabilities.values() if capability.access == permission]


@role_rule("access", "spec.roles")
def role_gains_permission(specs: Specs) -> Notes:
    """A role, new or old, holds a permission that it did not."""
    for name, role in specs.new.roles.items():
        for permission in set(role.permissions).difference(_held(specs.old, name)):
            message = f"The {'role' if name in specs.old.roles else 'new role'} {name} gains {permission}."
            yield Note(message, role.position, capabilities=_guarded(specs.new, permission) or None)


@role_rule("breaking", "spec.roles")
def role_loses_permission(specs: Specs) -> Notes:
    """A role no longer holds a permission."""
    for name, role in specs.new.roles.items():
        for permission in set(_held(specs.old, name)).difference(role.permissions):
            guarded = [specs.new_names.get(found, found) for found in _guarded(specs.old, permission)]
            yield Note(f"The role {name} loses {permission}.", role.position, capabilities=guarded or None)


@role_rule("breaking", "spec.roles")
def role_removed(specs: Specs) -> Notes:
    """A role is gone, so tokens that name it stop working."""
    for name in specs.old.roles.keys() - specs.new.roles.keys():
        yield Note(
            f"The role {name} is removed.", specs.new.positions.get("roles"), specs.old.roles[name].position
        )


@role_rule("safe", "spec.roles", NOWHERE)
def empty_role_added(specs: Specs) -> Notes:
    """There is a new role without permissions."""
    for name, role in specs.new.roles.items():
        if name not in specs.old.roles and not role.permissions:
            yield Note(f"The role {name} is added, without permissions.", role.position)


@role_rule("safe", "spec.permissions", NOWHERE)
def permissions_changed(specs: Specs) -> Notes:
    """A permission is declared, or no longer. What that does to roles and capabilities has its own rules."""
    old, new = specs.old.permissions, specs.new.permissions
    for name in new.keys() - old.keys():
        yield Note(f"The permission {name} is added.", new[name].position)
    for name in old.keys() - new.keys():
        yield Note(
            f"The permission {name} is removed.", specs.new.positions.get("permissions"), old[name].position
        )


def needs(access: str) -> str:
    return {"public": "no token", "authenticated": "any token"}.get(access, f"the permission {access}")


@rule("access", "capability.access")
def access_loosened(pair: CapabilityPair) -> Notes:
    """A capability becomes public, needs only a token, or needs a permission that more roles hold."""
    old, new = pair.old.access, pair.new.access
    if _OPENNESS.get(new, 0) > _OPENNESS.get(old, 0):
        yield f"{pair.subject} now needs {needs(new)}; it needed {needs(old)}."
    elif old != new and old not in _OPENNESS:
        roles = pair.specs.new.roles.values()
        gaining = [r.name for r in roles if new in r.permissions and old not in _held(pair.specs.old, r.name)]
        if gaining:
            yield f"{pair.subject} now needs {new}, not {old}, which admits {', '.join(sorted(gaining))}."


@rule("breaking", "capability.access")
def access_tightened(pair: CapabilityPair) -> Notes:
    """A capability needs a token, or a permission, that it did not. A caller may hold one without a role."""
    old, new = pair.old.access, pair.new.access
    if old != new and _OPENNESS.get(new, 0) <= _OPENNESS.get(old, 0):
        yield f"{pair.subject} now needs {needs(new)}; it needed {needs(old)}."


@rule("access", "capability.tenant service.tenant")
def tenant_dropped(pair: CapabilityPair) -> Notes:
    """A capability no longer requires a tenant."""
    if pair.old.tenant_required and not pair.new.tenant_required:
        yield f"{pair.subject} no longer requires a tenant."


@rule("breaking", "capability.tenant service.tenant")
def tenant_required(pair: CapabilityPair) -> Notes:
    """A capability refuses callers who act for no tenant."""
    if pair.new.tenant_required and not pair.old.tenant_required:
        yield f"{pair.subject} now requires a tenant."


@rule("access", "capability.effect capability.http")
def effect_weakened(pair: CapabilityPair) -> Notes:
    """A capability claims a milder effect, so it is not confirmed, or read-only agents get it."""
    if _CAUTION[pair.new.effect] < _CAUTION[pair.old.effect]:
        yield f"The effect of {pair.subject} is weakened from {pair.old.effect} to {pair.new.effect}."


@rule("breaking", "capability.effect capability.http", MCP | CLIENTS)
def no_longer_read(pair: CapabilityPair) -> Notes:
    """A capability no longer only reads: read-only MCP servers drop it, and clients stop retrying it."""
    if pair.old.effect == "read" != pair.new.effect:
        yield f"The effect of {pair.subject} changes from read to {pair.new.effect}."


@rule("safe", "capability.effect capability.http", MCP | {"CLI"})
def effect_raised(pair: CapabilityPair) -> Notes:
    """A capability that wrote now destroys, so a terminal and MCP clients ask first."""
    if (pair.old.effect, pair.new.effect) == ("write", "destroy"):
        yield f"The effect of {pair.subject} changes from write to destroy."


@rule("access", "capability.surfaces")
def surface_added(pair: CapabilityPair) -> Notes:
    """An existing capability appears on a new surface."""
    if added := pair.new.surfaces - pair.old.surfaces:
        yield Note(
            f"{pair.subject} is now offered over {' and '.join(sorted(added))}.", surfaces=offered(added)
        )


@rule("breaking", "capability.surfaces")
def surface_removed(pair: CapabilityPair) -> Notes:
    """A capability leaves a surface."""
    if gone := pair.old.surfaces - pair.new.surfaces:
        yield Note(
            f"{pair.subject} is no longer offered over {' or '.join(sorted(gone))}.", surfaces=offered(gone)
        )
