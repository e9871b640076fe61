"""Which module under `models` holds each type, so that a group loads little that it does not reach."""

from collections import defaultdict

from capsmith.spec import names
from capsmith.spec.model import NamedType, Spec
from capsmith.spec.python_names import SHARED_MODULE, python_module

# Up to so many shared types, one module loads about as quickly as several, and is easier to read.
MOST_IN_ONE_MODULE = 100
_LONGEST_NAME = 40


def modules_of(spec: Spec) -> dict[str, str]:
    """Shared types stay together if the same groups reach them. Their module is named after one of them.

    What reaches a type also reaches all that it mentions, so the modules' imports form no cycle.
    """
    homes = {name: python_module(definition) for name, definition in spec.types.items()}
    shared = [definition for definition in spec.types.values() if not definition.group]
    if len(shared) <= MOST_IN_ONE_MODULE:
        return homes
    users = _users(spec)
    together: dict[int, list[NamedType]] = defaultdict(list)
    for definition in shared:
        together[users[definition.name]].append(definition)
    taken: set[str] = set()
    for types in together.values():
        first = min(types, key=lambda one: one.inline)
        module = names.unused(f"{SHARED_MODULE}_{names.snake(first.name)[:_LONGEST_NAME]}", taken)
        taken.add(module)
        homes |= {one.name: module for one in types}
    return homes


def _users(spec: Spec) -> dict[str, int]:
    """For each type, a bit for each group that reaches it. The errors count as one more group."""
    bits = {name: 2 << index for index, name in enumerate(spec.groups)}
    users = dict.fromkeys(spec.types, 0) | {error.record: 1 for error in spec.errors.values() if error.record}
    for capability in spec.capabilities.values():
        for name in capability.type_names():
            users[name] |= bits[capability.group]
    changed = {name for name in users if users[name]}
    while changed:
        name = changed.pop()
        for other in spec.mentions[name]:
            if users[name] & ~users[other]:
                users[other] |= users[name]
                changed.add(other)
    return users
