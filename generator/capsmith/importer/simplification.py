"""Fewer and plainer types: no alias without need, and one definition for what is the same."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from capsmith.importer.drafts import Choices, Draft, Drafts, Fields, Variants, substitute, union
from capsmith.importer.repairs import is_alias
from capsmith.importer.type_writer import MOST_REPEATED_VALUES
from capsmith.spec.expressions import spell
from capsmith.spec.model import ListOf, MapOf, Named, NamedType, OneOf, TypeRef

_LONGEST_CHAIN = 40
_MOST_NESTED = 8
_LONGEST_EXPRESSION = 300


def dissolve_aliases(drafts: Drafts, roots: Sequence[Draft]) -> None:
    """Write what the document does not name in place, as far as one type expression can hold it."""
    done: dict[str, TypeRef] = {}
    opening: list[str] = []
    looped: set[str] = set()

    def dissolved(ref: Named) -> TypeRef:
        draft = drafts[ref.name]
        if ref.name in opening:
            looped.add(ref.name)
        if draft.name or not is_alias(draft) or ref.name in looped or len(opening) > _LONGEST_CHAIN:
            return ref
        if ref.name not in done:
            assert isinstance(draft.form, TypeRef)
            opening.append(ref.name)
            inner = substitute(draft.form, dissolved)
            opening.pop()
            text = spell(inner)
            fits = text.count("<") < _MOST_NESTED and len(text) < _LONGEST_EXPRESSION
            done[ref.name] = inner if fits and ref.name not in looped else ref
        return done[ref.name]

    drafts.rewrite(dissolved)
    for draft in drafts.reached(roots):
        if isinstance(draft.form, Fields):
            for member in draft.form.members:
                member.type = _joined_enums(drafts, member.type)
        elif isinstance(draft.form, TypeRef):
            draft.form = _joined_enums(drafts, draft.form)
            inner = drafts[draft.form.name] if isinstance(draft.form, Named) else draft
            if draft.name and not inner.name and isinstance(inner.form, Choices):
                draft.form = inner.form


def _joined_enums(drafts: Drafts, ref: TypeRef) -> TypeRef:
    """3.1 describes each value of an enum by listing them as `oneOf` constants."""
    if isinstance(ref, ListOf):
        return ListOf(_joined_enums(drafts, ref.item), ref.constraints)
    if isinstance(ref, MapOf):
        return MapOf(_joined_enums(drafts, ref.value))
    if not isinstance(ref, OneOf):
        return ref
    members: list[TypeRef] = []
    joined: dict[type, list[Any]] = {}
    for member in ref.members:
        form = drafts.form(member)
        if not isinstance(member, Named) or drafts[member.name].name or not isinstance(form, Choices):
            members.append(_joined_enums(drafts, member))
        elif (values := joined.get(type(form.values[0]))) is not None:
            values[:] = dict.fromkeys([*values, *form.values])
            drafts.spend(len(values) // 16)
        else:
            joined[type(form.values[0])] = values = list(form.values)
            members.append(drafts.add(drafts[member.name].node, Choices(values)).ref)
    return union(members)


def merge_repeats(
    drafts: Drafts, roots: Sequence[Draft], kind: type, earlier: Mapping[Draft, NamedType]
) -> None:
    """Of the unnamed drafts of this kind, keep one for each shape. Inner ones go first.

    One that an `earlier` import wrote in place stays apart, since sharing it would rename its class.
    """
    kept: dict[object, Named] = {}
    replaced: dict[Named, Named] = {}
    for draft in reversed(drafts.reached(roots)[len(roots) :]):
        if not draft.name and isinstance(draft.form, kind):
            shape = (_shape(draft, lambda ref: replaced.get(ref, ref)), getattr(draft.form, "open", None))
            old = earlier.get(draft)
            stays_in_place = (
                isinstance(draft.form, Choices) and len(draft.form.values) <= MOST_REPEATED_VALUES
            )
            place = old.name if old and old.inline and not stays_in_place else None
            replaced[draft.ref] = kept.setdefault((shape, place), draft.ref)
    drafts.rewrite(lambda ref: replaced.get(ref, ref))


def merge_readings(drafts: Drafts, roots: Sequence[Draft]) -> None:
    """Keep one draft of a schema that reads the same as sent and as received."""
    reached = [draft for draft in drafts.reached(roots) if draft.origin]
    sent = {draft.origin: draft for draft in reached if draft.sent}
    twins = {
        draft.ref: sent[draft.origin].ref for draft in reached if not draft.sent and draft.origin in sent
    }

    def twin(ref: Named) -> Named:
        return twins.get(ref, ref)

    users: dict[str, list[Named]] = {}
    for ref in twins:
        for name in drafts[ref.name].mentions():
            users.setdefault(name, []).append(ref)
    doubted = list(twins)
    while doubted:
        ref = doubted.pop()
        if ref in twins and _shape(drafts[ref.name], twin) != _shape(drafts[twins[ref].name], twin):
            del twins[ref]
            doubted += users.get(ref.name, ())
    drafts.rewrite(twin)


def _shape(draft: Draft, rename: Callable[[Named], Named]) -> object:
    match draft.form:
        case Fields(members):
            return tuple(
                (m.wire, substitute(m.type, rename), m.required, m.doc, repr((m.default, m.keys)))
                for m in members
            )
        case Choices(values):
            return frozenset(values)
        case Variants(tag, records):
            return tag, tuple((value, rename(record)) for value, record in records.items())
        case ref:
            return substitute(ref, rename)
