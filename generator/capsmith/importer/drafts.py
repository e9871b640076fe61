"""Types on their way from schemas to a spec. They may still change, and have no final names yet."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from capsmith.importer.document import Document
from capsmith.importer.nodes import Node
from capsmith.spec.expressions import members_of, one_of
from capsmith.spec.model import JSON, NULL, Default, ListOf, MapOf, Named, OneOf, Primitive, TypeRef, names_in

MAX_STEPS = 3_000_000
STRING = Primitive("string")


@dataclass(slots=True, kw_only=True)
class Member:
    wire: str
    type: TypeRef
    required: bool = False
    default: Default | None = None
    doc: str = ""
    name: str = ""  # Only where it must not be derived from `wire`.
    location: str | None = None
    keys: dict[str, Any] = field(default_factory=dict)  # Further keys of the field in the spec.


@dataclass(slots=True)
class Fields:
    members: list[Member] = field(default_factory=list)
    open: bool = False
    invites: bool = False  # The schema asks for further keys, and does not merely fail to forbid them.
    bases: list[Named] = field(default_factory=list)  # What it may be written as extending.


@dataclass(slots=True)
class Choices:
    values: list[Any]


@dataclass(slots=True)
class Variants:
    tag: str
    records: dict[str, Named]


Form: TypeAlias = Fields | Choices | Variants | TypeRef


@dataclass(slots=True, eq=False)
class Draft:
    ref: Named
    node: Node  # Where diagnostics about it point.
    form: Form = JSON
    name: str = ""  # The document's own name for it.
    title: str = ""
    doc: str = ""
    keys: dict[str, Any] = field(default_factory=dict)
    origin: object = None  # The same for the two readings of one schema, as sent and as received.
    sent: bool = False
    tag: str = ""  # A union's discriminator.
    tag_values: dict[TypeRef, list[str]] = field(default_factory=dict)

    def refs(self) -> list[TypeRef]:
        match self.form:
            case Choices():
                return []
            case Fields(members, bases=bases):
                return [*[member.type for member in members], *bases]
            case Variants(_, records):
                return list(records.values())
            case ref:
                return [ref]

    def mentions(self) -> list[str]:
        return [name for ref in self.refs() if type(ref) is not Primitive for name in names_in(ref)]


class Drafts(dict[str, Draft]):
    def __init__(self, document: Document) -> None:
        self.document = document
        self._steps = 0

    def spend(self, steps: int) -> None:
        """Count work that a small document could multiply without bound."""
        self._steps += steps
        if self._steps > MAX_STEPS:
            message = f"combining this document's schemas takes more than {MAX_STEPS:,} steps"
            raise self.document.fatal(self.document.root, "too-large", message)

    def reached(self, roots: Iterable[Draft]) -> list[Draft]:
        """These drafts and all that they mention, nearest first."""
        found = list(roots)
        seen = {draft.ref.name for draft in found}
        for draft in found:
            for name in draft.mentions():
                if name not in seen:
                    seen.add(name)
                    found.append(self[name])
        return found

    def add(self, node: Node, form: Form = JSON) -> Draft:
        draft = Draft(Named(str(len(self))), node, form)
        self[draft.ref.name] = draft
        return draft

    def form(self, ref: TypeRef) -> Form:
        return self[ref.name].form if isinstance(ref, Named) else ref

    def alternatives(self, ref: TypeRef) -> list[TypeRef]:
        """What a value may be, with aliases and unions opened up. A name is a record's or an enum's."""
        if type(ref) is Primitive:
            return [ref]
        found, seen, waiting = [], set(), [ref]
        while waiting:
            if (ref := waiting.pop()) in seen:
                continue
            seen.add(ref)
            match self.form(ref):
                case Fields() | Choices():
                    found.append(ref)
                case Variants(_, records):
                    waiting += reversed(records.values())
                case OneOf(members):
                    waiting += reversed(members)
                case form if isinstance(ref, Named):
                    waiting.append(form)
                case form:
                    found.append(form)
        self.spend(len(seen))
        return found or [JSON]  # An alias that stands for itself says nothing.

    def non_null(self, ref: TypeRef) -> list[TypeRef]:
        return [found for found in self.alternatives(ref) if found != NULL]

    def record(self, ref: TypeRef) -> Fields | None:
        """The record that every value of this type is, if there is one."""
        forms = [self.form(found) for found in self.alternatives(ref)]
        return forms[0] if len(forms) == 1 and isinstance(forms[0], Fields) else None

    def rewrite(self, change: Callable[[Named], TypeRef]) -> None:
        """Replace every mention of a draft."""

        def renamed(ref: Named) -> Named:
            return changed if isinstance(changed := change(ref), Named) else ref

        for draft in self.values():
            match draft.form:
                case Fields(members, bases=bases):
                    for member in members:
                        member.type = substitute(member.type, change)
                    bases[:] = map(renamed, bases)
                case Variants(_, records):
                    records.update({value: renamed(record) for value, record in records.items()})
                case Choices():
                    pass
                case ref:
                    draft.form = substitute(ref, change)


def substitute(ref: TypeRef, change: Callable[[Named], TypeRef]) -> TypeRef:
    match ref:
        case Primitive():
            return ref
        case Named():
            return change(ref)
        case ListOf(item, constraints):
            return ListOf(substitute(item, change), constraints)
        case MapOf(value):
            return MapOf(substitute(value, change))
        case OneOf(members):
            return union(substitute(member, change) for member in members)
    return ref


def union(refs: Iterable[TypeRef]) -> TypeRef:
    members = [member for ref in refs for member in members_of(ref)]
    return JSON if not members or JSON in members else one_of(members)
