"""Which thing in the new spec stands for which in the old one."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from capsmith.spec.model import (
    Capability,
    Constant,
    Field,
    NamedType,
    Record,
    Spec,
    Surface,
    dependencies,
    names_in,
)
from capsmith.spec.names import payload_record
from capsmith.spec.placeholders import outline
from capsmith.spec.reachability import reach
from capsmith.spec.typescript_names import typescript_errors

T = TypeVar("T")
_OVER_HTTP: frozenset[Surface] = frozenset({"http"})


class Matching(NamedTuple, Generic[T]):
    pairs: list[tuple[T, T]]
    removed: list[T]
    added: list[T]


def match(old: Iterable[T], new: Iterable[T], *identities: Callable[[T], Hashable]) -> Matching[T]:
    """Pair things by the first identity, what is left by the next, and so on. None identifies nothing."""
    pairs: list[tuple[T, T]] = []
    removed, added = list(old), dict(enumerate(new))
    for identity in identities:
        if not removed or not added:
            break
        candidates: dict[Hashable, list[int]] = {}
        for index, item in reversed(added.items()):
            candidates.setdefault(identity(item), []).append(index)
        candidates.pop(None, None)
        unmatched = []
        for item in removed:
            if indexes := candidates.get(identity(item)):
                pairs.append((item, added.pop(indexes.pop())))
            else:
                unmatched.append(item)
        removed = unmatched
    return Matching(pairs, removed, list(added.values()))


def route(capability: Capability) -> str:
    """The route as a caller knows it: without the names of its parameters."""
    return f"{capability.http.method} {outline(capability.http.route)}"


def guarded_by(spec: Spec, permission: str) -> list[str]:
    return [capability.name for capability in spec.capabilities.values() if capability.access == permission]


def holders(spec: Spec, permission: str) -> set[str]:
    return {role.name for role in spec.roles.values() if permission in role.permissions}


def event_user(name: str) -> str:
    """How an event stands among the capabilities that a change reaches."""
    return f"event:{name}"


class Users:
    """What leads to each type of one spec."""

    def __init__(self, spec: Spec) -> None:
        self._holders: dict[str, list[str]] = {}
        self._capabilities: dict[str, list[str]] = {}
        for definition in spec.types.values():
            for name in dependencies(definition):
                self._holders.setdefault(name, []).append(definition.name)
        for capability in spec.capabilities.values():
            raised = filter(None, (spec.errors[code].record for code in capability.errors))
            for name in (*capability.type_names(), *raised):
                self._capabilities.setdefault(name, []).append(capability.name)

    def types(self, names: Iterable[str]) -> set[str]:
        """These types, and all that hold one, however indirectly."""
        return reach(names, lambda name: self._holders.get(name, ()))

    def capabilities(self, names: Iterable[str]) -> set[str]:
        return {user for name in self.types(names) for user in self._capabilities.get(name, ())}


class Specs:
    """The two sides of a comparison."""

    def __init__(self, old: Spec, new: Spec) -> None:
        self.old, self.new = old, new
        self.typescript_errors = typescript_errors(old), typescript_errors(new)
        self.imported = new.service.imported
        # An import derives its names, so there the route is what identifies a capability.
        first = [lambda capability: (route(capability), capability.name), route] if self.imported else []
        self.capabilities = match(
            old.capabilities.values(),
            new.capabilities.values(),
            *first,
            lambda capability: capability.name,
            lambda capability: route(capability) if "http" in capability.surfaces else None,
            lambda capability: capability.tool if "mcp" in capability.surfaces else None,
            lambda capability: capability.command if "cli" in capability.surfaces else None,
        )
        self.new_names = {before.name: after.name for before, after in self.capabilities.pairs}
        # Where each capability was and is offered. One that comes or goes has only one side.
        alone = (*self.capabilities.removed, *self.capabilities.added)
        self.surfaces = {only.name: (only.surfaces, only.surfaces) for only in alone} | {
            after.name: (before.surfaces, after.surfaces) for before, after in self.capabilities.pairs
        }
        self.events = [(event, new.events[name]) for name, event in old.events.items() if name in new.events]
        self.surfaces |= {event_user(event.name): (_OVER_HTTP, _OVER_HTTP) for event, _ in self.events}
        self._events_of: dict[str, list[str]] = {}  # By each type that the old payload names.
        for event, _ in self.events:
            for name in names_in(event.payload):
                self._events_of.setdefault(name, []).append(event_user(event.name))
        self.old_users = Users(old)
        # The types, by their old names, that differ or hold one that does. Nothing else needs a look.
        self.touched = self.old_users.types(
            name for name in old.types if old.types[name] != new.types.get(name)
        )
        # The new type that stands where each old one stood, if it has another name. The walk fills this.
        self.successors: dict[str, NamedType] = {}

    def carriers(self, name: str) -> list[str]:
        """The remaining events whose payloads held this old type."""
        holders = self.old_users.types([name]) if self.events else set()
        return sorted({user for holder in holders for user in self._events_of.get(holder, ())})

    def in_clients(self, capabilities: Iterable[str]) -> bool:
        """Whether the clients had and have a method for any of these, which go by their old names."""
        remaining = (self.new_names[name] for name in capabilities if name in self.new_names)
        return any(all("http" in side for side in self.surfaces[name]) for name in remaining)

    @cached_property
    def renamed_permissions(self) -> dict[str, str]:
        """The new name of each permission that is gone, if that has the same roles and capabilities."""
        old, new = self.old.permissions, self.new.permissions

        def use(name: str) -> Hashable:
            spec = self.old if name in old else self.new
            guarded = [self.new_names.get(c, c) if spec is self.old else c for c in guarded_by(spec, name)]
            return (frozenset(holders(spec, name)), frozenset(guarded)) if guarded else None

        return dict(match((p for p in old if p not in new), (p for p in new if p not in old), use).pairs)

    def match_fields(self, old: Record, new: Record) -> Matching[Field]:
        """A union's tag is left out: it is compared as part of the union."""
        before, after = ([f for f in record.fields if type(f.type) is not Constant] for record in (old, new))
        return match(before, after, lambda field: field.key, lambda field: field.name, self.path_slot)

    def path_slot(self, field: Field) -> int | None:
        """Which parameter of its route a field is, if it serves as nothing else."""
        return self._path_slots.get(id(field))

    @cached_property
    def _path_slots(self) -> dict[int, int]:
        return {
            id(parameter.field): index
            for spec in (self.old, self.new)
            for capability in spec.capabilities.values()
            if (record := spec.record(capability.input)).inline and not record.extends
            for index, parameter in enumerate(capability.http.path_parameters)
        }

    @cached_property
    def _labels(self) -> dict[str, str]:
        labels = {
            error.record: f"the error {code}" for code, error in self.new.errors.items() if error.record
        }
        for name, capability in self.new.capabilities.items():
            labels[capability.input_name] = f"the input of {name}"
            labels[capability.input_name.removesuffix("Input") + "Output"] = f"the output of {name}"
        return labels | {payload_record(name): f"the payload of {name}" for name in self.new.events}

    def label(self, definition: NamedType) -> str:
        """How a sentence names a type of the new spec."""
        return self._labels.get(definition.name, definition.name) if definition.inline else definition.name


@dataclass(frozen=True)
class Pair(Generic[T]):
    specs: Specs
    old: T
    new: T
    subject: str  # How a sentence names it.

    def differ(self, *attributes: str) -> bool:
        return any(getattr(self.old, name) != getattr(self.new, name) for name in attributes)


class CapabilityPair(Pair[Capability]):
    @cached_property
    def inputs(self) -> Matching[Field]:
        specs = self.specs
        return specs.match_fields(specs.old.record(self.old.input), specs.new.record(self.new.input))


class TypePair(Pair[NamedType]):
    @cached_property
    def fields(self) -> Matching[Field]:
        if isinstance(self.old, Record) and isinstance(self.new, Record):
            return self.specs.match_fields(self.old, self.new)
        return Matching([], [], [])

    def owner(self, old: Field | None, new: Field | None) -> str:
        """The furthest base record that shows this change to a field, so that it is reported once."""
        field, label = new or old, self.subject
        assert field is not None
        for old_base, new_base in self.bases():
            if (_find(old_base, old or field), _find(new_base, field)) != (old, new):
                break
            label = new_base.name
        return label

    def bases(self) -> Iterator[tuple[Record, Record]]:
        old, new = self.old, self.new
        while isinstance(old, Record) and isinstance(new, Record) and old.extends and new.extends:
            old, new = self.specs.old.record(old.extends), self.specs.new.record(new.extends)
            yield old, new


def _find(record: Record, wanted: Field) -> Field | None:
    return next((field for field in record.fields if field.name == wanted.name), None)
