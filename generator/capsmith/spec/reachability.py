"""Which types lead to which."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from capsmith.spec.model import Spec, dependencies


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


def dependents(spec: Spec, names: Iterable[str]) -> set[str]:
    """These named types and all that mention them, however indirectly."""
    users = defaultdict(list)
    for name, definition in spec.types.items():
        for other in dependencies(definition):
            users[other].append(name)
    return reach(names, users.__getitem__)
