"""What JSON Schema allows and a spec does not: unusable defaults, endless records, aliases in a loop."""

import json
from collections.abc import Iterable
from typing import Any

from capsmith.importer.drafts import Choices, Draft, Drafts, Fields, Member, Variants, union
from capsmith.importer.scalars import kind_of
from capsmith.importer.summaries import with_note
from capsmith.spec.expressions import members_of
from capsmith.spec.literals import meets
from capsmith.spec.model import JSON, ListOf, MapOf, Named, OneOf, Primitive, TypeRef

MAX_ALTERNATIVES = 500
_MAX_ALIAS_DEPTH = 8


def is_alias(draft: Draft) -> bool:
    return not isinstance(draft.form, Fields | Choices | Variants)


def untangle_aliases(drafts: Drafts, reached: Iterable[Draft]) -> None:
    """Spell out the alternatives of an alias that leads to itself, or through many others."""
    for draft in filter(is_alias, reached):
        seen: set[TypeRef] = set()
        level: list[TypeRef] = [draft.ref]
        for _ in range(_MAX_ALIAS_DEPTH):
            seen.update(level)
            forms = [drafts.form(one) for one in level]
            inner = [one for form in forms if isinstance(form, Named | OneOf) for one in members_of(form)]
            level = [one for one in inner if isinstance(one, Named) and is_alias(drafts[one.name])]
            if not level or len(seen | set(level)) < len(seen) + len(level):
                break
        if level:
            draft.form = union(drafts.alternatives(draft.ref))
        if isinstance(draft.form, OneOf) and len(drafts.alternatives(draft.ref)) > MAX_ALTERNATIVES:
            message = f"this has over {MAX_ALTERNATIVES} alternatives, so it is json"
            drafts.document.widen(draft.node, message, "oneOf", "anyOf")
            draft.form = JSON


def end_endless_records(drafts: Drafts, reached: Iterable[Draft]) -> None:
    """Where each record must hold another without end, make a field optional."""
    unmet: dict[TypeRef, dict[int, tuple[Member, list[TypeRef]]]] = {}
    needed_by: dict[TypeRef, list[tuple[TypeRef, int]]] = {}
    for draft in reached:
        if isinstance(draft.form, Fields):
            unmet[draft.ref] = {}
            for index, member in enumerate(draft.form.members):
                found = drafts.alternatives(member.type) if member.required else []
                if found and all(isinstance(drafts.form(one), Fields) for one in found):
                    unmet[draft.ref][index] = (member, found)
                    for one in found:
                        needed_by.setdefault(one, []).append((draft.ref, index))

    def settle(finite: list[TypeRef]) -> None:
        while finite:
            for owner, index in needed_by.pop(finite.pop(), ()):
                if unmet[owner].pop(index, None) and not unmet[owner]:
                    finite.append(owner)

    settle([ref for ref, needs in unmet.items() if not needs])
    for start in unmet:
        while unmet[start]:
            ref, trail = start, set()
            while ref not in trail:
                trail.add(ref)
                ref = next(iter(unmet[ref].values()))[1][0]
            drafts.spend(len(trail))
            member, _ = unmet[ref].pop(next(iter(unmet[ref])))
            member.required = False
            assert isinstance(ref, Named)
            message = f"'{member.wire}' would have to nest without end, so it is optional"
            drafts.document.widen(drafts[ref.name].node, message, "required")
            settle([] if unmet[ref] else [ref])


def settle_defaults(drafts: Drafts, reached: Iterable[Draft]) -> None:
    """A client sends only what was set, so a field that the server requires can have no default."""
    for draft in reached:
        for member in draft.form.members if isinstance(draft.form, Fields) else ():
            if member.default and (member.required or member.default.value is None):
                member.default = None
            elif member.default and not _is_valid(drafts, member.type, member.default.value):
                describe_default(member)


def describe_default(member: Member) -> None:
    """Move the default into the doc."""
    if member.default and member.default.value not in (None, "") and not member.required:
        written = json.dumps(member.default.value, ensure_ascii=True)
        if len(written) < 100 and "default" not in member.doc.lower():
            member.doc = with_note(member.doc, f"By default `{written}`.")
    member.default = None


def _is_valid(drafts: Drafts, ref: TypeRef, value: Any) -> bool:
    """Scalars, lists of them and empty maps only: no other default is worth its lines."""
    for one in drafts.alternatives(ref):
        match drafts.form(one):
            case Choices(values) if kind_of(value) == kind_of(values[0]) and value in values:
                return True
            case Primitive("json") if kind_of(value) in ("string", "integer", "boolean"):
                return True
            case Primitive() as scalar if kind_of(value) != "json" and meets(value, scalar):
                return True
            case MapOf() if value == {}:
                return True
            case ListOf(item) as listed if isinstance(value, list) and "json" not in map(kind_of, value):
                if meets(value, listed) and all(_is_valid(drafts, item, member) for member in value):
                    return True
    return False
