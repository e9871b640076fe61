"""Rules for a record, an enum, a tagged union or an alias."""

from collections.abc import Iterable
from typing import Any

from capsmith.diff.pairs import TypePair
from capsmith.diff.rule import NOWHERE, PYTHON, Note, Notes, Rules, listed
from capsmith.spec.model import JSON, Enum, Field, NamedType, Record, TaggedUnion
from capsmith.spec.python_names import python_name

rule = Rules("A type")
class_rule = Rules("A type in another's place")


def _is_open(definition: NamedType) -> bool:
    return isinstance(definition, Record) and definition.open


def _added(pair: TypePair, field: Field, kind: str) -> Note:
    return Note(f"The {kind} field '{field.name}' is added to {pair.owner(None, field)}.", field.position)


@rule("breaking", "type.fields type.extends capability.input error.fields", output="safe")
def required_field_added(pair: TypePair) -> Notes:
    """A record has a new required field."""
    yield from (_added(pair, field, "required") for field in pair.fields.added if field.required)


def _claims_unknown_key(pair: TypePair, field: Field) -> bool:
    if pair.specs.imported:
        return False  # OpenAPI leaves a record open unless told otherwise, so there that promises nothing.
    return _is_open(pair.old) and not field.required and (field.type != JSON or field.location is not None)


@rule("safe", "type.fields type.extends capability.input error.fields")
def optional_field_added(pair: TypePair) -> Notes:
    """A record has a new field that may be left out."""
    for field in pair.fields.added:
        if not field.required and not _claims_unknown_key(pair, field):
            yield _added(pair, field, "optional")


@rule("breaking", "type.fields type.open", output="safe")
def open_key_declared(pair: TypePair) -> Notes:
    """An open record gives a type to a key under which it took anything, unless the spec is imported."""
    for field in pair.fields.added:
        if _claims_unknown_key(pair, field):
            message = f"The open record {pair.owner(None, field)} now declares '{field.name}'."
            yield Note(message, field.position)


@rule("breaking", "type.fields type.extends capability.input error.fields")
def field_removed(pair: TypePair) -> Notes:
    """A field is gone. The server refuses it in a request, and callers miss it in an answer."""
    for field in pair.fields.removed:
        message = f"The field '{field.name}' is removed from {pair.owner(field, None)}."
        yield Note(message, pair.new.position, field.position)


def _origin(pair: TypePair, attribute: str) -> str:
    """The furthest base record that shows the same change to something inherited."""
    label, change = pair.subject, (getattr(pair.old, attribute, None), getattr(pair.new, attribute, None))
    for old, new in pair.bases():
        if (getattr(old, attribute), getattr(new, attribute)) == change:
            label = new.name
    return label


@rule("breaking", "type.open capability.open")
def record_closed(pair: TypePair) -> Notes:
    """A record no longer keeps unknown keys."""
    if _is_open(pair.old) and isinstance(pair.new, Record) and not pair.new.open:
        yield f"{_origin(pair, 'open')} no longer keeps unknown keys."


@rule("safe", "type.open capability.open")
def record_opened(pair: TypePair) -> Notes:
    """A record keeps unknown keys."""
    if _is_open(pair.new) and isinstance(pair.old, Record) and not pair.old.open:
        yield f"{_origin(pair, 'open')} now keeps unknown keys."


def _only_in(one: NamedType, other: NamedType, kind: type[Enum | TaggedUnion]) -> list[Any]:
    def choices(definition: NamedType) -> Iterable[Any]:
        if isinstance(definition, TaggedUnion):
            return [variant.value for variant in definition.variants]
        return definition.values if isinstance(definition, Enum) else ()

    comparable = isinstance(one, kind) and isinstance(other, kind)
    return sorted(set(choices(one)).difference(choices(other))) if comparable else []


def _retyped(pair: TypePair) -> bool:
    old, new = pair.old, pair.new
    return isinstance(old, Enum) and isinstance(new, Enum) and type(old.values[0]) is not type(new.values[0])


@rule("breaking", "type.enum", output="safe")
def enum_value_removed(pair: TypePair) -> Notes:
    """An enum loses a value."""
    if not _retyped(pair) and (gone := _only_in(pair.old, pair.new, Enum)):
        yield f"{pair.subject} loses {listed(gone)}."


@rule("safe", "type.enum")
def enum_value_added(pair: TypePair) -> Notes:
    """An enum gains a value. Older clients read it as plain text or a plain number."""
    if not _retyped(pair) and (added := _only_in(pair.new, pair.old, Enum)):
        yield f"{pair.subject} gains {listed(added)}."


@rule("breaking", "type.enum")
def enum_retyped(pair: TypePair) -> Notes:
    """An enum's values change between text and integers."""
    if _retyped(pair):
        old, new = _only_in(pair.old, pair.new, Enum), _only_in(pair.new, pair.old, Enum)
        yield f"The values of {pair.subject} change from {listed(old)} to {listed(new)}."


@rule("breaking", "type.union", output="safe")
def variant_removed(pair: TypePair) -> Notes:
    """A tagged union loses a variant."""
    if gone := _only_in(pair.old, pair.new, TaggedUnion):
        yield f"{pair.subject} loses the variant {listed(gone)}."


@rule("safe", "type.union", output="breaking")
def variant_added(pair: TypePair) -> Notes:
    """A tagged union gains a variant, which older clients' code does not expect."""
    if added := _only_in(pair.new, pair.old, TaggedUnion):
        yield f"{pair.subject} gains the variant {listed(added)}."


@rule("breaking", "type.tag")
def tag_changed(pair: TypePair) -> Notes:
    """A tagged union's tag has another name."""
    if isinstance(pair.old, TaggedUnion) and isinstance(pair.new, TaggedUnion) and pair.differ("tag"):
        yield f"The tag of {pair.subject} is renamed from '{pair.old.tag}' to '{pair.new.tag}'."


@rule("safe", "type.deprecated")
def type_deprecated(pair: TypePair) -> Notes:
    """A type is deprecated, or no longer, or the advice changes."""
    if pair.differ("deprecated") and not pair.new.inline:
        yield f"{pair.subject} is {'no longer ' if pair.new.deprecated is None else ''}deprecated."


@rule(
    "safe",
    "type.doc type.columns type.key type.tones type.actions "
    "action.call action.title action.input action.ask action.when action.switch",
    NOWHERE,
    cosmetic=True,
)
def type_described(pair: TypePair) -> Notes:
    """A type's description or display hints change."""
    hints = ("doc", "columns", "row_key", "tones", "actions")
    changed = any(getattr(pair.old, name, None) != getattr(pair.new, name, None) for name in hints)
    replaced = pair.differ("name") and pair.old.name in pair.specs.new.types
    inherited = pair.new.inline and _origin(pair, "columns") != pair.subject
    if changed and type(pair.old) is type(pair.new) and not (replaced or inherited):
        yield f"The description or display of {pair.subject} changes."


def _extends_old(pair: TypePair) -> bool:
    record = pair.new
    while isinstance(record, Record) and record.extends:
        if record.extends == pair.old.name:
            return True
        record = pair.specs.new.types[record.extends]
    return False


@class_rule("breaking", "type.type capability.output", PYTHON, output="safe")
def type_extended(pair: TypePair) -> Notes:
    """A record that extends another stands where that one stood. Python sees a subclass."""
    if _extends_old(pair):
        yield f"{pair.new.name} extends {pair.old.name}, and stands where it stood."


@class_rule("breaking", "type.type capability.output", PYTHON)
def type_replaced(pair: TypePair) -> Notes:
    """Another record or union stands where one stood that is still declared, so Python sees another class."""
    classes = isinstance(pair.old, Record | TaggedUnion) and pair.old.name in pair.specs.new.types
    derived = pair.old.inline and pair.new.inline
    if classes and python_name(pair.old) != python_name(pair.new) and not derived and not _extends_old(pair):
        yield f"{pair.new.name} stands where {pair.old.name} stood."
