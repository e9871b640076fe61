"""Rules for a field that both specs have. Its type is compared as a value."""

from capsmith.diff.pairs import Pair
from capsmith.diff.rule import EVERYWHERE, HTTP, MCP, NOWHERE, PYTHON, Note, Notes, Rules, shown
from capsmith.spec.model import Alias, Field, names_in
from capsmith.spec.python_names import python_name

rule = Rules("A field")
secrecy_rule = Rules("A secret field or output")


def _about(pair: Pair[Field], key: str, sentence: str) -> Note:
    """A note on the field, or on its type if that is where `key` is set on both sides."""
    old, new = pair.specs.old.types, pair.specs.new.types
    shared = set(names_in(pair.old.type)) & set(names_in(pair.new.type))
    if key not in pair.old.positions and key not in pair.new.positions:
        for name in sorted(shared):
            if key in old[name].positions or key in new[name].positions:
                return Note(sentence.replace("{}", name, 1), new[name].positions.get(key, new[name].position))
    return Note(sentence.replace("{}", pair.subject, 1))


def _default(field: Field) -> str:
    return shown(field.default.value) if field.default else "none"


def _default_change(pair: Pair[Field]) -> Note:
    if pair.old.secret or pair.new.secret:
        return _about(pair, "default", "The default of {} changes.")._replace(hidden=_default(pair.new))
    return _about(
        pair, "default", f"The default of {{}} changes from {_default(pair.old)} to {_default(pair.new)}."
    )


@rule("breaking", "type.wire")
def field_key_changed(pair: Pair[Field]) -> Notes:
    """A field has another name in JSON, a query or a header. A path parameter's name is not in the URL."""
    if pair.differ("key"):
        slot = pair.specs.path_slot(pair.old)
        in_path = slot is not None and slot == pair.specs.path_slot(pair.new)
        same_header = pair.old.location == pair.new.location == "header" and (
            pair.old.wire.lower() == pair.new.wire.lower()
        )
        message = f"The key of {pair.subject} changes from {shown(pair.old.key)} to {shown(pair.new.key)}."
        yield Note(message, surfaces=EVERYWHERE - HTTP - PYTHON if in_path or same_header else None)


@rule("breaking", "type.fields", PYTHON)
def field_renamed(pair: Pair[Field]) -> Notes:
    """A field has another name in Python, even if it keeps its `wire`. A flag has its own rule."""
    old, new = python_name(pair.old), python_name(pair.new)
    if old != new:
        surfaces = PYTHON | MCP if pair.new.location == "header" else None  # A tool's argument has it too.
        yield Note(f"The Python name of {pair.subject} changes from {old} to {new}.", surfaces=surfaces)


@rule("breaking", "type.optional type.default type.type", output="safe")
def field_now_required(pair: Pair[Field]) -> Notes:
    """A field that could be left out is required."""
    if pair.new.required and not pair.old.required:
        yield f"{pair.subject} is now required."


@rule("safe", "type.optional type.type", output="breaking")
def field_now_optional(pair: Pair[Field]) -> Notes:
    """A required field may be absent."""
    if pair.old.required and not pair.new.required and not pair.new.default:
        yield f"{pair.subject} may now be absent."


@rule("safe", "type.default")
def required_field_defaulted(pair: Pair[Field]) -> Notes:
    """A required field gains a default."""
    if pair.old.required and pair.new.default:
        yield _default_change(pair)


@rule("breaking", "type.default", output="safe")
def optional_field_defaulted(pair: Pair[Field]) -> Notes:
    """An optional field gains a default, so leaving it out means something else."""
    if not (pair.old.required or pair.old.default) and pair.new.default:
        yield _default_change(pair)


@rule("breaking", "type.default capability.page_size page_size.default")
def default_changed(pair: Pair[Field]) -> Notes:
    """A field that may be left out has another default, or none."""
    if pair.old.default and not pair.new.required and pair.old.default != pair.new.default:
        yield _default_change(pair)


@secrecy_rule("access", "type.secret")
def secret_removed(pair: Pair[Field]) -> Notes:
    """A value is no longer secret, so it may appear in logs, errors and audit records."""
    if pair.old.secret and not pair.new.secret:
        yield _about(pair, "secret", "{} is no longer secret.")


@secrecy_rule("safe", "type.secret")
def secret_added(pair: Pair[Field]) -> Notes:
    """A value is now secret."""
    if pair.new.secret and not pair.old.secret:
        yield _about(pair, "secret", "{} is now secret.")


@rule("safe", "type.deprecated")
def field_deprecated(pair: Pair[Field]) -> Notes:
    """A field is deprecated, or no longer, or the advice changes."""
    if pair.differ("deprecated"):
        yield f"{pair.subject} is {'no longer ' if pair.new.deprecated is None else ''}deprecated."


@rule(
    "safe",
    "type.doc type.display type.blank type.schema_from schema_from.call schema_from.field",
    NOWHERE,
    cosmetic=True,
)
def field_described(pair: Pair[Field]) -> Notes:
    """A field's description or display hint changes."""
    types = pair.specs.new.types
    from_alias = any(isinstance(types[name], Alias) for name in names_in(pair.new.type))
    stated = "doc" in pair.old.positions or "doc" in pair.new.positions or not from_alias
    if pair.differ("display", "blank", "schema_from") or (pair.differ("doc") and stated):
        yield _about(pair, "display", "The description or display of {} changes.")
