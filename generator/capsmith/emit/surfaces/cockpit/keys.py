"""Which field identifies a row, and which inputs take it.

A wrong match is worse than a missing one, since it could put one thing's id into another's removal. So a
common name such as `id` counts only where the route or the capability's name says whose id it is.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from capsmith.emit.surfaces.cockpit import nouns
from capsmith.emit.surfaces.cockpit.rows import Listing
from capsmith.spec.model import NULL, Alias, Capability, Enum, Field, Named, Primitive, Spec

_USUAL_KEYS = ("id", "key", "uuid", "slug", "name")
COMMON_WORDS = frozenset(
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
MOST_TAKERS = 40

# A reason to think that an input takes some key, such as ("stem", "book") for the input `book`.
_Claim = tuple[str, ...]


class Match(NamedTuple):
    target: Capability
    taken: Field  # The target's input.
    member: Field  # The row's field.


class Keys:
    def __init__(self, spec: Spec, capabilities: list[Capability], listings: list[Listing]) -> None:
        self._spec = spec
        self._takers: dict[_Claim, list[tuple[Capability, Field]]] = defaultdict(list)
        for capability in capabilities:
            for taken in self._candidates(spec.record(capability.input).fields):
                for claim in _claims_of_input(capability, taken):
                    self._takers[claim].append((capability, taken))

        self.of: dict[str, Field] = {}  # By the record's name.
        about: dict[str, set[str]] = defaultdict(set)
        for listing in listings:
            about[listing.record.name].update(listing.about)
            if listing.record.name not in self.of and (key := self._key(listing)):
                self.of[listing.record.name] = key
        # For each name and alias type of a key, what the listed records with such a key are about.
        self._holders: dict[_Claim, list[set[str]]] = defaultdict(list)
        for name in {listing.record.name for listing in listings if listing.listed} & self.of.keys():
            for mark in _marks(self.of[name]):
                self._holders[mark].append(about[name])

    def _candidates(self, fields: Iterable[Field]) -> list[Field]:
        def identifies(kind: object) -> bool:
            plain = isinstance(kind, Primitive) and kind.name in _KEY_TYPES
            return plain or isinstance(kind, Enum) or kind == NULL

        return [f for f in fields if not f.secret and all(map(identifies, self._spec.alternatives(f.type)))]

    def _key(self, listing: Listing) -> Field | None:
        fields = {member.name: member for member in self._candidates(listing.record.fields)}
        if listing.record.row_key:
            return fields.get(listing.record.row_key)
        routed = [
            name
            for name in fields
            if any(("route", listing.group, noun, name) in self._takers for noun in listing.about)
        ]
        own_ids = [name for name in fields if name.endswith("_id") and nouns.noun(name[:-3]) in listing.about]
        # A record that begins with a type of its own, such as `Isbn`, is usually known by it.
        leading = [
            member.name
            for member in listing.record.fields[:1]
            if member.required and isinstance(member.type, Named)
            if isinstance(self._spec.types[member.type.name], Alias)
        ]
        preferred = (*routed, "id", *own_ids, *_USUAL_KEYS, *leading)
        return next((fields[name] for name in preferred if name in fields), None)

    def _distinctive(self, mark: _Claim, about: list[str]) -> bool:
        """Whether a key's name or alias type says by itself what it identifies, as `Isbn` does."""
        own_words = [word for word in nouns.words(mark[1]) if word not in COMMON_WORDS]
        if not own_words or len(self._takers.get(mark, ())) > MOST_TAKERS:
            return False
        holders = self._holders.get(mark, [])
        return nouns.noun("_".join(own_words)) in about or not holders or bool(set.intersection(*holders))

    def _claims_of_row(self, listing: Listing) -> Iterator[tuple[_Claim, Field]]:
        group, about, key = listing.group, listing.about, self.of.get(listing.record.name)
        for member in self._candidates(listing.record.fields):
            for noun in about:
                yield ("route", group, noun, member.name), member
                if member is key or member.name in _USUAL_KEYS:
                    yield ("qualified", noun, member.name), member
                # A row with no key of its own may still hold all that a capability needs.
                if member is key or key is None:
                    yield ("input", group, noun, member.name), member
        if key is None:
            return
        for noun in about:
            for target, taken in self._takers.get(("route", group, noun, key.name), ())[:1]:
                yield ("under", _route_to(target, taken)), key
            yield ("stem", noun), key
            if isinstance(key.type, Named):
                yield ("typed", group, noun, key.name, key.type.name), key
        yield from ((mark, key) for mark in _marks(key) if self._distinctive(mark, about))
        yield from ((("role", group, noun), key) for noun in about)

    def matches(self, listing: Listing) -> Iterator[Match]:
        """Surest first."""
        keyed = listing.record.name in self.of
        for claim, member in self._claims_of_row(listing):
            takers = self._takers.get(claim, [])
            local = listing.nested or len(takers) > MOST_TAKERS
            for target, taken in takers:
                in_reach = target.group == listing.group or not local
                if in_reach and (keyed or taken.required) and not _differ(taken, member):
                    yield Match(target, taken, member)


def _claims_of_input(capability: Capability, taken: Field) -> Iterator[_Claim]:
    group, subjects = capability.group, nouns.taken(capability)
    head, _, tail = taken.name.rpartition("_")
    yield from _marks(taken)
    yield "stem", nouns.noun(taken.name)  # book
    yield "qualified", nouns.noun(head), tail  # book_id
    if head in _ROLES:
        yield "role", group, nouns.noun(tail)  # from_book
    if isinstance(taken.type, Named):
        yield from (("typed", group, subject, taken.name, taken.type.name) for subject in subjects)
    if route := _route_to(capability, taken):
        yield "route", group, nouns.owner(route), taken.name
        yield "under", route
    else:
        yield from (("input", group, subject, taken.name) for subject in subjects)


def _route_to(capability: Capability, taken: Field) -> str:
    """The route as far as this input's placeholder; empty if it has none."""
    http = capability.http
    name = next(
        (each.name for each in http.parameters if each.field == taken and each.location == "path"), ""
    )
    return name and http.path.partition(f"{{{name}}}")[0]


def _marks(member: Field) -> list[_Claim]:
    """What could tell that two fields hold the same kind of key: the name, and the alias type."""
    alias: list[_Claim] = [("alias", member.type.name)] if isinstance(member.type, Named) else []
    return [*alias, ("name", member.name)]


def _differ(taken: Field, member: Field) -> bool:
    """Another name and another named type: a `Shelf` is not an `Isbn`."""
    named = isinstance(taken.type, Named) and isinstance(member.type, Named)
    return named and taken.type != member.type and taken.name != member.name
