"""Which field identifies a row, and which inputs take it.

A wrong match is worse than a missing one, since it could put one thing's id into another's removal. So a
common name such as `id` counts only where the route or the capability's name says whose id it is.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from capsmith.emit.surfaces.cockpit import nouns
from capsmith.emit.surfaces.cockpit.rows import Listing
from capsmith.spec import names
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
        candidates = self._candidates(listing.record.fields)
        if listing.record.row_key:
            return next((member for member in candidates if member.name == listing.record.row_key), None)
        routed = [
            member
            for member in candidates
            if any(claim in self._takers for claim in _routes(listing, member))
        ]
        own_ids = [
            member
            for member in candidates
            if _name(member).endswith("_id") and nouns.noun(_name(member)[:-3]) in listing.about
        ]
        usual = [member for word in _USUAL_KEYS for member in candidates if _name(member) == word]
        # A record that begins with a type of its own, such as `Isbn`, is usually known by it.
        leading = [
            member
            for member in candidates[:1]
            if member is listing.record.fields[0] and member.required and isinstance(member.type, Named)
            if isinstance(self._spec.types[member.type.name], Alias)
        ]
        ids = [member for member in usual if _name(member) == "id"]
        return next(iter([*routed, *ids, *own_ids, *usual, *leading]), None)

    def _distinctive(self, mark: _Claim, about: list[str]) -> bool:
        """Whether a key's name or alias type says by itself what it identifies, as `Isbn` does."""
        own_words = [word for word in names.words(mark[1]) if word not in COMMON_WORDS]
        if not own_words or len(self._takers.get(mark, ())) > MOST_TAKERS:
            return False
        holders = self._holders.get(mark, [])
        return nouns.noun("_".join(own_words)) in about or not holders or bool(set.intersection(*holders))

    def _claims_of_row(self, listing: Listing) -> Iterator[tuple[_Claim, Field]]:
        group, about, key = listing.group, listing.about, self.of.get(listing.record.name)
        for member in self._candidates(listing.record.fields):
            yield from ((claim, member) for claim in _routes(listing, member))
            for noun in about:
                if member is key or _name(member) in _USUAL_KEYS:
                    yield ("qualified", noun, _name(member)), member
                # A row with no key of its own may still hold all that a capability needs.
                if member is key or key is None:
                    yield ("input", group, noun, _name(member)), member
        if key is None:
            return
        for noun in about:
            # Other groups may have routes under the one that takes this key.
            for target, taken in self._takers.get(("route", group, noun, _name(key)), ())[:1]:
                yield ("under", _route_to(target, taken), _name(key)), key
            yield ("stem", noun), key
            if isinstance(key.type, Named):
                yield ("typed", group, noun, _name(key), key.type.name), key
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


def _name(member: Field) -> str:
    """In snake case, however the spec writes it."""
    return names.snake(member.name)


def _routes(listing: Listing, member: Field) -> Iterator[_Claim]:
    """Placeholders that follow the row's noun, or the route that lists it."""
    for noun in listing.about:
        yield "route", listing.group, noun, _name(member)
    for rows in listing.sightings:
        if rows.many and rows.whole:
            yield "under", nouns.outline(rows.capability.http.path.rstrip("/") + "/"), _name(member)


def _claims_of_input(capability: Capability, taken: Field) -> Iterator[_Claim]:
    group, subjects, name = capability.group, nouns.taken(capability), _name(taken)
    head, _, tail = name.rpartition("_")
    yield from _marks(taken)
    yield "stem", nouns.noun(name)  # book
    yield "qualified", nouns.noun(head), tail  # book_id
    if head in _ROLES:
        yield "role", group, nouns.noun(tail)  # from_book
    if isinstance(taken.type, Named):
        yield from (("typed", group, subject, name, taken.type.name) for subject in subjects)
    if route := _route_to(capability, taken):
        owner = nouns.owner(route)
        # In `/reading-lists/{list_id}`, the route has already said whose id it is.
        for word in {name, tail if head and owner.endswith(nouns.noun(head)) else name}:
            yield "route", group, owner, word
            yield "under", route, word
    else:
        yield from (("input", group, subject, name) for subject in subjects)


def _route_to(capability: Capability, taken: Field) -> str:
    """The route as far as this input's placeholder; empty if it has none."""
    name = nouns.routed(capability).get(taken.name, "")
    return name and nouns.outline(capability.http.path.partition(f"{{{name}}}")[0])


def _marks(member: Field) -> list[_Claim]:
    """What could tell that two fields hold the same kind of key: the name, and the alias type."""
    alias: list[_Claim] = [("alias", member.type.name)] if isinstance(member.type, Named) else []
    return [*alias, ("name", _name(member))]


def _differ(taken: Field, member: Field) -> bool:
    """Another name and another named type: a `Shelf` is not an `Isbn`."""
    named = isinstance(taken.type, Named) and isinstance(member.type, Named)
    return named and taken.type != member.type and _name(taken) != _name(member)
