"""Reviews OpenAPI documents: as the specs that they import to, and then by what those leave out."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from capsmith.diff.document_pairs import Documents, OperationPair, SchemaPair
from capsmith.diff.pairs import Specs, event_user
from capsmith.diff.review import Review, conclude
from capsmith.diff.rule import Rules
from capsmith.diff.rules import documents as rules
from capsmith.diff.walk import Comparison, Sighting, walk
from capsmith.importer import Document, Earlier, Imported, convert
from capsmith.importer.capabilities import Purpose
from capsmith.importer.nodes import EXTENSION, Node, mapping, position_of, text
from capsmith.source.diagnostics import Position
from capsmith.spec.model import Acceptance, Spec

_ACCEPT = f"{EXTENSION}accept"


def review_documents(old: Document | Spec, new: Document | Spec, *, wire_only: bool = False) -> Review:
    """A document that is compared with a spec takes that spec's names."""
    both = isinstance(old, Document) and isinstance(new, Document)
    purpose: Purpose = "spec" if not both else "wire review" if wire_only else "review"

    before: Imported | Spec
    after: Imported | Spec
    if isinstance(old, Spec):
        before, earlier = old, Earlier(old)
    else:
        before = convert(old, None, Earlier(new) if isinstance(new, Spec) else None, purpose)
        earlier = Earlier(before.spec, before.operations)
    after = new if isinstance(new, Spec) else convert(new, None, earlier, purpose)
    specs = Specs(_spec(before), _spec(after))
    in_old, in_new = _locator(before), _locator(after)
    sightings = []
    for rule, note, uses in walk(specs):
        here = note.position and in_new(note.position)
        there = note.old_position and in_old(note.old_position)
        sightings.append(Sighting(rule, note._replace(position=here, old_position=there), uses))
    # Capsmith's own documents say nothing that their specs do not.
    if isinstance(before, Imported) and isinstance(after, Imported) and not after.document.is_own:
        sightings += _left_out(Documents(before, after), specs)
    result = conclude(specs, sightings, wire_only=wire_only)
    return result if isinstance(after, Spec) else replace(result, accept_under=f"'{_ACCEPT}' in the document")


def _spec(side: Imported | Spec) -> Spec:
    """With the path and the acceptances of the document that it was made from."""
    if isinstance(side, Spec):
        return side
    listed = mapping(side.document.root, _ACCEPT)
    acceptances = {
        finding: Acceptance(finding, reason, position_of(listed))
        for finding in listed
        if (reason := " ".join(text(listed, finding).split()))
    }
    return replace(side.spec, path=side.document.source.path, acceptances=acceptances)


def _locator(side: Imported | Spec) -> Callable[[Position], Position]:
    """From a place in an imported spec to the schema or the operation that it was made from."""
    if isinstance(side, Spec):
        return lambda position: position
    spec, root = side.spec, side.document.root
    sections = {"capabilities": "paths", "types": "components", "events": "webhooks"}
    nodes: dict[Position, Node] = {Position(): mapping(root, "info")}
    nodes |= {
        spec.positions[key]: mapping(root, own) for key, own in sections.items() if key in spec.positions
    }
    nodes |= {
        definition.position: side.schemas.get(name, {})
        for name, definition in spec.types.items()
        if not definition.inline
    }
    nodes |= {spec.capabilities[name].position: operation.node for name, operation in side.operations.items()}
    nodes |= {spec.events[name].position: hook.operation.node for name, hook in side.webhooks.items()}
    starts = sorted(nodes)
    return lambda position: (
        side.document.position(nodes[starts[bisect_right(starts, position) - 1]]) or Position()
    )


def _left_out(documents: Documents, specs: Specs) -> Iterator[Sighting]:
    comparisons: list[Comparison] = []
    schemas: dict[tuple[int | None, ...], Comparison] = {}
    waiting: list[tuple[SchemaPair, Comparison]] = []

    def compare(group: Rules, pair: Any, node: Node) -> Comparison:
        comparisons.append(comparison := Comparison())
        for rule in group:
            for note in rule.notes(pair):
                position = note.position or documents.new.document.position(node)
                comparison.notes.append((rule, note._replace(position=position)))
        return comparison

    def schema(pair: SchemaPair) -> Comparison:
        key = (*map(id, pair.old), None, *map(id, pair.new))
        if key not in schemas:
            schemas[key] = compare(rules.schema_rule, pair, {})
            waiting.append((pair, schemas[key]))
        return schemas[key]

    def descend() -> None:
        while waiting:
            pair, outer = waiting.pop()
            for inner in pair.inner():
                schema(inner).parents.add(outer)

    compare(rules.rule, documents, {})
    for old, new in specs.capabilities.pairs:
        before, after = documents.old.operations[old.name], documents.new.operations[new.name]
        operation = OperationPair(documents, before, after, f"{after.method} {after.path}")
        compare(rules.operation_rule, operation, after.node).uses.add((new.name, None))
        for pair, direction in operation.schemas():
            schema(pair).uses.add((new.name, direction))
    for event, _ in specs.events:
        bodies = [documents.old.webhooks[event.name].schema], [documents.new.webhooks[event.name].schema]
        body = SchemaPair.of(documents, *bodies, f"the payload of {event.name}")
        schema(body).uses.add((event_user(event.name), "output"))
    descend()
    # No reference leads to a schema that builds on one with a discriminator.
    reached = {part for key in schemas for part in key}
    for name, node in documents.new.schemas.items():
        if "allOf" in node and id(node) not in reached and name in documents.old.schemas:
            schema(
                replace(SchemaPair.of(documents, [documents.old.schemas[name]], [node], name), subject=name)
            )
    descend()
    for comparison in comparisons:
        uses = comparison.all_uses() if comparison.notes else None
        yield from (Sighting(rule, note, uses or None) for rule, note in comparison.notes)
