"""Rules for who may do what."""

from capsmith.diff.pairs import CapabilityPair, Specs, guarded_by, holders
from capsmith.diff.rule import CLI, CLIENTS, MCP, NOWHERE, Note, Notes, Rules, offered

role_rule = Rules("Roles and permissions")
rule = Rules("Access to a capability")

_OPENNESS = {"public": 2, "authenticated": 1}
_CAUTION = {"read": 0, "write": 1, "destroy": 2}


def _held_before(specs: Specs, role: str) -> set[str]:
    """By the permissions' new names."""
    held = specs.old.roles[role].permissions if role in specs.old.roles else ()
    return {specs.renamed_permissions.get(permission, permission) for permission in held}


@role_rule("access", "spec.roles")
def role_gains_permission(specs: Specs) -> Notes:
    """A role, new or old, holds a permission that it did not."""
    for name, role in specs.new.roles.items():
        for permission in set(role.permissions) - _held_before(specs, name):
            message = f"The {'role' if name in specs.old.roles else 'new role'} {name} gains {permission}."
            yield Note(message, role.position, capabilities=guarded_by(specs.new, permission) or None)


@role_rule("breaking", "spec.roles")
def role_loses_permission(specs: Specs) -> Notes:
    """A role no longer holds a permission."""
    for name, role in specs.new.roles.items():
        for permission in _held_before(specs, name).difference(role.permissions):
            guarded = [specs.new_names.get(found, found) for found in guarded_by(specs.old, permission)]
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


@role_rule("breaking", "spec.permissions")
def permission_renamed(specs: Specs) -> Notes:
    """A permission keeps its roles and capabilities under another name. Callers with the old one lose it."""
    for old, new in specs.renamed_permissions.items():
        message = f"The permission {old} is renamed to {new}. Its roles and capabilities are the same."
        yield Note(message, specs.new.permissions[new].position, capabilities=guarded_by(specs.new, new))


@role_rule("safe", "spec.permissions", NOWHERE)
def permissions_changed(specs: Specs) -> Notes:
    """A permission is declared, or no longer. What that does to roles and capabilities has its own rules."""
    old, new = specs.old.permissions, specs.new.permissions
    for name in new.keys() - old.keys() - set(specs.renamed_permissions.values()):
        yield Note(f"The permission {name} is added.", new[name].position)
    for name in old.keys() - new.keys() - specs.renamed_permissions.keys():
        yield Note(
            f"The permission {name} is removed.", specs.new.positions.get("permissions"), old[name].position
        )


def needs(access: str) -> str:
    return {"public": "no token", "authenticated": "any token"}.get(access, f"the permission {access}")


def _swap(pair: CapabilityPair) -> tuple[set[str], set[str]] | None:
    """The roles admitted and those shut out, if the capability needs one permission in place of another."""
    specs, old, new = pair.specs, pair.old.access, pair.new.access
    if old in _OPENNESS or new in _OPENNESS or specs.renamed_permissions.get(old, old) == new:
        return None
    before, after = holders(specs.old, old), holders(specs.new, new)
    return after - before, before - after


def _now_needs(pair: CapabilityPair, consequence: str = "") -> str:
    return (
        f"{pair.subject} now needs {needs(pair.new.access)}; it needed {needs(pair.old.access)}.{consequence}"
    )


@rule("access", "capability.access")
def access_loosened(pair: CapabilityPair) -> Notes:
    """A capability becomes public, needs only a token, or needs a permission that more roles hold."""
    if _OPENNESS.get(pair.new.access, 0) > _OPENNESS.get(pair.old.access, 0):
        yield _now_needs(pair)
    elif (swap := _swap(pair)) and swap[0]:
        yield _now_needs(pair, f" That admits {', '.join(sorted(swap[0]))}.")


@rule("breaking", "capability.access")
def access_tightened(pair: CapabilityPair) -> Notes:
    """A capability needs a token or a permission that it did not, unless its roles only grow in number."""
    if _OPENNESS.get(pair.new.access, 0) < _OPENNESS.get(pair.old.access, 0):
        yield _now_needs(pair)
    elif (swap := _swap(pair)) and swap[1]:
        yield _now_needs(pair, f" That shuts out {', '.join(sorted(swap[1]))}.")
    elif swap and not (swap[0] and holders(pair.specs.old, pair.old.access)):
        yield _now_needs(pair, " No role loses it, but a caller who holds permissions without a role may.")


def _tenancy(pair: CapabilityPair, change: str) -> Note:
    """One note for all the capabilities that follow the service's default."""
    if "tenant" in pair.old.positions or "tenant" in pair.new.positions:
        return Note(f"{pair.subject} {change}.")
    service = pair.specs.new.service
    return Note(f"By default, a capability {change}.", service.positions.get("tenant", service.position))


@rule("access", "capability.tenant service.tenant")
def tenant_dropped(pair: CapabilityPair) -> Notes:
    """A capability no longer requires a tenant."""
    if pair.old.tenant_required and not pair.new.tenant_required:
        yield _tenancy(pair, "no longer requires a tenant")


@rule("breaking", "capability.tenant service.tenant")
def tenant_required(pair: CapabilityPair) -> Notes:
    """A capability refuses callers who act for no tenant."""
    if pair.new.tenant_required and not pair.old.tenant_required:
        yield _tenancy(pair, "now requires a tenant")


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


@rule("safe", "capability.effect capability.http", MCP | CLI)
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
