"""Unions of records that one field tells apart, as tagged unions."""

from collections.abc import Sequence
from dataclasses import replace

from capsmith.importer.drafts import Choices, Draft, Drafts, Fields, Variants, union
from capsmith.importer.field_names import is_wire_name, plain_name
from capsmith.spec import names
from capsmith.spec.expressions import members_of
from capsmith.spec.model import NULL, Named, OneOf, TypeRef, names_in


def tag_unions(drafts: Drafts, roots: Sequence[Draft]) -> None:
    reached = drafts.reached(roots)
    tagged = []
    for draft in reached:
        if isinstance(draft.form, OneOf) and not drafts.document.is_own:
            draft.tag = draft.tag or _evident_tag(drafts, draft.form)
        if draft.tag and isinstance(draft.form, TypeRef):
            if records := _records_by_tag(drafts, draft, draft.form):
                tagged.append((draft, Variants(draft.tag, records), NULL in members_of(draft.form)))
            else:
                message = (
                    f"'{draft.tag}' does not tell these alternatives apart, so the first that fits is taken"
                )
                drafts.document.widen(draft.node, message, "discriminator")
    for draft, variants, nullable in tagged:
        draft.form = union([drafts.add(draft.node, variants).ref, NULL]) if nullable else variants
    # The union adds the tag, so its records must not have one. A record that is used by itself too is copied.
    uses: dict[str, set[str]] = {}
    for draft in drafts.reached(roots):
        refs = [m.type for m in draft.form.members] if isinstance(draft.form, Fields) else draft.refs()
        for name in (name for ref in refs for name in names_in(ref)):
            uses.setdefault(name, set()).add(draft.form.tag if isinstance(draft.form, Variants) else "")
    untagged: dict[tuple[Named, str], Named] = {}
    for _, variants, _ in tagged:
        for value, ref in variants.records.items():
            if (ref, variants.tag) not in untagged:
                untagged[ref, variants.tag] = _without_tag(drafts, ref, variants.tag, len(uses[ref.name]) > 1)
            variants.records[value] = untagged[ref, variants.tag]


def _evident_tag(drafts: Drafts, ref: OneOf) -> str:
    """A required field with another constant in each alternative. Named records are left as they are."""
    constants: list[dict[str, object]] = []
    for one in drafts.non_null(ref):
        record = drafts.form(one)
        if not isinstance(one, Named) or drafts[one.name].name or not isinstance(record, Fields):
            return ""
        forms = {member.wire: drafts.form(member.type) for member in record.members if member.required}
        constants.append(
            {w: f.values[0] for w, f in forms.items() if isinstance(f, Choices) and len(f.values) == 1}
        )
    for wire in constants[0] if len(constants) > 1 else ():
        values = {found.get(wire) for found in constants}
        if len(values) == len(constants) and all(isinstance(value, str) for value in values):
            return wire
    return ""


def _records_by_tag(drafts: Drafts, draft: Draft, ref: TypeRef) -> dict[str, Named] | None:
    records: dict[str, Named] = {}
    if not is_wire_name(draft.tag) or draft.tag != draft.tag.strip():
        return None
    mapped = {one: values for option, values in draft.tag_values.items() for one in drafts.non_null(option)}
    for one in drafts.non_null(ref):
        record = drafts.form(one)
        if not isinstance(record, Fields) or not isinstance(one, Named):
            return None
        values = mapped.get(one, [])
        for member in record.members:
            forms = [drafts.form(found) for found in drafts.non_null(member.type)]
            if member.wire == draft.tag and forms and all(isinstance(form, Choices) for form in forms):
                listed = [value for form in forms if isinstance(form, Choices) for value in form.values]
                values = [value for value in values if value in listed] or listed
            elif (
                member.wire != draft.tag
                and not member.name
                and names.snake(draft.tag) in map(names.snake, (member.wire, plain_name(member.wire)))
            ):
                return None
        if not values or not all(
            isinstance(v, str) and v and records.setdefault(v, one) == one for v in values
        ):
            return None
    return records


def _without_tag(drafts: Drafts, ref: Named, tag: str, shared: bool) -> Named:
    draft = drafts[ref.name]
    assert isinstance(draft.form, Fields)
    rest = replace(draft.form, members=[member for member in draft.form.members if member.wire != tag])
    for base in () if draft.name else rest.bases:
        if isinstance(form := drafts.form(base), Fields) and (form.members, form.open) == (
            rest.members,
            rest.open,
        ):
            return base
    if not shared or rest == draft.form:
        draft.form = rest
        return ref
    copy = drafts.add(draft.node, replace(rest, bases=list(rest.bases)))
    copy.name, copy.origin, copy.sent = draft.name and f"{draft.name}Fields", (draft.origin, tag), draft.sent
    draft.form.bases.append(copy.ref)
    return copy.ref
