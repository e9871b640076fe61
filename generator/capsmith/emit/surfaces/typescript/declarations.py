"""The spec's types as TypeScript declarations.

A type reads differently in the two directions: what is sent may leave out a field that has a default, and
may hold a `Date` or a nameless `Blob`. One that goes both ways and differs is declared twice, as `Book`
and `BookInput`.
"""

from collections.abc import Iterator

from capsmith.emit import typescript_source as syntax
from capsmith.spec.constraints import is_wide
from capsmith.spec.model import (
    Alias,
    Capability,
    Constant,
    Enum,
    Event,
    Field,
    ListOf,
    MapOf,
    Named,
    NamedType,
    OneOf,
    Primitive,
    Record,
    Spec,
    TaggedUnion,
    TypeRef,
    names_in,
)
from capsmith.spec.reachability import dependents, reachable
from capsmith.spec.scalars import SCALARS
from capsmith.spec.typescript_names import typescript_errors, typescript_name

_RECEIVED: dict[str, list[str]] = {
    **{name: ["number" if scalar.json == "integer" else scalar.json] for name, scalar in SCALARS.items()},
    "bytes": ["Uint8Array"],
    "file": ["File"],
    "json": ["unknown"],
}
_ONLY_SENT = {"datetime": ["string", "Date"], "file": ["Blob"]}


def leaves(ref: TypeRef) -> Iterator[TypeRef]:
    match ref:
        case ListOf(inner) | MapOf(inner):
            yield from leaves(inner)
        case OneOf(members):
            for member in members:
                yield from leaves(member)
        case _:
            yield ref


def expressions(definition: NamedType) -> list[TypeRef]:
    if isinstance(definition, Record):
        return [field.type for field in definition.fields]
    return [definition.type] if isinstance(definition, Alias) else []


def _differs_when_sent(definition: NamedType) -> bool:
    if isinstance(definition, Record) and any(field.default for field in definition.fields):
        return True
    found = (leaf for ref in expressions(definition) for leaf in leaves(ref))
    return any(isinstance(leaf, Primitive) and leaf.name in _ONLY_SENT for leaf in found)


class Declarations:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        types = spec.types
        offered = spec.on("http")
        answers = [ref for capability in offered if (ref := capability.item or capability.output)]
        answers += [Named(error.record) for error in spec.errors.values() if error.record]
        answers += [event.payload for event in spec.events.values()]
        self._sent = reachable(spec, (capability.input for capability in offered))
        # A type that the spec names is declared even if no capability uses it.
        unused = [name for name in types if not types[name].inline and name not in self._sent]
        self.received = reachable(spec, [*unused, *(name for ref in answers for name in names_in(ref))])
        differing = dependents(spec, (name for name in types if _differs_when_sent(types[name])))

        self._taken = {typescript_name(named) for named in types.values()}
        self._taken |= set(typescript_errors(spec).values())
        self._twins: dict[str, str] = {}
        for name in sorted(differing & self._sent & self.received):
            twin = f"{typescript_name(types[name])}Input"
            while twin in self._taken:
                twin += "_"
            self._taken.add(twin)
            self._twins[name] = twin

    def __iter__(self) -> Iterator[str]:
        for name, definition in self._spec.types.items():
            if name in self.received:
                yield self._declare(definition, sent=False)
            if name in self._twins or (name in self._sent and name not in self.received):
                yield self._declare(definition, sent=True)

    @property
    def has_enums(self) -> bool:
        return any(isinstance(self._spec.types[name], Enum) for name in self._sent | self.received)

    def parameter(self, capability: Capability) -> str:
        fields = self._spec.record(capability.input).fields
        optional = not any(field.required for field in fields)
        # To the compiler, `{}` has a `toString` of the wrong type for a field of that name.
        inherits = any(field.key in syntax.OBJECT_MEMBERS for field in fields)
        default = f" = {'Object.create(null)' if inherits else '{}'}" if optional else ""
        return f"input: models.{self._name(capability.input, sent=True)}{default}"

    def answer(self, capability: Capability) -> str:
        ref = capability.item or capability.output
        inner = " | ".join(self._members(ref, False, "models.")) if ref else "void"
        if capability.paged_item:
            return (
                f"PagedPromise<{' | '.join(self._members(capability.paged_item, False, 'models.'))}, {inner}>"
            )
        wrapper = {"page": "PagePromise", "stream": "AsyncGenerator"}.get(capability.shape, "Promise")
        return f"{wrapper}<{inner}>"

    def payload(self, event: Event) -> str:
        return " | ".join(self._members(event.payload, False, "models."))

    def _name(self, name: str, sent: bool) -> str:
        return (sent and self._twins.get(name)) or typescript_name(self._spec.types[name])

    def _declare(self, definition: NamedType, sent: bool) -> str:
        name = self._name(definition.name, sent)
        doc = syntax.comment(definition.doc, definition.deprecated)
        match definition:
            case Record():
                return f"{doc}export interface {name} {self._body(definition, sent)}"
            case Enum(values=values):
                unlisted = "Unlisted" if isinstance(values[0], str) else "Unlisted<number>"
                members = [*map(syntax.literal, values), unlisted]
            case TaggedUnion():
                members = [self._name(variant.tagged, sent) for variant in definition.variants]
            case Alias():
                members = self._members(definition.type, sent)
        return f"{doc}export type {name} = {' | '.join(members)};"

    def _body(self, record: Record, sent: bool) -> str:
        fields, heritage = record.fields, ""
        if record.extends:
            base = self._spec.record(record.extends)
            if base.fields and fields[: len(base.fields)] == base.fields:
                fields, heritage = fields[len(base.fields) :], f"extends {self._name(base.name, sent)} "
        ever_sent = sent or (record.name in self._sent and record.name not in self._twins)
        lines = [self._field(field, sent, ever_sent) for field in fields]
        if record.open or not record.fields:
            lines.append(f"  [key: string]: {'unknown' if record.open else 'never'};\n")
        return heritage + ("{\n" + "".join(lines) + "}" if lines else "{}")

    def _field(self, field: Field, sent: bool, ever_sent: bool) -> str:
        optional = not field.required and (sent or field.default is None)
        members = self._members(field.type, sent)
        if optional and ever_sent and members != ["unknown"]:
            members.append("undefined")  # For `exactOptionalPropertyTypes`.
        if optional and field.key in syntax.OBJECT_MEMBERS:
            members.append(f'globalThis.Object["{field.key}"]')  # What an object without the field inherits.
        notes = [field.doc]
        if field.default and sent:
            notes.append(f"Defaults to `{syntax.literal(field.default.value)}`.")
        doc = syntax.comment(" ".join(notes), field.deprecated, indent=2)
        return f"{doc}  {syntax.key(field.key)}{'?' if optional else ''}: {' | '.join(members)};\n"

    def _members(self, ref: TypeRef, sent: bool, prefix: str = "") -> list[str]:
        """The alternatives of a type, so that a list of them knows to add brackets."""
        match ref:
            case Primitive() if is_wide(ref):
                return ["number", "bigint"]
            case Primitive(name):
                return list((sent and _ONLY_SENT.get(name)) or _RECEIVED[name])
            case Named(name):
                return [prefix + self._name(name, sent)]
            case Constant(value):
                return [syntax.literal(value)]
            case ListOf(item):
                first, *others = self._members(item, sent, prefix)
                return [f"({' | '.join([first, *others])})[]" if others else f"{first}[]"]
            case MapOf(value):
                return [f"{{ [key: string]: {' | '.join(self._members(value, sent, prefix))} }}"]
            case OneOf(members):
                return list(
                    dict.fromkeys(text for one in members for text in self._members(one, sent, prefix))
                )
