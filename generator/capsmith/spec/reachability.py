"""Which types lead to which."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from capsmith.spec.model import Alias, Capability, Record, Spec, dependencies, names_in


def reach(start: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(start)
    pending = list(found)
    while pending:
        fresh = set(neighbours(pending.pop())) - found
        found |= fresh
        pending += fresh
    return found


def reachable(spec: Spec, names: Iterable[str]) -> set[str]:
    """These named types and all that they mention, however indirectly."""
    return reach(names, lambda name: dependencies(spec.types[name]))


def holds_secrets(spec: Spec, capability: Capability) -> bool:
    """Whether there is a secret anywhere in its input or its output."""
    roots = [capability.input, *(names_in(capability.output) if capability.output else ())]
    return any(
        any(field.secret for field in one.fields) if isinstance(one, Record) else one.secret
        for one in map(spec.types.get, reachable(spec, roots))
        if isinstance(one, Record | Alias)
    )


def dependents(spec: Spec, names: Iterable[str]) -> set[str]:
    """These named types and all that mention them, however indirectly."""
    users = defaultdict(list)
    for name, definition in spec.types.items():
        for other in dependencies(definition):
            users[other].append(name)
    return reach(names, users.__getitem__)
