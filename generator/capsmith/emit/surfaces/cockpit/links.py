"""Which capabilities a row leads to, and which of their inputs it fills."""

from collections import defaultdict
from dataclasses import dataclass, field

from capsmith.emit.surfaces.cockpit import nouns
from capsmith.emit.surfaces.cockpit.row_keys import COMMON_WORDS, MOST_TAKERS, Keys, Match
from capsmith.emit.surfaces.cockpit.rows import Listing, listings, required, runs_unasked
from capsmith.spec.model import Capability, Spec


@dataclass(slots=True)
class Link:
    target: Capability
    fill: dict[str, str]  # An input's key -> the row's.
    carry: list[str] = field(default_factory=list)  # Inputs kept from the call that gave the row.
    narrows: str = ""  # The input that takes the row's key, if it is an optional one.
    complete: bool = False  # Nothing required is left to enter.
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
        seen = listings(spec, capabilities)
        self.keys = Keys(spec, capabilities, seen)
        self.links: dict[str, dict[str, list[Link]]] = defaultdict(dict)  # By group, then record.
        self.sources: dict[str, dict[str, Source]] = defaultdict(dict)  # By capability, then input.
        for listing in seen:
            if links := self._links(listing):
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
        target, key = match.target, match.taken
        link = Link(target, {key.key: match.member.key}, narrows="" if key.required else key.name)
        members = {member.name: member for member in listing.record.fields if not member.secret}
        routed = _routed(target)
        outer = self._outer(target, listing)
        # What replaces a row starts from its present values; a PATCH leaves out what it does not change.
        replaces = own and target.effect != "read" and target.http.method != "PATCH"
        for taken in self._spec.record(target.input).fields:
            member = members.get(taken.name)
            if taken.key in link.fill or taken.secret:
                continue
            if taken.required and taken.key in outer:
                link.carry.append(taken.key)
            elif member is None or (taken.name in routed and taken.name in COMMON_WORDS):
                continue
            elif replaces or (taken.required and (own or taken.name in routed)):
                link.fill[taken.key] = member.key
        link.complete = all(each.key in (*link.fill, *link.carry) for each in required(self._spec, target))
        shows = nouns.verb(target) in nouns.SHOWING or target.http.path.rstrip("/").endswith("}")
        link.opens = own and link.complete and shows and target.effect == "read" and target.shape == "value"
        return link

    def _outer(self, target: Capability, listing: Listing) -> set[str]:
        """The inputs that the row was found by, and that the target can be given too."""
        members = {member.name for member in listing.record.fields}
        return {
            each.key
            for rows in listing.sightings
            if rows.capability.group == target.group
            for each in required(self._spec, rows.capability)
            if not each.secret and (rows.many or (each.name in _routed(rows.capability) - members))
        }


def _routed(capability: Capability) -> set[str]:
    return {each.field.name for each in capability.http.parameters if each.location == "path"}
