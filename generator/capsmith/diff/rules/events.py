"""Rules for events. A payload is compared as an output is."""

from capsmith.diff.pairs import Pair, Specs
from capsmith.diff.rule import NOWHERE, WIRE, Note, Notes, Rules
from capsmith.spec.model import Event

table_rule = Rules("Which events there are")
rule = Rules("An event")


@table_rule("breaking", "spec.events", WIRE)
def event_removed(specs: Specs) -> Notes:
    """An event is gone, or has another name."""
    for name, old in specs.old.events.items():
        if name not in specs.new.events:
            yield Note(f"The event {name} is removed.", specs.new.positions.get("events"), old.position)


@table_rule("safe", "spec.events", WIRE)
def event_added(specs: Specs) -> Notes:
    """There is a new event. An older client gives it as an `UnknownEvent`."""
    for name, new in specs.new.events.items():
        if name not in specs.old.events:
            yield Note(f"The event {name} is added.", new.position)


@rule("breaking", "event.envelope event.payload", WIRE)
def event_payload_moved(pair: Pair[Event]) -> Notes:
    """A payload moves between `data` and the whole body."""
    if pair.differ("envelope"):
        place = "under 'data'" if pair.new.envelope else "the whole body"
        yield f"The payload of {pair.subject} is now {place}."


@rule("safe", "event.deprecated", NOWHERE)
def event_deprecated(pair: Pair[Event]) -> Notes:
    """An event's deprecation comes, goes or changes."""
    if pair.differ("deprecated"):
        yield f"{pair.subject} is {'no longer ' if pair.new.deprecated is None else ''}deprecated."


@rule("safe", "event.summary event.doc", NOWHERE, cosmetic=True)
def event_described(pair: Pair[Event]) -> Notes:
    """An event's summary or description changes."""
    if pair.differ("summary", "doc"):
        yield f"The description of {pair.subject} changes."
