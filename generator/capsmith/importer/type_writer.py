"""Drafts as the declarations of a spec."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from capsmith.importer.drafts import Choices, Draft, Drafts, Fields, Member, Variants
from capsmith.importer.field_names import field_names
from capsmith.importer.nodes import Node
from capsmith.importer.scalars import INT64
from capsmith.importer.type_names import LONGEST, TypeNames, class_like, singular
from capsmith.importer.yaml_writer import Block, Spaced
from capsmith.spec import constraints, grammar, names
from capsmith.spec.expressions import members_of
from capsmith.spec.model import Constraints, ListOf, MapOf, Named, OneOf, Primitive, TypeRef, names_in

_MOST_INLINE_LEVELS = 2
MOST_REPEATED_VALUES = 4
_OFTEN = 3  # A field with a pattern that is declared this often gets an alias.
_LONGEST_INHERITANCE = 16
_BOUND_WORDS = {"minLength": "Min", "maxLength": "Max", "minimum": "From", "maximum": "To"}
_BOUND_WORDS |= {"exclusiveMinimum": "Above", "exclusiveMaximum": "Below"}


class TypeWriter:
    """`roots` gives each input, output and error's draft the name that the spec's loader would.

    `earlier` has the names from an earlier import, which are kept where the document gives no other.
    """

    def __init__(self, drafts: Drafts, roots: Mapping[Draft, str], earlier: Mapping[Draft, str]) -> None:
        self._drafts = drafts
        self._exact = drafts.document.is_own
        self._bases: dict[Draft, Draft] = {}
        self._field_names: dict[Draft, list[str]] = {}
        self._waiting: deque[Draft] = deque()
        self._aliases: dict[tuple[TypeRef, str], str] = {}
        self._written: dict[str, Any] = {}
        self._seen: set[Draft] = set()
        reached = drafts.reached(roots)
        self._choose_bases(reached)
        reached = drafts.reached(roots)
        self._uses = Counter(
            name for draft in reached for ref in self._written_refs(draft) for name in names_in(ref)
        )
        self._patterns: Counter[tuple[str, TypeRef]] = Counter(
            (member.wire, member.type)
            for draft in reached
            if isinstance(draft.form, Fields) and not self._exact
            for member in self._own_members(draft)
            if isinstance(member.type, Primitive) and "pattern" in dict(member.type.constraints)
        )
        self._names = TypeNames(roots.values())
        self._names.of.update(roots)
        named = [draft for draft in reached if draft.name]
        if self._exact:
            self._names.name_as_written(named)
        else:
            self._names.name_declared(named, earlier)
            for draft, name in earlier.items():
                self._names.keep(draft, name)
                # A small enum that is used several times may be written in place, until it needs its name.
                if isinstance(draft.form, Choices) and not draft.name and self._uses[draft.ref.name] > 1:
                    self._names.postpone(draft)

    @property
    def nodes(self) -> dict[str, Node]:
        """The schema behind each type's name."""
        return {name: draft.node for draft, name in self._names.of.items()}

    def types(self) -> Block:
        """Every type that what was written so far mentions, sorted by name."""
        while self._waiting:
            draft = self._waiting.popleft()
            self._written[self._names.of[draft]] = self._definition(draft, self._names.of[draft])
        return Spaced(sorted(self._written.items()))

    def is_extension(self, draft: Draft) -> bool:
        return draft in self._bases

    def is_inline_record(self, ref: Named) -> bool:
        draft = self._drafts[ref.name]
        return isinstance(draft.form, Fields) and draft not in self._names.of and self._uses[ref.name] == 1

    def mention(self, draft: Draft, *choices: str) -> str:
        if draft not in self._names.of:
            self._names.of[draft] = self._names.postponed.get(draft) or self._names.claim(*choices)
        if draft not in self._seen:
            self._seen.add(draft)
            self._waiting.append(draft)
        return self._names.of[draft]

    def record(self, draft: Draft, owner: str, level: int = 0) -> Block:
        assert isinstance(draft.form, Fields)
        base = self._bases.get(draft)
        written = Block({"extends": self.mention(base, f"{owner}Base")} if base else {})
        if draft.form.open and not (base and isinstance(base.form, Fields) and base.form.open):
            written["open"] = True
        if (fields := self.fields(draft, owner, level)) or not base:
            written["fields"] = fields
        return written

    def fields(self, draft: Draft, owner: str, level: int = 0, implied: Sequence[str] = ("path",)) -> Block:
        """`implied` lists the locations that go without saying."""
        members = self._own_members(draft)
        return Block(
            (name, self._field(member, name, owner, level, implied))
            for name, member in zip(
                self._names_of(draft)[-len(members) :] if members else (), members, strict=True
            )
        )

    def expression(self, ref: TypeRef, owner: str, word: str = "") -> str:
        """`owner` and `word` name the types within it that have no name yet."""
        match ref:
            case Primitive(_, limits) | ListOf(_, limits) if kept := self._checked(limits):
                return self._alias(ref, kept, owner, word)
            case ListOf(item) | MapOf(item):
                inner = self.expression(item, owner, singular(word) if word else "Item")
                return f"list<{inner}>" if isinstance(ref, ListOf) else f"map<{inner}>"
            case OneOf(members):
                return " | ".join(dict.fromkeys(self.expression(member, owner, word) for member in members))
            case Named(name):
                return self.mention(self._drafts[name], *self._choices(self._drafts[name], owner, word))
        assert isinstance(ref, Primitive)
        return ref.name

    def _choices(self, draft: Draft, owner: str, word: str) -> list[str]:
        if draft in self._names.of:
            return []
        stem = owner.removesuffix("Input").removesuffix("Output") if word and not self._exact else owner
        placed = class_like(
            (stem + word)
            if len(stem + word) <= LONGEST
            else names.pascal(" ".join(names.words(stem)[-3:])) + word
        )
        title = class_like(draft.title) if 0 < len(names.words(draft.title)) <= 5 else ""
        marks = [
            names.pascal(str(form.values[0])[:LONGEST])
            for member in (draft.form.members if isinstance(draft.form, Fields) else ())
            if isinstance(form := self._drafts.form(member.type), Choices) and len(form.values) == 1
        ]
        shared = class_like(word) if self._uses[draft.ref.name] > 1 and len(names.words(word)) > 1 else ""
        if isinstance(draft.form, Choices) and len(draft.form.values) == 1 and not self._exact:
            shared = f"Only{names.pascal(str(draft.form.values[0])[:LONGEST]) or 'Empty'}"
        marked = [placed.removesuffix("Option") + mark for mark in marks[:1]]
        return [
            title if title != word else "",
            shared,
            *(marked if word == "Option" else []),
            placed,
            *marked,
            placed,
        ]

    def _checked(self, limits: Constraints) -> Constraints:
        """A text's format is only a remark, and not worth an alias."""
        return tuple(one for one in limits if self._exact or one[0] != "format" or one == INT64)

    def _alias(self, ref: Primitive | ListOf, limits: Constraints, owner: str, word: str) -> str:
        key = Primitive(ref.name, limits) if isinstance(ref, Primitive) else ref
        known = (key, "" if owner else word)
        if known not in self._aliases:
            name = class_like((owner[:LONGEST] + word) or "Value")
            bounds = [limit for limit in limits if limit != INT64]
            if isinstance(ref, Primitive) and all(keyword in _BOUND_WORDS for keyword, _ in bounds):
                bounds.sort(key=lambda limit: limit[1])
                spelled = "".join(f"{_BOUND_WORDS[keyword]} {value} " for keyword, value in bounds)
                stem = "int64" if INT64 in limits else ref.name
                name = class_like(f"{stem} {spelled}".replace("-", "minus ").replace(".", " point "))
            name = self._aliases[known] = self._names.claim(name)
            self._written[name] = self._typed(key, owner, word)
        return self._aliases[known]

    def _typed(self, ref: TypeRef, owner: str, word: str) -> dict[str, Any]:
        """A type with constraints beside it, which hold for each of its members that takes them."""
        members = members_of(ref)
        for limits in (dict(one.constraints) for one in members if isinstance(one, Primitive | ListOf)):
            bare = [self._without(one, limits) for one in members]
            if limits and None not in bare:
                spelled = dict.fromkeys(self.expression(one, owner, word) for one in bare if one)
                return {
                    "type": " | ".join(spelled),
                    **{k: limits[k] for k in grammar.CONSTRAINTS if k in limits},
                }
        return {"type": self.expression(ref, owner, word)}

    def _without(self, ref: TypeRef, limits: dict[str, Any]) -> TypeRef | None:
        """What these constraints would turn into this type, if anything."""
        takes = {key for one in self._drafts.alternatives(ref) for key in constraints.keywords_of(one)}
        applied = {key: value for key, value in limits.items() if key in takes}
        if not applied:
            return ref
        if isinstance(ref, Primitive | ListOf) and dict(ref.constraints) == applied:
            return replace(ref, constraints=())
        return None

    def _field(self, member: Member, name: str, owner: str, level: int, implied: Sequence[str]) -> Any:
        optional = not member.required and member.default is None
        written = self._inline(member.type, owner + names.pascal(name), level)
        if self._patterns[member.wire, member.type] >= _OFTEN:
            assert isinstance(member.type, Primitive)
            alias = self._alias(member.type, member.type.constraints, "", names.pascal(name))
            written = {"type": f"optional {alias}" if optional else alias}
        elif written is None:
            written = self._typed(member.type, owner, names.pascal(name))
            written["type"] = f"optional {written['type']}" if optional else written["type"]
        elif optional:
            written = type(written)(
                {"optional": True} | written if "fields" in written else written | {"optional": True}
            )
        details = {"default": member.default.value} if member.default else {}
        if member.location and member.location not in implied:
            details["in"] = member.location
        if name != member.wire and not (member.location == "body" and not self._exact):
            details["wire"] = member.wire
        details |= member.keys | ({"doc": member.doc} if member.doc else {})
        if "fields" in written:
            return Block(details | written)
        return written["type"] if written.keys() == {"type"} and not details else written | details

    def _inline(self, ref: TypeRef, owner: str, level: int) -> dict[str, Any] | None:
        first, *rest = members_of(ref)
        if not isinstance(first, Named) or (draft := self._drafts[first.name]) in self._names.of:
            return None
        has_room = self._exact or (level < _MOST_INLINE_LEVELS and len(owner) < 2 * LONGEST)
        once = self._uses[first.name] == 1
        if isinstance(draft.form, Choices) and rest in ([], [Primitive("null")]):
            if once or len(draft.form.values) <= MOST_REPEATED_VALUES:
                return {"enum": [*draft.form.values, *([None] if rest else [])], **_hints(draft)}
        elif self.is_inline_record(first) and not rest and has_room:
            return Block(self.record(draft, owner, level + 1) | _hints(draft))
        return None

    def _definition(self, draft: Draft, name: str) -> Any:
        notes = ({"doc": draft.doc} if draft.doc and draft.name else {}) | draft.keys
        match draft.form:
            case Fields():
                return Block(notes | self.record(draft, name))
            case Choices(values):
                return {"enum": values} | notes
            case Variants(tag, records):
                listed = {
                    value: self.expression(ref, name, names.pascal(value)[:LONGEST] + "Fields")
                    for value, ref in records.items()
                }
                return Block(notes | {"tag": tag, "union": listed})
            case ref:
                written = self._typed(ref, name, "" if isinstance(ref, ListOf | MapOf) else "Option") | notes
                return written["type"] if len(written) == 1 else written

    def _choose_bases(self, reached: Sequence[Draft]) -> None:
        """A record extends the largest of its bases whose fields it has unchanged."""
        depths: Counter[Draft] = Counter()
        records = [(draft, draft.form) for draft in reached if isinstance(draft.form, Fields)]
        for draft, record in sorted(records, key=lambda pair: len(pair[1].members)):
            own = {member.wire: member for member in record.members if self._exact or not member.location}
            fitting = [
                (len(base.members), index)
                for index, ref in enumerate(record.bases)
                if isinstance(base := self._drafts.form(ref), Fields)
                and self._drafts[ref.name].name
                and 0 < len(base.members) < len(record.members)
                and depths[self._drafts[ref.name]] < _LONGEST_INHERITANCE
                and (record.open or not base.open or not draft.sent)
                and all(own.get(member.wire) == member for member in base.members)
            ]
            record.bases = [record.bases[max(fitting)[1]]] if fitting else []
            for ref in record.bases:
                self._bases[draft] = self._drafts[ref.name]
                depths[draft] = depths[self._bases[draft]] + 1

    def _own_members(self, draft: Draft) -> list[Member]:
        assert isinstance(draft.form, Fields)
        base = self._bases[draft].form if draft in self._bases else Fields()
        assert isinstance(base, Fields)
        inherited = {(member.wire, member.location) for member in base.members}
        return [member for member in draft.form.members if (member.wire, member.location) not in inherited]

    def _written_refs(self, draft: Draft) -> list[TypeRef]:
        if not isinstance(draft.form, Fields):
            return list(draft.refs())
        return [*(member.type for member in self._own_members(draft)), *draft.form.bases]

    def _names_of(self, draft: Draft) -> list[str]:
        """Those of the inherited fields, then those of its own."""
        if draft not in self._field_names:
            members = self._own_members(draft)
            inherited = self._names_of(self._bases[draft]) if draft in self._bases else []
            own = (
                [m.name or m.wire for m in members]
                if self._exact
                else field_names(members, inherited, flags=draft.sent)
            )
            self._field_names[draft] = [*inherited, *own]
        return self._field_names[draft]


def _hints(draft: Draft) -> dict[str, Any]:
    return {key: value for key, value in draft.keys.items() if key in ("tones", "columns", "key", "actions")}
