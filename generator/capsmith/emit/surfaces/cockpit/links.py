"""Which capabilities a row leads to, and which of their inputs it fills.

A wrong link is worse than a missing one, since it could put one thing's id into another's removal. So a
common name such as `id` counts only where the route or the capability's name says whose id it is.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from capsmith.emit.surfaces.cockpit import nouns
from capsmith.emit.surfaces.cockpit.rows import Rows, required, rows_of, runs_unasked
from capsmith.spec.model import NULL, Capability, Enum, Field, Named, Primitive, Record, Spec

_USUAL_KEYS = ("id", "key", "uuid", "slug", "name")
_COMMON_WORDS = frozenset(
    {
        *_USUAL_KEYS,
        "code",
        "empty",
        "identifier",
        "non",
        "number",
        "ref",
        "resource",
        "string",
        "text",
        "title",
    }
)
_ROLES = ("base", "from", "new", "old", "source", "target", "to")
_KEY_TYPES = ("string", "integer", "uuid", "date")
# A name or a type that more inputs than this share is a convention, not one thing's identity.
_MOST_TAKERS = 40

_Taker = tuple[Capability, Field]


@dataclass(slots=True)
class Link:
    target: Capability
    fill: dict[str, str] = field(default_factory=dict)  # An input's key -> the row's.
    carry: list[str] = field(default_factory=list)  # Inputs kept from the call that gave the row.
    opens: bool = False  # Shows this row in full.


@dataclass(frozen=True, slots=True)
class Source:
    """Where an input's known values can be listed."""

    lister: Capability
    at: tuple[str, ...]
    key: str


class Linker:
    def __init__(self, spec: Spec, capabilities: list[Capability]) -> None:
        self._spec = spec
        self._order = {capability.name: index for index, capability in enumerate(capabilities)}
        self._takers: dict[tuple[str, ...], list[_Taker]] = defaultdict(list)
        self._nouns: dict[str, set[str]] = defaultdict(set)
        seen: dict[tuple[str, str], list[Rows]] = defaultdict(list)
        for capability in capabilities:
            self._index(capability)
            for rows in rows_of(spec, capability):
                seen[capability.group, rows.record.name].append(rows)
                self._nouns[rows.record.name] |= rows.nouns
                if not rows.record.inline:
                    self._nouns[rows.record.name].add(nouns.noun(rows.record.name))

        self.keys: dict[str, Field] = {}
        for (group, name), sightings in seen.items():
            if name not in self.keys and (key := self._key(group, sightings)):
                self.keys[name] = key
        self._holders: dict[tuple[str, ...], list[set[str]]] = defaultdict(list)
        for name in {rows.record.name for each in seen.values() for rows in each if rows.many} & set(
            self.keys
        ):
            for mark in _marks(self.keys[name]):
                self._holders[mark].append(self._nouns[name])

        self.links: dict[str, dict[str, list[Link]]] = defaultdict(dict)  # By group, then record.
        self.sources: dict[str, dict[str, Source]] = defaultdict(dict)  # By capability, then input.
        for (group, name), sightings in seen.items():
            if links := self._links(group, sightings):
                self.links[group][name] = links

    def _index(self, capability: Capability) -> None:
        group, subjects = capability.group, nouns.taken(capability)
        placeholders = {p.field.name: p.name for p in capability.http.parameters if p.location == "path"}
        for taken in filter(self._identifies, self._spec.record(capability.input).fields):
            head, _, tail = taken.name.rpartition("_")
            claims = [
                *_marks(taken),
                ("stem", nouns.noun(taken.name)),  # book
                ("qualified", nouns.noun(head), tail),  # book_id
            ]
            if head in _ROLES:
                claims.append(("role", group, nouns.noun(tail)))  # from_book
            if taken.name in placeholders:
                claims.append(("route", group, nouns.owner(capability, placeholders[taken.name]), taken.name))
            else:
                claims += [("input", group, subject, taken.name) for subject in subjects]
            for claim in claims:
                self._takers[claim].append((capability, taken))

    def _identifies(self, member: Field) -> bool:
        return not member.secret and all(
            isinstance(each, Enum)
            or each == NULL
            or (isinstance(each, Primitive) and each.name in _KEY_TYPES)
            for each in self._spec.alternatives(member.type)
        )

    def _about(self, sightings: list[Rows]) -> list[str]:
        record = sightings[0].record
        named = () if record.inline else (nouns.noun(record.name),)
        return list(
            islice(sorted({*named, *(noun for rows in sightings for noun in rows.nouns)}), _MOST_TAKERS)
        )

    def _key(self, group: str, sightings: list[Rows]) -> Field | None:
        record, about = sightings[0].record, self._about(sightings)
        fields = {member.name: member for member in record.fields if self._identifies(member)}
        if record.row_key:
            return fields.get(record.row_key)
        routed = [
            name for name in fields if any(("route", group, noun, name) in self._takers for noun in about)
        ]
        own_ids = [name for name in fields if name.endswith("_id") and nouns.noun(name[:-3]) in about]
        return next(
            (fields[name] for name in (*routed, "id", *own_ids, *_USUAL_KEYS) if name in fields), None
        )

    def _distinctive(self, mark: tuple[str, ...], about: list[str]) -> bool:
        """Whether a key's name or alias type says by itself what it identifies, as `Isbn` does."""
        own_words = [word for word in nouns.words(mark[1]) if word not in _COMMON_WORDS]
        if not own_words or len(self._takers.get(mark, ())) > _MOST_TAKERS:
            return False
        holders = self._holders.get(mark, [])
        return nouns.noun("_".join(own_words)) in about or not holders or bool(set.intersection(*holders))

    def _matches(self, group: str, sightings: list[Rows]) -> Iterator[tuple[Capability, Field, Field]]:
        """Each capability with one of its inputs and the row's field for it, surest first."""
        record, about = sightings[0].record, self._about(sightings)
        key = self.keys.get(record.name)
        claims: list[tuple[tuple[str, ...], Field]] = []
        for member in filter(self._identifies, record.fields):
            claims += [(("route", group, noun, member.name), member) for noun in about]
            if member is key or member.name in _USUAL_KEYS:
                claims += [(("qualified", noun, member.name), member) for noun in about]
        if key:
            claims += [(("input", group, noun, key.name), key) for noun in about]
            claims += [(("stem", noun), key) for noun in about]
            claims += [(mark, key) for mark in _marks(key) if self._distinctive(mark, about)]
            claims += [(("role", group, noun), key) for noun in about]
        else:
            # A row with no key of its own, such as a membership, may still hold all that a capability needs.
            for member in filter(self._identifies, record.fields):
                claims += [(("input", group, noun, member.name), member) for noun in about]
        # A row of `/shelves/{id}/books` is known only within its shelf.
        nested = any(rows.many and "{" in rows.capability.http.path for rows in sightings)
        for claim, member in claims:
            takers = self._takers.get(claim, [])
            local = nested or len(takers) > _MOST_TAKERS
            for target, taken in takers:
                if (target.group == group or not local) and (key or taken.required):
                    yield target, taken, member

    def _links(self, group: str, sightings: list[Rows]) -> list[Link]:
        record, about = sightings[0].record, set(self._about(sightings))
        lister = next(
            (each for each in sightings if each.many and runs_unasked(self._spec, each.capability)), None
        )
        links: dict[str, Link] = {}
        for target, taken, member in self._matches(group, sightings):
            own = target.group == group and bool(nouns.taken(target) & about)
            if own and nouns.creates(target):
                continue
            if lister:
                self.sources[target.name].setdefault(
                    taken.key, Source(lister.capability, lister.at, member.key)
                )
            if target.name not in links:
                links[target.name] = self._link(Link(target, {taken.key: member.key}), record, sightings, own)
        found = sorted(
            links.values(), key=lambda link: (link.target.group != group, self._order[link.target.name])
        )
        return found[:_MOST_TAKERS]

    def _link(self, link: Link, record: Record, sightings: list[Rows], own: bool) -> Link:
        """Complete a link that has its key."""
        target = link.target
        members = {member.name: member for member in record.fields if not member.secret}
        routed = {p.field.name for p in target.http.parameters if p.location == "path"}
        outer = {
            each.key
            for rows in sightings
            if rows.capability.group == target.group
            for each in required(self._spec, rows.capability)
            if rows.many or each.name not in members
        }
        # What replaces a row starts from its present values; a PATCH leaves out what it does not change.
        replaces = own and target.effect != "read" and target.http.method != "PATCH"
        for taken in self._spec.record(target.input).fields:
            member = members.get(taken.name)
            if taken.key in link.fill or taken.secret:
                continue
            if taken.required and taken.key in outer:
                link.carry.append(taken.key)
            elif member is None or (taken.name in routed and taken.name in _COMMON_WORDS):
                continue
            elif replaces or (taken.required and (own or taken.name in routed)):
                link.fill[taken.key] = member.key
        complete = all(each.key in (*link.fill, *link.carry) for each in required(self._spec, target))
        shows = nouns.verb(target) in nouns.SHOWING or target.http.path.endswith("}")
        link.opens = own and complete and shows and target.effect == "read" and target.shape == "value"
        return link


def _marks(member: Field) -> list[tuple[str, ...]]:
    """What could tell that two fields hold the same kind of key: the name, and the alias type."""
    alias = [("alias", member.type.name)] if isinstance(member.type, Named) else []
    return [*alias, ("name", member.name)]
