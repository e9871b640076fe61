"""Walks both specs side by side, shows each pair to its rules, and works out what each note reaches."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from capsmith.diff import rules
from capsmith.diff.alignment import DeclaredValuePair, ValuePair
from capsmith.diff.pairs import CapabilityPair, Pair, Specs, TypePair, event_user
from capsmith.diff.rule import IMPORTING_CODE, Direction, Note, Rule, Rules, Uses
from capsmith.source.diagnostics import Position
from capsmith.spec.model import (
    Alias,
    Capability,
    Definition,
    Enum,
    Error,
    Event,
    Field,
    ListOf,
    MapOf,
    Named,
    NamedType,
    Record,
    Spec,
    TaggedUnion,
    TypeRef,
    names_in,
)
from capsmith.spec.reachability import reach


class Sighting(NamedTuple):
    rule: Rule
    note: Note
    uses: Uses | None  # None for a change to the service as a whole.


@dataclass(eq=False)
class Comparison:
    """A pair that is compared once, however many ways lead to it."""

    uses: set[tuple[str, Direction | None]] = field(default_factory=set)
    parents: set["Comparison"] = field(default_factory=set)
    notes: list[tuple[Rule, Note]] = field(default_factory=list)

    def all_uses(self) -> Uses:
        return frozenset().union(*(node.uses for node in reach([self], lambda node: node.parents)))


def _output_field(spec: Spec, ref: TypeRef | None, position: Position) -> Field:
    """An output, each of its items or a payload, as a field would hold it."""
    assert ref is not None
    secret = any(isinstance(found := spec.types[name], Alias) and found.secret for name in names_in(ref))
    return Field(name="output", type=ref, secret=secret, position=position)


def walk(specs: Specs) -> Iterator[Sighting]:
    return _Walk(specs).sightings()


class _Walk:
    def __init__(self, specs: Specs) -> None:
        self._specs = specs
        self._nodes: list[Comparison] = []
        self._types: dict[Hashable, Comparison] = {}
        self._waiting: list[tuple[Comparison, NamedType, NamedType, bool]] = []

    def sightings(self) -> Iterator[Sighting]:
        specs = self._specs
        touched = specs.old_users.capabilities(specs.touched)
        raisers: dict[str, list[tuple[Capability, Capability]]] = {}
        for old, new in specs.capabilities.pairs:
            for code in set(old.errors) & set(new.errors):
                raisers.setdefault(code, []).append((old, new))
            if old.name in touched or old != new:
                self._capability(old, new)
        for code in specs.old.errors.keys() & specs.new.errors.keys():
            self._error(specs.old.errors[code], specs.new.errors[code], raisers.get(code, []))
        for events in specs.events:
            self._event(*events)
        for name in sorted(specs.touched & specs.new.types.keys()):
            if not specs.new.types[name].inline:
                self._link(self._node(*self._imports(name)), specs.old.types[name], specs.new.types[name])
        while self._waiting:
            self._definition(*self._waiting.pop())
        whole = Comparison()
        for group in rules.OF_THE_SPEC:
            self._apply(whole, group, specs, specs.new.service)
        uses: Uses | None
        for rule, note in whole.notes:
            uses = (
                None if note.capabilities is None else frozenset((name, None) for name in note.capabilities)
            )
            yield Sighting(rule, note, uses)
        for node in self._nodes:
            if node.notes:
                uses = node.all_uses()
                yield from (Sighting(rule, note, uses) for rule, note in node.notes)

    def _imports(self, name: str) -> list[tuple[str, Direction]]:
        """The clients export every named type. One that no call of theirs carries is still used."""
        specs = self._specs
        users = specs.old_users.capabilities([name])
        if specs.in_clients(users) or specs.carriers(name):
            return []
        holders = specs.old_users.types([name])
        sent = {user for user in users if specs.old.capabilities[user].input in holders}
        directions: list[Direction] = ["input", "output"] if sent or not users else ["output"]
        return [(IMPORTING_CODE, direction) for direction in directions]

    def _node(self, *uses: tuple[str, Direction | None]) -> Comparison:
        self._nodes.append(Comparison(set(uses)))
        return self._nodes[-1]

    def _apply(self, node: Comparison, group: Rules, pair: Any, declaration: Any) -> None:
        for rule in group:
            for note in rule.notes(pair):
                position = note.position or rule.place(declaration.positions, declaration.position)
                node.notes.append((rule, note._replace(position=position)))

    def _capability(self, old: Capability, new: Capability) -> None:
        specs = self._specs
        node = self._node((new.name, None))
        for group in rules.OF_A_CAPABILITY:
            self._apply(node, group, CapabilityPair(specs, old, new, new.name), new)
        inputs = specs.old.record(old.input), specs.new.record(new.input)
        self._link(self._node((new.name, "input")), *inputs, is_input=True)
        if old.output and new.output and old.shape == new.shape:
            node, subject = self._node((new.name, "output")), f"the output of {new.name}"
            before = _output_field(specs.old, old.item or old.output, old.positions["output"])
            after = _output_field(specs.new, new.item or new.output, new.positions["output"])
            self._apply(node, rules.fields.secrecy_rule, Pair(specs, before, after, subject), after)
            self._value(node, ValuePair(specs, old.output, new.output, subject), after)

    def _event(self, old: Event, new: Event) -> None:
        specs, user = self._specs, event_user(new.name)
        self._apply(
            self._node((user, None)), rules.events.rule, Pair(specs, old, new, f"the event {new.name}"), new
        )
        if old.envelope == new.envelope:
            node, subject = self._node((user, "output")), f"the payload of {new.name}"
            before = _output_field(specs.old, old.payload, old.positions["payload"])
            after = _output_field(specs.new, new.payload, new.positions["payload"])
            self._apply(node, rules.fields.secrecy_rule, Pair(specs, before, after, subject), after)
            self._value(node, ValuePair(specs, old.payload, new.payload, subject), after)

    def _error(self, old: Error, new: Error, raisers: list[tuple[Capability, Capability]]) -> None:
        node = self._node(*((after.name, "output") for _, after in raisers))
        if not self._specs.in_clients(before.name for before, _ in raisers):
            node.uses.add((IMPORTING_CODE, "output"))
        subject = f"the error {new.code}"
        self._apply(node, rules.errors.rule, Pair(self._specs, old, new, subject), new)
        empty = Record(name=subject, inline=True, position=new.position)
        before = self._specs.old.record(old.record) if old.record else empty
        self._link(node, before, self._specs.new.record(new.record) if new.record else empty, is_input=True)

    def _link(self, parent: Comparison, old: NamedType, new: NamedType, *, is_input: bool = False) -> None:
        """`is_input` marks a record that callers never see as a class: its fields are arguments."""
        if old.name == new.name and old.name not in self._specs.touched:
            return
        key = (old.name, new.name, is_input and old.name != new.name)
        if key not in self._types:
            self._types[key] = self._node()
            self._waiting.append((self._types[key], old, new, is_input))
        self._types[key].parents.add(parent)

    def _definition(self, node: Comparison, old: NamedType, new: NamedType, is_input: bool) -> None:
        specs = self._specs
        pair = TypePair(specs, old, new, specs.label(new))
        if not is_input:
            self._apply(node, rules.types.class_rule, pair, new)
        if old.name != new.name and not old.inline and old.name in specs.new.types:
            # Neither declaration need have changed, so a sentence must not say that one did.
            pair = TypePair(specs, old, new, f"{pair.subject} (in place of {old.name})")
        for before, after in ((old, new), *pair.bases()):
            if before.name != after.name and after.name in specs.new.types:
                specs.successors.setdefault(before.name, after)
        self._apply(node, rules.types.rule, pair, new)
        match old, new:
            case Record(), Record():
                for old_field, new_field in pair.fields.pairs:
                    self._field(node, pair, old_field, new_field)
            case TaggedUnion(), TaggedUnion():
                tagged = {variant.value: variant.tagged for variant in new.variants}
                for variant in old.variants:
                    if variant.value in tagged:
                        self._link(
                            node, specs.old.types[variant.tagged], specs.new.types[tagged[variant.value]]
                        )
            case Alias(), Alias():
                self._value(node, ValuePair(specs, old.type, new.type, pair.subject), new)
            case Enum(), Enum():
                pass
            case _:
                self._value(
                    node, DeclaredValuePair(specs, Named(old.name), Named(new.name), pair.subject), new
                )

    def _field(self, node: Comparison, record: TypePair, old: Field, new: Field) -> None:
        subject = f"'{new.name}' in {record.subject if old == new else record.owner(old, new)}"
        if old != new:
            for group in (rules.fields.rule, rules.fields.secrecy_rule):
                self._apply(node, group, Pair(self._specs, old, new, subject), new)
        self._value(node, ValuePair(self._specs, old.type, new.type, subject), new)

    def _value(self, node: Comparison, first: ValuePair, declaration: Field | Definition) -> None:
        specs = self._specs
        if first.old == first.new and first.defers:
            for name in names_in(first.old):
                self._link(node, specs.old.types[name], specs.new.types[name])
            return
        waiting, seen = [first], set()
        while waiting:
            pair = waiting.pop()
            # An alias that holds itself in a list may meet another that does so at a different depth.
            if (pair.old, pair.new, pair.defers) in seen:
                continue
            seen.add((pair.old, pair.new, pair.defers))
            self._apply(node, rules.values.rule, pair, declaration)
            for old, new in pair.named.pairs:
                assert isinstance(old, Named) and isinstance(new, Named)
                self._link(node, specs.old.types[old.name], specs.new.types[new.name])
            for alternatives in pair.alternatives.pairs:
                match alternatives:
                    case (ListOf(before), ListOf(after)) | (MapOf(before), MapOf(after)):
                        subject = f"each item of {pair.subject.removeprefix('each item of ')}"
                        waiting.append(ValuePair(specs, before, after, subject))
                    case (
                        Record() | Enum() | TaggedUnion() as one,
                        Record() | Enum() | TaggedUnion() as other,
                    ):
                        self._link(node, one, other)
