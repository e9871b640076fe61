"""Turns what the rules saw into findings, and those into a verdict."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from capsmith.diff.grants import Grant, grants
from capsmith.diff.pairs import Specs
from capsmith.diff.rule import (
    CLIENTS,
    IMPORTING_CODE,
    NOWHERE,
    SURFACES,
    VERDICTS,
    Direction,
    Rule,
    Verdict,
    offered,
)
from capsmith.diff.walk import Sighting, walk
from capsmith.source.diagnostics import Position
from capsmith.spec.model import Acceptance, Spec

_VERSION = re.compile(r"(v?)([0-9]{1,3}(?:\.[0-9]{1,9}){0,2})([-+].*)?")


@dataclass(frozen=True, slots=True)
class Finding:
    id: str  # The rule's, and a digest of all that the finding says but its line.
    rule: Rule
    verdict: Verdict
    message: str
    position: Position  # In the new spec. For what is gone, that of whatever held it.
    old_position: Position | None  # For what is gone, where it stood in the old spec.
    surfaces: tuple[str, ...]
    capabilities: tuple[str, ...]
    directions: tuple[Direction, ...]  # For a type's change, those in which the verdict holds.
    accepted: str | None  # The reason.
    diff: str = ""

    @property
    def blocks(self) -> bool:
        return self.verdict != "safe" and self.accepted is None


class Version(NamedTuple):
    old: str
    new: str
    step: str | None  # major, minor or patch; None if nothing changes.
    suggested: str | None  # None also where the old version is not made of numbers.


@dataclass(frozen=True, slots=True)
class Review:
    old_path: str
    new_path: str
    findings: tuple[Finding, ...]
    grants: tuple[Grant, ...] | None  # None where nothing that is reviewed can grant access.
    unmatched: tuple[Acceptance, ...]  # New acceptances that fit no finding.
    version: Version
    accept_under: str = "'accept' in the spec"

    @property
    def passed(self) -> bool:
        return not any(finding.blocks for finding in self.findings)


def review(old: Spec, new: Spec, *, wire_only: bool = False) -> Review:
    """`wire_only` leaves out the findings that no HTTP request or response shows."""
    specs = Specs(old, new)
    return conclude(specs, walk(specs), wire_only=wire_only)


def fresh_acceptances(old: Mapping[str, Acceptance], new: Mapping[str, Acceptance]) -> dict[str, Acceptance]:
    """One is spent once it is merged: it must not hide the same change if that is made again."""
    return {key: entry for key, entry in new.items() if old.get(key) != entry}


def conclude(specs: Specs, sightings: Iterable[Sighting], *, wire_only: bool) -> Review:
    old, new = specs.old, specs.new
    fresh = fresh_acceptances(old.acceptances, new.acceptances)
    merged: dict[tuple[Rule, str], list[Sighting]] = {}
    for sighting in sightings:
        merged.setdefault((sighting.rule, sighting.note.message), []).append(sighting)
    findings = sorted(
        (_finding(same, specs, fresh) for same in merged.values()),
        key=lambda found: (VERDICTS.index(found.verdict), found.position.order, found.rule.id, found.message),
    )
    ids = {finding.id for finding in findings}
    if wire_only:
        findings = [found for found in findings if "HTTP" in found.surfaces or not found.surfaces]
    return Review(
        old_path=old.path,
        new_path=new.path,
        findings=tuple(findings),
        grants=grants(specs),
        unmatched=tuple(entry for key, entry in fresh.items() if key not in ids),
        version=_version(old.service.version, new.service.version, findings),
    )


def _finding(sightings: list[Sighting], specs: Specs, acceptances: Mapping[str, Acceptance]) -> Finding:
    rule, note, first_uses = min(sightings, key=lambda sighting: sighting.note.position or Position())
    uses = {use for sighting in sightings for use in sighting.uses or ()}

    def surfaces_of(capability: str) -> frozenset[str]:
        """A change counts only where the capability is offered, unless that is what changes."""
        touched = note.surfaces or rule.surfaces
        if capability == IMPORTING_CODE:
            # Such code gains no access, since it calls nothing.
            return NOWHERE if rule.on_input == "access" else touched & CLIENTS
        if "capability.surfaces" in rule.keys:
            return touched
        before, after = specs.surfaces[capability]
        # Only a caller who was there can be broken, but access is gained wherever it is offered now.
        return touched & offered(after if rule.on_input == "access" else before & after)

    felt = [(rule.verdict(way), surfaces_of(name), way if name else None) for name, way in uses]
    if first_uses is None:
        felt = [(rule.on_input, note.surfaces or rule.surfaces, None)]
    verdict = min([VERDICTS[-1], *(found for found, where, _ in felt if where)], key=VERDICTS.index)
    decisive = [(where, way) for found, where, way in felt if found == verdict and where]
    touched = NOWHERE.union(*(where for where, _ in decisive))
    surfaces = tuple(surface for surface in SURFACES if surface in touched)
    directions = tuple(sorted({way for _, way in decisive if way}))
    reached = {name for name, _ in uses} - {IMPORTING_CODE}
    capabilities = tuple(sorted(filter(surfaces_of, reached) if touched else reached))
    message = re.sub("^(the|each) ", lambda start: start[0].capitalize(), note.message)
    identity = finding_id(rule, message, note.hidden, verdict, surfaces, directions, capabilities)
    return Finding(
        id=identity,
        rule=rule,
        verdict=verdict,
        message=message,
        position=note.position or Position(),
        old_position=note.old_position,
        surfaces=surfaces,
        capabilities=capabilities,
        directions=directions,
        accepted=acceptances[identity].reason if identity in acceptances else None,
    )


def finding_id(rule: Rule, *facts: object) -> str:
    return f"{rule.id}-{hashlib.sha256(ascii(facts).encode()).hexdigest()[:10]}"


def _version(old: str, new: str, findings: Iterable[Finding]) -> Version:
    levels = [
        0 if finding.verdict == "breaking" else 2 if finding.rule.cosmetic else 1
        for finding in findings
        if "service.version" not in finding.rule.keys
    ]
    if not levels:
        return Version(old, new, None, None)
    level = min(levels)
    step = ("major", "minor", "patch")[level]
    if not (parsed := _VERSION.fullmatch(old)):
        return Version(old, new, step, None)
    numbers = [int(number) for number in parsed[2].split(".")]
    if numbers[0] == 0 and level == 0 and len(numbers) > 1:
        level = 1  # Before 1.0, a break needs only the next minor version.
    if level < len(numbers):
        numbers[level:] = [numbers[level] + 1] + [0] * (len(numbers) - level - 1)
    return Version(old, new, step, parsed[1] + ".".join(map(str, numbers)))
