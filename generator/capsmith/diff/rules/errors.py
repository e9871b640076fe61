"""Rules for an error that both specs declare. Its fields are compared as an output's are."""

from capsmith.diff.pairs import Pair
from capsmith.diff.rule import NOWHERE, TYPESCRIPT, WIRE, Notes, Rules
from capsmith.diff.rules.messages import output_place
from capsmith.spec.model import Error

rule = Rules("An error")


@rule("breaking", "error.status")
def error_status_changed(pair: Pair[Error]) -> Notes:
    """An error has another status."""
    if pair.differ("status"):
        yield f"The status of {pair.subject} changes from {pair.old.status} to {pair.new.status}."


@rule("breaking", "error.fields type.in", WIRE)
def error_field_moved(pair: Pair[Error]) -> Notes:
    """An error's field moves between the problem document and a header."""
    if pair.old.record and pair.new.record:
        records = pair.specs.old.record(pair.old.record), pair.specs.new.record(pair.new.record)
        for old, new in pair.specs.match_fields(*records).pairs:
            if old.location != new.location:
                yield f"'{new.name}' in {pair.subject} moves from {output_place(old)} to {output_place(new)}."


@rule("breaking", "spec.errors", TYPESCRIPT)
def error_class_renamed(pair: Pair[Error]) -> Notes:
    """An error's TypeScript class changes its name, because a type takes that name or gives it up."""
    old, new = (classes[pair.new.code] for classes in pair.specs.typescript_errors)
    if old != new:
        yield f"The class of {pair.subject} is renamed from {old} to {new}."


@rule("safe", "error.doc", NOWHERE, cosmetic=True)
def error_described(pair: Pair[Error]) -> Notes:
    """An error's description changes."""
    if pair.differ("doc"):
        yield f"The description of {pair.subject} changes."
