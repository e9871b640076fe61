"""Reads the events: what the service sends to its customers."""

from typing import Any

from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlMap
from capsmith.spec import grammar, names
from capsmith.spec.definitions import Definitions, deprecation
from capsmith.spec.model import Event, Named, TypeRef
from capsmith.spec.reader import Namespace, Reader
from capsmith.spec.scope import UNKNOWN


def read_events(reader: Reader, node: YamlMap | None, definitions: Definitions) -> dict[str, Event]:
    classes = Namespace(reader, "class name")
    events = {}
    for name, value, position in reader.entries(node, "event", grammar.EVENT_NAME):
        classes.claim(names.event_class(name), name, position)
        declared = reader.section(value, grammar.EVENT, position, f"the event '{name}'")
        events[name] = Event(
            name=name,
            summary=declared.get("summary", "").strip(),
            doc=declared.get("doc", "").strip(),
            deprecated=deprecation(declared),
            payload=_payload(reader, definitions, name, declared.get("payload"), declared.at("payload")),
            envelope=declared.get("envelope", True),
            position=position,
            positions=declared.key_positions,
        )
    return events


def _payload(reader: Reader, definitions: Definitions, event: str, declared: Any, at: Position) -> TypeRef:
    if isinstance(declared, YamlMap):
        form, checked = reader.declaration(declared, grammar.OUTPUT_FORMS, at, "the payload")
        if form is not grammar.RECORD:
            return UNKNOWN
        record = definitions.derived_name(names.payload_record(event), at)
        return Named(definitions.add_record(record, checked, at).name)
    parsed = definitions.scope.expression(declared, at)
    if parsed.optional:
        reader.error(at, "bad-type", "only a field can be optional", "add '| null' to the type")
    return parsed.type
