"""Rules for capabilities, types and errors that come, go or change their names."""

from collections.abc import Collection, Iterator

from capsmith.diff.pairs import Specs
from capsmith.diff.rule import CLIENTS, IMPORTING_CODE, NOWHERE, Note, Notes, Rules
from capsmith.diff.rules.access import needs
from capsmith.spec import names
from capsmith.spec.model import Alias, Capability, NamedType
from capsmith.spec.python_names import python_name

rule = Rules("What is declared")


@rule("breaking", "spec.capabilities")
def capability_removed(specs: Specs) -> Notes:
    """A capability is gone."""
    for old in specs.capabilities.removed:
        place = specs.new.positions["capabilities"]
        yield Note(f"{old.name} is removed.", place, old.position, capabilities=[old.name])


def _added(new: Capability) -> Note:
    tenant = " and a tenant" if new.tenant_required else ""
    message = f"{new.name} is added. It {new.effect}s, and needs {needs(new.access)}{tenant}."
    return Note(message, new.position, capabilities=[new.name])


def _opens_up(specs: Specs, new: Capability) -> bool:
    guarded = any(old.access != "public" for old in specs.old.capabilities.values())
    return new.access == "public" and (guarded or not specs.imported)


@rule("access", "spec.capabilities capability.access")
def public_capability_added(specs: Specs) -> Notes:
    """A new capability needs no token, unless the spec is imported from a document that asks for none."""
    for new in specs.capabilities.added:
        if _opens_up(specs, new):
            yield _added(new)


@rule("safe", "spec.capabilities")
def capability_added(specs: Specs) -> Notes:
    """Any other new capability. The report lists who gains it."""
    for new in specs.capabilities.added:
        if not _opens_up(specs, new):
            yield _added(new)


def _remaining(specs: Specs, users: Collection[str]) -> list[str]:
    """Who misses what these capabilities used. What leaves with a client's method is part of that."""
    remaining = [specs.new_names[user] for user in users if user in specs.new_names]
    if not any("http" in specs.old.capabilities[user].surfaces for user in users):
        remaining.append(IMPORTING_CODE)
    return remaining


def _gone(specs: Specs) -> Iterator[tuple[NamedType, NamedType | None, list[str]]]:
    """Each type that clients can no longer import, its successor, and its remaining users."""
    kept = {capability.input_name for capability in specs.new.capabilities.values()}
    kept |= {python_name(definition) for definition in specs.new.types.values()}
    for name in specs.touched:
        if python_name(old := specs.old.types[name]) not in kept:
            users = _remaining(specs, specs.old_users.capabilities([name]))
            if events := specs.carriers(name):
                users = [*(user for user in users if user != IMPORTING_CODE), *events]
            yield old, specs.successors.get(name), [u for u in users if u != IMPORTING_CODE or not old.inline]


def _written_out(old: NamedType, users: list[str]) -> bool:
    return isinstance(old, Alias) and users != [IMPORTING_CODE]


@rule("breaking", "spec.types", CLIENTS)
def type_renamed(specs: Specs) -> Notes:
    """A type that clients import has another name. Nothing changes on the wire."""
    owners = [(names.pascal(old), names.pascal(new)) for old, new in specs.new_names.items() if old != new]
    owners += [(old, new.name) for old, new in specs.successors.items() if not new.inline]
    for old, new, users in _gone(specs):
        # A name that is derived from a renamed one follows it, and needs no finding of its own.
        follows = (
            new
            and old.inline
            and any(old.name.replace(a, b, 1) == new.name for a, b in owners if a != old.name)
        )
        if new and not follows:
            yield Note(f"The type {old.name} is renamed to {new.name}.", new.position, capabilities=users)


@rule("breaking", "spec.types type.extends", CLIENTS)
def type_removed(specs: Specs) -> Notes:
    """A type that clients export is gone, whether or not a capability used it."""
    for old, new, users in _gone(specs):
        if users and not (new or old.inline or _written_out(old, users)):
            place = specs.new.positions.get("types")
            yield Note(f"The type {old.name} is removed.", place, old.position, capabilities=users)


@rule("safe", "spec.types", NOWHERE)
def type_retired(specs: Specs) -> Notes:
    """An alias is written out where it was used, or a type is gone with all the capabilities that used it."""
    for old, new, users in _gone(specs):
        if not (new or old.inline) and (_written_out(old, users) or not users):
            yield Note(
                f"The type {old.name} is no longer declared.", specs.new.positions.get("types"), old.position
            )


@rule("safe", "spec.types", CLIENTS)
def type_added(specs: Specs) -> Notes:
    """There is a new named type."""
    renamed = {new.name for _, new, _ in _gone(specs) if new}
    for name, new in specs.new.types.items():
        if not (new.inline or name in specs.old.types or name in renamed):
            yield Note(f"The type {name} is added.", new.position)


@rule("breaking", "spec.errors")
def error_removed(specs: Specs) -> Notes:
    """An error is gone, with the code and class that callers catch."""
    for code in specs.old.errors.keys() - specs.new.errors.keys():
        raisers = _remaining(
            specs, [old.name for old in specs.old.capabilities.values() if code in old.errors]
        )
        place = specs.new.positions.get("errors")
        yield Note(
            f"The error {code} is removed.", place, specs.old.errors[code].position, capabilities=raisers
        )


@rule("safe", "spec.errors", CLIENTS)
def error_added(specs: Specs) -> Notes:
    """There is a new error. An older client raises it as a plain `ApiError`."""
    for code in specs.new.errors.keys() - specs.old.errors.keys():
        yield Note(f"The error {code} is added.", specs.new.errors[code].position)
