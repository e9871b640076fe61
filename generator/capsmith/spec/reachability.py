"""Which types lead to which."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from capsmith.spec.model import Alias, Capability, Record, Spec

T = TypeVar("T")


def reach(start: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> set[T]:
    found = set(start)
    pending = list(found)
    while pending:
        fresh = set(neighbours(pending.pop())) - found
        found |= fresh
        pending += fresh
    return found


def reachable(spec: Spec, names: Iterable[str]) -> set[str]:
    """These named types and all that they mention, however indirectly."""
    return reach(names, spec.mentions.__getitem__)


def holds_secrets(spec: Spec, capability: Capability) -> bool:
    """Whether there is a secret anywhere in its input or its output."""
    return any(
        any(field.secret for field in one.fields) if isinstance(one, Record) else one.secret
        for one in map(spec.types.get, reachable(spec, capability.type_names()))
        if isinstance(one, Record | Alias)
    )


def dependents(spec: Spec, names: Iterable[str]) -> set[str]:
    """These named types and all that mention them, however indirectly."""
    users = defaultdict(list)
    for name, mentioned in spec.mentions.items():
        for other in mentioned:
            users[other].append(name)
    return reach(names, users.__getitem__)
