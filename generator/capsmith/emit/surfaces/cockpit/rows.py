"""The records in a capability's answer, and the list that a group opens on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from capsmith.emit.surfaces.cockpit import nouns
from capsmith.spec.model import Capability, Field, ListOf, Record, Spec, TypeRef

# Keeps the work in step with the spec where one record answers everything.
_MOST_NOUNS = 40


@dataclass(frozen=True, slots=True)
class Rows:
    capability: Capability
    record: Record
    at: tuple[str, ...]  # Keys from the answer to the record or its list.
    many: bool
    nouns: frozenset[str]
    whole: bool  # They are what the capability answers with, not a part of it.


@dataclass(frozen=True, eq=False)
class Listing:
    """A record, with every place where one group's answers hold it."""

    group: str
    record: Record
    sightings: list[Rows]
    about: list[str]  # The nouns that it goes by.

    @cached_property
    def listed(self) -> bool:
        return any(rows.many for rows in self.sightings)

    @cached_property
    def nested(self) -> bool:
        """A row of `/shelves/{id}/books` is known only within its shelf."""
        return any(rows.many and "{" in rows.capability.http.path for rows in self.sightings)


def listings(spec: Spec, capabilities: list[Capability]) -> list[Listing]:
    seen: dict[tuple[str, str], list[Rows]] = defaultdict(list)
    for capability in capabilities:
        for rows in rows_of(spec, capability):
            seen[capability.group, rows.record.name].append(rows)

    def listing(group: str, sightings: list[Rows]) -> Listing:
        record = sightings[0].record
        # Where a record is listed says more of what it is than a change that answers with it.
        telling = [rows for rows in sightings if rows.many or rows.capability.effect == "read"]
        about = {noun for rows in telling for noun in rows.nouns}
        if record.inline:
            about = {noun for rows in sightings for noun in rows.nouns}
        else:
            about.add(nouns.noun(record.name))
        return Listing(group, record, sightings, sorted(about)[:_MOST_NOUNS])

    return [listing(group, sightings) for (group, _), sightings in seen.items()]


def required(spec: Spec, capability: Capability) -> list[Field]:
    return [field for field in spec.record(capability.input).fields if field.required]


def runs_unasked(spec: Spec, capability: Capability) -> bool:
    """Whether the Cockpit may call it to fill a page or a list of suggestions."""
    answers = capability.shape in ("value", "page")
    return answers and capability.effect == "read" and not required(spec, capability)


def rows_of(spec: Spec, capability: Capability) -> Iterator[Rows]:
    record, many = _record_in(spec, capability.output)
    if record is None:
        return
    about = nouns.given(capability)
    members = [(field, *_record_in(spec, field.type)) for field in record.fields]
    lists = [field for field, inner, listed in members if inner and listed]
    # A page, or `{data: [...], total}`, only carries its list.
    listing = capability.shape == "page" or nouns.verb(capability) in nouns.LISTING
    envelope = not many and len(lists) == 1 and (listing or lists[0].name in ("data", "items", "results"))
    if not envelope:
        yield Rows(capability, record, (), many or capability.shape == "stream", about, True)
    for field, inner, listed in () if many else members:
        if inner:
            whole = envelope and listed
            named = about if whole else frozenset({nouns.noun(field.name)})
            yield Rows(capability, inner, (field.key,), listed, named, whole)


def opening_order(spec: Spec, capabilities: list[Capability]) -> list[Capability]:
    """Candidates for a group's first page, best first. The browser takes the first that is allowed."""

    def is_list(capability: Capability) -> bool:
        return nouns.verb(capability) in nouns.LISTING or any(row.many for row in rows_of(spec, capability))

    def shows_a_record(capability: Capability) -> bool:
        return _record_in(spec, capability.output)[0] is not None

    candidates = [each for each in capabilities if runs_unasked(spec, each)]
    # Some APIs act on a GET (`/logout`), so a lone record is fetched unasked only from a group of reads.
    reads_only = all(each.effect == "read" for each in capabilities)
    fit = [
        each
        for each in candidates
        if is_list(each) or (shows_a_record(each) and (reads_only or nouns.verb(each) in nouns.SHOWING))
    ]
    return sorted(
        fit, key=lambda each: (each.name.count("."), not each.name.endswith(".list"), not is_list(each))
    )


def _record_in(spec: Spec, ref: TypeRef | None) -> tuple[Record | None, bool]:
    """The record that a type holds, and whether it holds a list of them."""
    outer = spec.sole(ref) if ref else None
    inner = spec.sole(outer.item) if isinstance(outer, ListOf) else outer
    return inner if isinstance(inner, Record) else None, isinstance(outer, ListOf)
