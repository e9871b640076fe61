"""Rules for the values that one place may hold: a field, an alias, an output, or their items."""

from collections.abc import Iterator
from itertools import combinations

from capsmith.diff.alignment import ValuePair, is_object, is_text, stricter
from capsmith.diff.rule import NOWHERE, PYTHON, TYPESCRIPT, Notes, Rules, listed, shown
from capsmith.spec.constraints import is_wide
from capsmith.spec.expressions import spell
from capsmith.spec.model import (
    FILE,
    Alternative,
    Definition,
    Enum,
    ListOf,
    MapOf,
    Named,
    Primitive,
    Record,
    TaggedUnion,
    names_in,
)
from capsmith.spec.reachability import reachable
from capsmith.spec.scalars import FORMATTED_TEXT

rule = Rules("A value")

_TYPE = "type.type capability.output"
_CONSTRAINTS = """
    type.minimum type.maximum type.exclusiveMinimum type.exclusiveMaximum type.multipleOf type.minLength
    type.maxLength type.pattern type.minItems type.maxItems type.uniqueItems type.scale page_size.maximum
"""


def _spelled(alternatives: list[Alternative]) -> str:
    return " | ".join(found.name if isinstance(found, Definition) else spell(found) for found in alternatives)


def _described(alternatives: list[Alternative], subject: str) -> str:
    match alternatives:
        case [Enum(values=values) as enum] if enum.inline or enum.name == subject:
            return f"one of {listed(sorted(values))}"
        case [Primitive(name, limits)] if limits:
            return f"{name} ({', '.join(f'{keyword} {shown(value)}' for keyword, value in limits)})"
        case [Record() | TaggedUnion() as only] if only.name == subject:
            return "a record" if isinstance(only, Record) else "a tagged union"
    return _spelled(alternatives)


def _change(pair: ValuePair, verb: str) -> str:
    old, new = (_described(side, pair.subject) for side in (pair.old_alternatives, pair.new_alternatives))
    return f"{pair.subject} {verb} from {old} to {new}."


@rule("breaking", _TYPE)
def type_changed(pair: ValuePair) -> Notes:
    """A value has another type: it loses some values and gains others."""
    if pair.loses and pair.gains:
        yield _change(pair, "changes")


@rule("breaking", _TYPE, output="safe")
def type_narrowed(pair: ValuePair) -> Notes:
    """A type only loses values, as from `string | null` to `string`, or from `number` to `integer`."""
    if pair.loses and not pair.gains:
        yield _change(pair, "narrows")


@rule("safe", _TYPE, output="breaking")
def type_widened(pair: ValuePair) -> Notes:
    """A type only gains values, as from `string` to `string | null`, or from an enum to `string`."""
    if pair.gains and not pair.loses:
        yield _change(pair, "widens")


def _is_class(found: Alternative) -> bool:
    formed = isinstance(found, Primitive) and found.name in FORMATTED_TEXT
    return formed or found == FILE or isinstance(found, Record | TaggedUnion)


@rule("breaking", _TYPE, PYTHON, output="safe")
def python_class_refused(pair: ValuePair) -> Notes:
    """Plain text takes the place of a date, a UUID or bytes, whose Python objects callers pass."""
    formed = [found for found in pair.alternatives.removed if _is_class(found) and is_text(found)]
    if formed and not pair.loses:
        yield f"In Python, {pair.subject} no longer takes {_spelled(formed)} objects."


@rule("safe", _TYPE, PYTHON, output="breaking")
def python_class_returned(pair: ValuePair) -> Notes:
    """A date, a UUID, bytes or a record takes the place of text or plain JSON, so Python gets an object."""
    classes = list(filter(_is_class, pair.alternatives.added))
    if classes and not pair.gains:
        yield f"In Python, {pair.subject} may now be an object of {_spelled(classes)}, not plain data."


@rule("access", "type.secret type.type")
def secret_dissolved(pair: ValuePair) -> Notes:
    """A record that holds a secret gives way to plain JSON, where nothing marks it."""
    old = pair.specs.old
    refs = [Named(found.name) if isinstance(found, Definition) else found for found in pair.dissolved()]
    held = reachable(old, (name for ref in refs for name in names_in(ref)))
    records = [record for name in held if isinstance(record := old.types[name], Record)]
    if secrets := sorted({field.name for record in records for field in record.fields if field.secret}):
        yield f"{pair.subject} is now plain JSON, in which nothing marks {listed(secrets)} as secret."


def _overlap(one: Alternative, other: Alternative) -> bool:
    if _is_class(one) or _is_class(other):
        return (is_object(one) and is_object(other)) or (is_text(one) and is_text(other))
    return type(one) is type(other) and isinstance(one, ListOf | MapOf)


@rule("breaking", _TYPE)
def union_reordered(pair: ValuePair) -> Notes:
    """Two members of an untagged union that may match one value change places. The first match wins."""
    old = pair.old_alternatives
    ranks = {_spelled([found]): rank for rank, found in enumerate(pair.new_alternatives)}
    kept = [(ranks[name], found) for found in old if (name := _spelled([found])) in ranks]
    if any(a > b and _overlap(one, other) for (a, one), (b, other) in combinations(kept, 2)):
        yield _change(pair, "is reordered")


def _limits(pair: ValuePair, tighter: bool, looser: bool) -> Iterator[str]:
    for old, new in pair.constrained():
        if old.constraints != new.constraints and (stricter(new, old), stricter(old, new)) == (
            tighter,
            looser,
        ):
            before, after = ({key: shown(value) for key, value in side.constraints} for side in (old, new))
            changed = sorted({key for key, _ in before.items() ^ after.items()})
            yield ", ".join(
                f"{key} {after.get(key, 'none')} (was {before.get(key, 'none')})" for key in changed
            )


@rule("breaking", _CONSTRAINTS, output="safe")
def constraint_tightened(pair: ValuePair) -> Notes:
    """Constraints allow fewer values."""
    yield from (f"{pair.subject} allows less: {change}." for change in _limits(pair, True, False))


@rule("safe", _CONSTRAINTS, output="breaking")
def constraint_loosened(pair: ValuePair) -> Notes:
    """Constraints allow more values, which a caller that checks answers refuses."""
    yield from (f"{pair.subject} allows more: {change}." for change in _limits(pair, False, True))


@rule("breaking", _CONSTRAINTS)
def constraint_changed(pair: ValuePair) -> Notes:
    """Constraints allow some values more and some fewer. Any change to a pattern counts."""
    yield from (f"{pair.subject} allows other values: {change}." for change in _limits(pair, True, True))


def _bigint_change(pair: ValuePair) -> int:
    return sum(is_wide(new) - is_wide(old) for old, new in pair.constrained())


@rule("safe", "type.format", TYPESCRIPT, output="breaking")
def bigint_added(pair: ValuePair) -> Notes:
    """An integer gains `format: int64` or a bound past 2^53, so TypeScript's `number` may be a `bigint`."""
    if _bigint_change(pair) > 0:
        yield f"In TypeScript, {pair.subject} may now be a bigint."


@rule("breaking", "type.format", TYPESCRIPT, output="safe")
def bigint_removed(pair: ValuePair) -> Notes:
    """An integer is no longer declared to pass 2^53, so TypeScript refuses a `bigint`."""
    if _bigint_change(pair) < 0:
        yield f"In TypeScript, {pair.subject} can no longer be a bigint."


@rule("safe", "type.format", NOWHERE, cosmetic=True)
def constraint_restated(pair: ValuePair) -> Notes:
    """Constraints are written differently and allow the same values. A `format` is never checked."""
    for change in () if _bigint_change(pair) else _limits(pair, False, False):
        yield f"{pair.subject} allows the same values: {change}."
