"""Lines up what a value could be before with what it can be now."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any

from capsmith.diff.pairs import Matching, Pair, match
from capsmith.runtime.portable.checks import MEETS, as_written
from capsmith.spec.constraints import LOWER_BOUNDS, UPPER_BOUNDS, narrows
from capsmith.spec.expressions import members_of
from capsmith.spec.model import (
    FILE,
    JSON,
    Alias,
    Alternative,
    Enum,
    ListOf,
    MapOf,
    Named,
    OneOf,
    Primitive,
    Record,
    Spec,
    TaggedUnion,
    TypeRef,
)
from capsmith.spec.scalars import FORMATTED_TEXT


def _kind(found: Alternative) -> Any:
    if isinstance(found, Enum):
        return Enum, type(found.values[0])
    return found.name if isinstance(found, Primitive) else type(found)


def _exactly(found: Alternative) -> Hashable:
    return (_kind(found), found.name) if isinstance(found, Record | Enum | TaggedUnion) else found


class ValuePair(Pair[TypeRef]):
    """The types of one place: a field, an alias, an output, or the items of one of those."""

    # Whether a type of one name on both sides is compared where it is declared, and so not here.
    defers = True

    @cached_property
    def named(self) -> Matching[TypeRef]:
        """The members that are compared elsewhere, and the rest."""
        old, new = self.specs.old, self.specs.new

        def name(ref: TypeRef) -> str | None:
            return ref.name if type(ref) is Named and self.defers else None

        def renamed_alias(ref: TypeRef) -> bool | None:
            found = name(ref) or ""
            alias = isinstance(old.types.get(found) or new.types.get(found), Alias)
            return (alias and (found in old.types) != (found in new.types)) or None

        return match(members_of(self.old), members_of(self.new), name, renamed_alias)

    @cached_property
    def alternatives(self) -> Matching[Alternative]:
        old = _opened(self.specs.old, OneOf(tuple(self.named.removed)))
        return match(old, _opened(self.specs.new, OneOf(tuple(self.named.added))), _exactly, _kind)

    @cached_property
    def old_alternatives(self) -> list[Alternative]:
        return _opened(self.specs.old, self.old)

    @cached_property
    def new_alternatives(self) -> list[Alternative]:
        return _opened(self.specs.new, self.new)

    @cached_property
    def loses(self) -> bool:
        """Whether some value fitted before and does not now."""
        kept = self.new_alternatives
        if self.specs.imported and any(map(_takes_any_object, kept)):
            kept = [*kept, MapOf(JSON)] if MapOf(JSON) in self.alternatives.removed else kept
        return not all(_covered(found, kept) for found in self.alternatives.removed)

    @cached_property
    def gains(self) -> bool:
        return not all(_covered(found, self.old_alternatives) for found in self.alternatives.added)

    def dissolved(self) -> Iterator[Alternative]:
        """What is still accepted, but now as a new and wider member, since the first match wins."""
        kept = self.new_alternatives
        for found in self.old_alternatives:
            first = next((wide for wide in kept if _covers(wide, found)), None)
            same = [index for index, other in enumerate(kept) if _exactly(other) == _exactly(found)]
            if first in self.alternatives.added and not any(index <= kept.index(first) for index in same):
                yield found

    def constrained(self) -> Iterator[tuple[Primitive | ListOf, Primitive | ListOf]]:
        for old, new in self.alternatives.pairs:
            if isinstance(old, Primitive | ListOf) and isinstance(new, Primitive | ListOf):
                yield old, new


class DeclaredValuePair(ValuePair):
    """A name that stood for one kind of type, such as an enum, and now stands for another."""

    defers = False


def _opened(spec: Spec, ref: TypeRef) -> list[Alternative]:
    return list({_exactly(found): found for found in spec.alternatives(ref)}.values())


def _takes_any_object(found: Alternative) -> bool:
    """What a free-form object becomes when a document describes its first optional properties."""
    return isinstance(found, Record) and found.open and not any(field.required for field in found.fields)


def is_object(found: Alternative) -> bool:
    return isinstance(found, Record | TaggedUnion | MapOf) or found == FILE


def is_text(found: Alternative) -> bool:
    return _kind(found) in ("string", (Enum, str), *FORMATTED_TEXT)


def _covered(narrow: Alternative, choices: list[Alternative]) -> bool:
    return any(_covers(wide, narrow) for wide in choices)


def _covers(wide: Alternative, narrow: Alternative) -> bool:
    """Whether every value of one is a value of the other, which is of another kind or the same."""
    if wide in (JSON, narrow):
        return True
    match wide, narrow:
        case MapOf(value), _:
            return value == JSON and is_object(narrow)
        case Primitive(name, limits), Enum(values=values):
            fits = name == "string" if is_text(narrow) else name in ("integer", "number")
            return fits and all(MEETS[keyword](value, bound) for value in values for keyword, bound in limits)
        case Primitive(name), Primitive(other):
            wider = name == other or (name, other) == ("number", "integer")
            return (wider or (name == "string" and other in FORMATTED_TEXT)) and not stricter(wide, narrow)
    return False


def _limits(found: Primitive | ListOf) -> dict[str, Any]:
    """The constraints in a form in which equal meanings look alike."""
    whole = isinstance(found, Primitive) and found.name == "integer"
    limits: dict[str, Any] = {}
    for keyword, value in found.constraints:
        sign = 1 if keyword in LOWER_BOUNDS else -1 if keyword in UPPER_BOUNDS else 0
        if sign and (value != 0 or keyword not in ("minLength", "minItems")):
            exclusive = keyword.startswith("exclusive")
            # The greater of two such bounds is the stricter, at either end.
            signed = sign * as_written(value)
            bound = (signed + exclusive, False) if whole else (signed, exclusive)
            name = keyword.removeprefix("exclusive").lower()
            limits[name] = max(bound, limits.get(name, bound))
        elif not sign and keyword != "format" and not (whole and value == 1):
            limits[keyword] = value
    return limits


def stricter(one: Primitive | ListOf, other: Primitive | ListOf) -> bool:
    """Whether the constraints of the one may refuse a value that those of the other allow."""
    theirs = _limits(other)
    return not all(
        keyword in theirs
        and (theirs[keyword] >= value if type(value) is tuple else narrows(keyword, value, theirs[keyword]))
        for keyword, value in _limits(one).items()
    )
