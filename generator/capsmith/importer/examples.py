"""Where a response's example contradicts its schema, the example is taken as what the server sends."""

import re
from collections.abc import Iterator
from typing import Any

from capsmith.importer.composition import flatten, merged
from capsmith.importer.document import Document
from capsmith.importer.drafts import STRING, Choices, Drafts, Fields, union
from capsmith.importer.nodes import Node, mapping
from capsmith.importer.scalars import kind_of
from capsmith.spec.expressions import members_of
from capsmith.spec.literals import meets
from capsmith.spec.model import JSON, ListOf, MapOf, Named, Primitive, TypeRef
from capsmith.spec.scalars import FORMATTED_TEXT

_TEXTS = {"string", *FORMATTED_TEXT}
# What would come back in another spelling, or with fewer digits.
_LOSSY = {"datetime": re.compile(r"\.[0-9]{6}0*[1-9]"), "uuid": re.compile("[A-F]")}


def examples_of(document: Document, media: Node) -> Iterator[Any]:
    if document.is_own:
        return
    schema = merged(flatten(document, [media.get("schema")])[-2:])
    yield from (holder["example"] for holder in (media, schema) if "example" in holder)
    for listed in mapping(media, "examples").values():
        example = document.follow(listed)
        yield from (example[key] for key in ("value", "dataValue") if key in example)


class Examples:
    def __init__(self, drafts: Drafts) -> None:
        self._drafts = drafts
        self._fitting: dict[tuple[TypeRef, int], bool] = {}
        self._changes: list[str] = []

    def admit(self, ref: TypeRef, example: Any, node: Node) -> TypeRef:
        """The type, widened so that a client reads the example. Mere text is taken for prose."""
        if isinstance(example, str) and not self._candidates(ref, example):
            return ref
        self._changes = []
        self._fitting = {}
        ref = self._admit(ref, example, "")
        for change in self._changes:
            self._drafts.document.warn(node, "widened", f"an example contradicts the schema, so {change}")
        return ref

    def _candidates(self, ref: TypeRef, value: Any) -> list[TypeRef]:
        """The alternatives that are of the value's JSON type."""
        return [one for one in self._drafts.alternatives(ref) if self._is_kind(one, value)]

    def _is_kind(self, ref: TypeRef, value: Any) -> bool:
        kind = kind_of(value)
        match self._drafts.form(ref):
            case Fields() | MapOf():
                return isinstance(value, dict)
            case ListOf():
                return isinstance(value, list)
            case Choices(values):
                return kind == kind_of(values[0])
            case Primitive(name):
                return (
                    name in ("json", kind)
                    or (kind, name) == ("integer", "number")
                    or (kind == "string" and name in _TEXTS)
                )
        return False

    def _fits(self, ref: TypeRef, value: Any) -> bool:
        """As a client reads: it keeps unknown keys and enum values, and ignores bounds."""
        if isinstance(ref, Primitive):  # It has no parts, so there is no work to save.
            return self._is_kind(ref, value) and self._fits_one(ref, value)
        key = (ref, id(value))
        if key not in self._fitting:
            self._fitting[key] = any(self._fits_one(one, value) for one in self._candidates(ref, value))
        return self._fitting[key]

    def _fits_one(self, ref: TypeRef, value: Any) -> bool:
        match self._drafts.form(ref):
            case Fields(members):
                return all(
                    self._fits(m.type, value[m.wire]) if m.wire in value else not m.required for m in members
                )
            case MapOf(item):
                return all(self._fits(item, one) for one in value.values())
            case ListOf(item):
                return all(self._fits(item, one) for one in value)
            case Primitive(name) if name in _TEXTS:
                return meets(value, Primitive(name)) and not (name in _LOSSY and _LOSSY[name].search(value))
        return True

    def _likeness(self, ref: TypeRef, value: Any) -> int:
        form = self._drafts.form(ref)
        score = 0
        for member in form.members if isinstance(form, Fields) else ():
            choices = self._drafts.form(member.type)
            if member.wire in value and isinstance(choices, Choices) and len(choices.values) == 1:
                score += 100 if value[member.wire] in choices.values else -100
            score += 1 if member.wire in value else -member.required
        return score

    def _admit(self, ref: TypeRef, value: Any, place: str) -> TypeRef:
        if self._fits(ref, value):
            return ref
        self._fitting = {key: True for key, fits in self._fitting.items() if fits and key[1] == id(value)}
        candidates = self._candidates(ref, value)
        if not candidates:
            added = Primitive(kind_of(value))
            self._changes.append(
                f"{place or 'the answer'} may be {added.name if added != JSON else 'any JSON'}"
            )
            return union([ref, added])
        old = new = max(candidates, key=lambda one: self._likeness(one, value))
        match self._drafts.form(old):
            case Fields(members):
                for member in members:
                    inner = f"{place}.{member.wire}".removeprefix(".")
                    if member.wire in value:
                        member.type = self._admit(member.type, value[member.wire], inner)
                    elif member.required:
                        member.required = False
                        self._changes.append(f"{inner} is optional")
            case MapOf(item):
                new = MapOf(self._admit_each(item, value.values(), f"{place}.*"))
            case ListOf(item, constraints):
                new = ListOf(self._admit_each(item, value, f"{place}[]"), constraints)
            case _:
                new = STRING
                self._changes.append(f"{place or 'the answer'} is any text")
        if new == old:
            return ref
        direct = members_of(ref)
        opened = (
            self._drafts.alternatives(ref)
            if any(isinstance(one, Named) for one in direct) and old not in direct
            else direct
        )
        return union(new if one == old else one for one in opened)

    def _admit_each(self, ref: TypeRef, values: Any, place: str) -> TypeRef:
        for value in values:
            ref = self._admit(ref, value, place)
        return ref
