"""Which capabilities a row leads to, and which of their inputs it fills."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

from capsmith.emit.surfaces.cockpit import nouns
from capsmith.emit.surfaces.cockpit.edits import Edits, Path
from capsmith.emit.surfaces.cockpit.row_keys import COMMON_WORDS, MOST_TAKERS, Keys, Match
from capsmith.emit.surfaces.cockpit.rows import Listing, listings, required, runs_unasked
from capsmith.emit.surfaces.cockpit.scopes import Scopes
from capsmith.spec.model import Capability, Enum, Field, Primitive, Record, Spec


@dataclass(slots=True)
class Link:
    target: Capability
    fill: dict[str, Path]  # An input's key -> where the row has its value.
    carry: list[str] = field(default_factory=list)  # Inputs kept from the call that gave the row.
    narrows: str = ""  # The input that takes the row's key, if it is an optional one.
    complete: bool = False  # Nothing required is left to enter.
    opens: bool = False  # Shows this row in full.
    scopes: dict[str, str] = field(default_factory=dict)  # Inputs that the page's context fills.
    # The optional parts of the row's key among `fill`, each with its choices if it is an enum.
    place: dict[str, tuple[str | int, ...]] = field(default_factory=dict)
    current: dict[str, Path] = field(default_factory=dict)  # What an update starts from.
    fixed: list[str] = field(default_factory=list)  # Inputs that the form does not let anyone change.
    # From an action of the record.
    title: str = ""
    otherwise: dict[str, Path] = field(default_factory=dict)  # For a row that lacks the action's field.
    ask: dict[str, Path] = field(default_factory=dict)
    when: list[tuple[Path, Any]] = field(default_factory=list)
    switch: str = ""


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
        seen = listings(spec, capabilities)
        self.keys = Keys(spec, capabilities, seen)
        self.scopes = Scopes(spec, capabilities)
        self.edits = Edits(spec, capabilities, self.scopes)
        self._found_by, self._page_scopes = cache(self._inputs_that_find), cache(self._scopes_of_pages)
        self.links: dict[str, dict[str, list[Link]]] = defaultdict(dict)  # By group, then record.
        self.sources: dict[str, dict[str, Source]] = defaultdict(dict)  # By capability, then input.
        self.listed: dict[str, dict[str, Any]] = defaultdict(dict)  # By update: see `Edits.describe`.
        for listing in seen:
            if links := self._with_actions(listing, self._links(listing)):
                self.links[listing.group][listing.record.name] = links

    def _links(self, listing: Listing) -> list[Link]:
        listers = [
            rows for rows in listing.sightings if rows.many and runs_unasked(self._spec, rows.capability)
        ]
        links: dict[str, Link] = {}
        for match in self.keys.matches(listing):
            target, taken, member = match
            about_it = bool(nouns.taken(target).intersection(listing.about))
            asked_just_now = not listing.listed and all(
                rows.capability is target for rows in listing.sightings
            )
            if asked_just_now or (about_it and nouns.creates(target)):
                continue
            for rows in listers[:1]:
                self.sources[target.name].setdefault(taken.key, Source(rows.capability, rows.at, member.key))
            if target.name not in links:
                links[target.name] = self._link(match, listing, about_it and target.group == listing.group)
                source, current = self.sources[target.name].get(taken.key), links[target.name].current
                if current and listers and source and source.lister is listers[0].capability:
                    inputs = self._spec.record(target.input).fields
                    key = [each.key for each in inputs if each is taken or self.edits.locates(target, each)]
                    self.listed[target.name] = {"takes": {part: part for part in key}, "current": current}

        def foreign(link: Link) -> bool:
            return link.target.group != listing.group

        # A key that half the service accepts, such as a tenant's, would otherwise lead everywhere.
        wanted = [
            link
            for link in links.values()
            if not (foreign(link) and link.narrows) or (link.complete and link.target.effect == "read")
        ]
        return sorted(wanted, key=lambda link: (foreign(link), self._order[link.target.name]))[:MOST_TAKERS]

    def _link(self, match: Match, listing: Listing, own: bool) -> Link:
        """`own` says that the target is about the row's kind of thing, and in its group."""
        key = match.taken
        link = Link(match.target, {key.key: (match.member.key,)}, narrows="" if key.required else key.name)
        return self._filled(link, listing, own, key)

    def _filled(self, link: Link, listing: Listing, own: bool, key: Field | None = None) -> Link:
        """With whatever else the row, and the call that gave it, can fill."""
        target = link.target
        members = {member.name: member for member in listing.record.fields if not member.secret}
        routed = nouns.routed(target)
        outer = self._found_by(listing) if target.group == listing.group else ()
        link.scopes = self._scopes_for(target, listing)
        if own and nouns.edits(target):
            current = self.edits.current(target, listing.record)
            link.current = {name: path for name, path in current.items() if name not in link.fill}
        for taken in self._spec.record(target.input).fields:
            member = members.get(taken.name)
            if taken.key in link.fill or taken.key in link.current or taken.secret:
                continue
            if taken.required and taken.key in outer:
                link.carry.append(taken.key)
            elif member is None or (taken.name in routed and taken.name in COMMON_WORDS):
                continue
            elif self._places(link, taken, member, own):
                link.fill[taken.key] = (member.key,)
                if not taken.required:
                    kind = self._spec.sole(taken.type)
                    link.place[taken.key] = kind.values if isinstance(kind, Enum) else ()
            elif (own and target.effect != "read") or (taken.required and (own or taken.name in routed)):
                link.fill[taken.key] = (member.key,)
        known = {*link.fill, *link.carry}
        link.complete = all(each.key in known for each in required(self._spec, target))
        link.opens = (
            own
            and link.complete
            and nouns.shows(target)
            and target.effect == "read"
            and target.shape == "value"
        )
        if target.effect != "read":
            keyed = listing.record.name in self.keys.of
            link.fixed = [
                each.key
                for each in self._spec.record(target.input).fields
                if each.key in known and (each.name in routed or (own and keyed and each is key))
            ]
        return link

    def _places(self, link: Link, taken: Field, member: Field, own: bool) -> bool:
        """Whether the row's field is a further part of its key, as a setting's tenant is."""
        scope = self.scopes.of(link.target).get(taken.key)
        if scope is None or scope != self.scopes.name_of(member):
            return False
        kind = self._spec.sole(taken.type)
        a_key = not isinstance(kind, Enum) and kind != Primitive("boolean")
        if self.scopes.locates(link.target, taken):
            return own or a_key or taken.key in link.scopes
        # A list of what belongs to the row would lose rows to each further filter.
        return a_key and taken.key in link.scopes and not link.narrows

    def _scopes_for(self, target: Capability, listing: Listing) -> dict[str, str]:
        """The target's inputs that a page with such a row may be narrowed by."""
        pages = self._page_scopes(listing)
        return {key: scope for key, scope in self.scopes.of(target).items() if scope in pages}

    def _scopes_of_pages(self, listing: Listing) -> set[str]:
        return {scope for rows in listing.sightings for scope in self.scopes.of(rows.capability).values()}

    def _with_actions(self, listing: Listing, links: list[Link]) -> list[Link]:
        """An action with a title or a switch is a further link. Any other amends the one that was derived."""
        derived = {link.target.name: link for link in links}
        added = []
        for action in listing.record.actions:
            target = self._spec.capabilities[action.call]
            keys = {each.name: each.key for each in self._spec.record(target.input).fields}
            path = partial(path_of, self._spec, listing.record)
            fill = {keys[name]: path(source) for name, source in action.input.items()}
            if action.switch and action.switch not in action.input.values():
                fill[keys[action.switch]] = path(action.switch)
            base = derived.get(target.name) or self._filled(Link(target, dict(fill)), listing, own=False)
            link = replace(
                base,
                fill=base.fill | fill,
                otherwise={key: base.fill[key] for key in fill if base.fill.get(key, fill[key]) != fill[key]},
                title=action.title,
                ask={keys[name]: path(source) for name, source in action.ask.items()},
                when=[(path(source), value) for source, value in action.when.items()],
                switch=path(action.switch)[0] if action.switch else "",
            )
            if action.title or action.switch:
                added.append(replace(link, opens=False))
            else:
                derived[target.name] = link
        return [*derived.values(), *added]

    def _inputs_that_find(self, listing: Listing) -> set[str]:
        """The inputs that the row was found by, which a target in its group can be given too."""
        members = {member.name for member in listing.record.fields}
        return {
            each.key
            for rows in listing.sightings
            for each in required(self._spec, rows.capability)
            if not each.secret and (rows.many or each.name in nouns.routed(rows.capability).keys() - members)
        }


def path_of(spec: Spec, record: Record, dotted: str) -> Path:
    """The keys for a hint's path of names."""
    name, _, rest = dotted.partition(".")
    member = next(each for each in record.fields if each.name == name)
    inner = spec.sole(member.type)
    return (member.key, *(path_of(spec, inner, rest) if rest and isinstance(inner, Record) else ()))
