"""A document's webhooks as the events of a spec."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from capsmith.importer import media_types
from capsmith.importer.drafts import Choices, Draft, Fields
from capsmith.importer.nodes import EXTENSION, deprecation, prose
from capsmith.importer.operations import Operation, read_webhooks
from capsmith.importer.schemas import Schemas
from capsmith.importer.summaries import first_sentence, summary_and_doc
from capsmith.importer.type_writer import TypeWriter
from capsmith.importer.yaml_writer import Block, Spaced
from capsmith.spec import grammar, names
from capsmith.spec.model import JSON, Event, Named, Primitive, TypeRef


@dataclass(frozen=True, slots=True)
class Webhook:
    key: str  # In the document.
    operation: Operation
    schema: Any  # Of its JSON body.


class Events:
    def __init__(self, schemas: Schemas, earlier: Mapping[str, Event], *, for_review: bool) -> None:
        """A review takes each body whole, so that a new key beside `data` moves nothing."""
        self._drafts = schemas.drafts
        self._document = schemas.document
        self._earlier = earlier
        self._for_review = for_review
        self.webhooks: dict[str, Webhook] = {}
        self._payloads: dict[str, Draft] = {}
        self._enveloped: set[str] = set()
        bodies = [(hook, schemas.read(hook.schema, sent=False)) for hook in self._with_json()]
        types = [self._stated_type(body) for _, body in bodies]
        counts, classes = Counter(types), set[str]()
        for (hook, body), stated in zip(bodies, types, strict=True):
            wanted = stated if stated and counts[stated] == 1 and not self._document.is_own else hook.key
            name = _event_name(wanted, classes)
            self.webhooks[name] = hook
            if name == stated and (data := self._data(name, hook, body)):
                self._enveloped.add(name)
                body = data
            self._payloads[name] = self._drafts.add(hook.operation.node, body)

    @property
    def roots(self) -> dict[Draft, str]:
        return {draft: names.payload_record(name) for name, draft in self._payloads.items()}

    def earlier_roots(self) -> Iterator[tuple[TypeRef, Draft]]:
        return ((old.payload, self._payloads[n]) for n, old in self._earlier.items() if n in self._payloads)

    def written(self, writer: TypeWriter) -> Block:
        return Spaced({name: self._declaration(writer, name) for name in self.webhooks})

    def _with_json(self) -> Iterator[Webhook]:
        for key, operation in read_webhooks(self._document):
            offers = media_types.offered(
                self._document, self._document.follow(operation.node.get("requestBody"))
            )
            if "json" in offers:
                yield Webhook(key, operation, offers["json"].node.get("schema"))
            elif offers:
                message = "an event's body is JSON, so this webhook is left out"
                self._document.warn(operation.node, "skipped", message)
            else:
                yield Webhook(key, operation, {})

    def _members(self, body: TypeRef) -> dict[str, TypeRef]:
        return {member.wire: member.type for member in (self._drafts.record(body) or Fields()).members}

    def _stated_type(self, body: TypeRef) -> str:
        """The one value of the body's `type`, by which a receiver knows the event."""
        match [
            self._drafts.form(one) for one in self._drafts.non_null(self._members(body).get("type", JSON))
        ]:
            case [Choices([str(value)])]:
                return value
        return ""

    def _data(self, name: str, hook: Webhook, body: TypeRef) -> TypeRef | None:
        """The payload, if the body is the envelope of Standard Webhooks."""
        members, old = self._members(body), self._earlier.get(name)
        times = self._drafts.alternatives(members.get("timestamp", JSON))
        is_exact = len(members) == 3 and times == [Primitive("datetime")]
        if self._document.is_own:
            return None if hook.operation.node.get(f"{EXTENSION}bare") else members.get("data")
        if not (old.envelope if old else is_exact and not self._for_review):
            return None
        if members.keys() > {"type", "timestamp", "data"}:
            message = "the event keeps its envelope, so the keys beside type, timestamp and data are left out"
            self._document.warn(hook.operation.node, "skipped", message)
        return members.get("data")

    def _declaration(self, writer: TypeWriter, name: str) -> Block:
        node, owner = self.webhooks[name].operation.node, names.payload_record(name)
        plain = first_sentence(" ".join(names.words(name)))
        written = Block(summary_and_doc(prose(node, "summary"), prose(node, "description"), plain))
        if deprecated := deprecation(node):
            written["deprecated"] = deprecated
        if name not in self._enveloped:
            written["envelope"] = False
        (ref,) = self._payloads[name].refs()
        if isinstance(ref, Named) and writer.is_inline_record(ref):
            return Block(written | {"payload": writer.record(self._drafts[ref.name], owner)})
        return Block(written | {"payload": writer.expression(ref, owner, "Data")})


def _event_name(wanted: str, classes: set[str]) -> str:
    """A name that a spec takes, and whose class is not among `classes` until now."""
    if not grammar.EVENT_NAME.admits(wanted) or wanted.startswith("x-"):
        wanted = re.sub("^(?![a-z])", "event_", names.snake(wanted)[:90]).rstrip("_")
    name, number = wanted, 1
    while names.event_class(name) in classes:
        number += 1
        name = f"{wanted[:90]}_{number}"
    classes.add(names.event_class(name))
    return name
