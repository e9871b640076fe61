"""Prompts that come and go, features, and default settings."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from capsmith.diff.rule import NOWHERE, Note, Notes, Rules, shown
from capsmith.source.diagnostics import Position
from kairo.review.sides import Side

rule = Rules("The registry")


class Item(NamedTuple):
    path: str
    keys: tuple[str | int, ...]
    facts: dict[str, Any]


class Sides(NamedTuple):
    before: Side
    after: Side

    def only_in(self, side: Side, kind: str) -> Iterator[tuple[str, Position]]:
        others = _items(self.after if side is self.before else self.before, kind)
        for name, item in _items(side, kind).items():
            if name not in others:
                yield name, side.place(item.path, *item.keys)

    def removed(self, kind: str) -> Notes:
        for name, position in self.only_in(self.before, kind):
            yield Note(f"The {kind} {name} is removed.", old_position=position)


def _items(side: Side, kind: str) -> dict[str, Item]:
    declared = side.declared
    if kind == "prompt":
        return {file.key: Item(file.path, ("key",), {}) for file in declared.prompts}
    if kind == "feature":
        path = side.path_of("features")
        return {one.key: Item(path, ("features", at), vars(one)) for at, one in enumerate(declared.features)}
    return {
        one.key + (one.tenant and f" for {one.tenant}"): Item(
            side.path_of("config"), ("settings", at), vars(one)
        )
        for at, one in enumerate(declared.settings)
    }


@rule("breaking", "", NOWHERE)
def prompt_removed(sides: Sides) -> Notes:
    """A prompt is removed, or has another key."""
    return sides.removed("prompt")


@rule("breaking", "", NOWHERE)
def feature_removed(sides: Sides) -> Notes:
    """A feature is removed, so asking for it fails."""
    return sides.removed("feature")


@rule("unclear", "", NOWHERE)
def default_removed(sides: Sides) -> Notes:
    """A setting loses a default. Only the database knows whether another value takes its place."""
    return sides.removed("default of")


@rule("safe", "", NOWHERE)
def declaration_added(sides: Sides) -> Notes:
    """A prompt, a feature or a default is added."""
    for kind in ("prompt", "feature", "default of"):
        for name, position in sides.only_in(sides.after, kind):
            yield Note(f"The {kind} {name} is added.", position)


@rule("safe", "", NOWHERE)
def declaration_changed(sides: Sides) -> Notes:
    """A feature or a default changes."""
    for kind in ("feature", "default of"):
        old = _items(sides.before, kind)
        for name, new in _items(sides.after, kind).items():
            was = old.get(name, new).facts
            # What a key held before it became secret may be the secret itself.
            hidden = was.get("is_secret") or new.facts.get("is_secret")
            for fact in (fact for fact in was if shown(was[fact]) != shown(new.facts[fact])):
                values = "" if hidden else f" from {shown(was[fact])} to {shown(new.facts[fact])}"
                yield Note(
                    f"In the {kind} {name}, '{fact}' changes{values}.",
                    sides.after.place(new.path, *new.keys, fact),
                )
