"""The parts of two OpenAPI documents that stand for each other, to compare what their specs leave out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from capsmith.diff.pairs import Matching, match
from capsmith.diff.rule import Direction, Note
from capsmith.importer import Document, Imported, media_types
from capsmith.importer.composition import COMBINATORS, flatten, properties_of, referenced
from capsmith.importer.nodes import Node, location_of, mapping, mappings, text
from capsmith.importer.operations import Operation
from capsmith.importer.outputs import success_keys
from capsmith.runtime.portable.media import essence
from capsmith.source.diagnostics import InvalidSource
from capsmith.spec.routes import PLACEHOLDER

_ANNOTATIONS = {"description", "summary", "title", "example", "examples", "externalDocs", "deprecated"}
_ANNOTATIONS |= {"$comment", "tags", "operationId"}
# The keys within these are the author's own names.
_NAMING = {"properties", "patternProperties", "dependentRequired", "dependentSchemas", "dependencies"}
_NAMING |= {"content", "encoding", "headers", "mapping"}
_UNORDERED = ("required", "enum", "type")
_SCHEMA_KEYS = ("schema", "itemSchema")


class Documents:
    def __init__(self, old: Imported, new: Imported) -> None:
        self.old, self.new = old, new
        self._same: dict[
            tuple[int, int, bool], object
        ] = {}  # With the values, so that their ids stay theirs.

    def differ(self, old: Any, new: Any, key: str = "", *, may_grow: bool = False) -> bool:
        """Whether two values of `key` mean other things. `may_grow` allows new properties and enum values."""
        waiting, seen = [(old, new, key)], {}
        while waiting:
            old, new, key = waiting.pop()
            if isinstance(old, dict) and isinstance(new, dict) and key not in ("const", "default"):
                if (identity := (id(old), id(new), may_grow)) in self._same or identity in seen:
                    continue
                seen[identity] = old, new
                if key not in _NAMING:
                    old, new = _meant(self.old.document, old), _meant(self.new.document, new)
                if old.keys() != new.keys() and not (
                    may_grow and key == "properties" and old.keys() < new.keys()
                ):
                    return True
                waiting += [(old[name], new[name], "" if key in _NAMING else name) for name in old]
            elif isinstance(old, list) and isinstance(new, list) and key in _UNORDERED:
                before, after = set(map(repr, old)), set(map(repr, new))
                if before != after and not (may_grow and key == "enum" and before < after):
                    return True
            elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
                waiting += [(one, other, "") for one, other in zip(old, new, strict=True)]
            elif old != new:
                return True
        self._same.update(seen)
        return False

    def note(self, message: str, node: Node, changed: object = "") -> Note:
        """At a node of the new document. Accepting it accepts only this value of `changed`."""
        return Note(message, self.new.document.position(node), hidden=repr(changed))


def _meant(document: Document, node: Node) -> Node:
    try:
        found = document.follow(node)
    except InvalidSource:
        found = {}  # A schema that stands only for itself allows anything.
    return {key: found[key] for key in found if key not in _ANNOTATIONS and not key.startswith("x-")}


@dataclass(frozen=True)
class SchemaPair:
    """Each side is the list of parts that all hold."""

    documents: Documents
    old: list[Node]
    new: list[Node]
    subject: str

    @classmethod
    def of(cls, documents: Documents, old: list[Any], new: list[Any], subject: str) -> "SchemaPair":
        document = documents.new.document
        targets = (referenced(document, part) for part in flatten(document, new, follow=False))
        name = next((target.name for target in targets if target and target.name), subject)
        before, after = flatten(documents.old.document, old), flatten(document, new)
        if not _options(before):
            after += flatten(document, _beside_null(after))
        elif not _options(after):
            before += flatten(documents.old.document, _beside_null(before))
        return cls(documents, before, after, name)

    @cached_property
    def unchecked(self) -> set[str]:
        """The keywords that the import of either side left out."""
        sides = (self.documents.old.document, self.old), (self.documents.new.document, self.new)
        return {
            keyword for document, parts in sides for part in parts for keyword in document.unchecked(part)
        }

    def values(self, keyword: str) -> tuple[list[Any], list[Any]]:
        old, new = ([part[keyword] for part in parts if keyword in part] for parts in (self.old, self.new))
        return old, new

    @cached_property
    def properties(self) -> dict[str, tuple[list[Any], list[Any]]]:
        """The schemas of each property that both sides have."""
        old, new = properties_of(self.old), properties_of(self.new)
        return {name: (old[name], new[name]) for name in new if name in old}

    def inner(self) -> Iterator["SchemaPair"]:
        if "properties" not in self.unchecked:
            for name, sides in self.properties.items():
                yield self.of(self.documents, *sides, f"'{name}' in {self.subject}")
        for keyword in ("items", "additionalProperties", "unevaluatedProperties", *_SCHEMA_KEYS):
            if keyword not in self.unchecked and all(values := self.values(keyword)):
                subject = self.subject if keyword in _SCHEMA_KEYS else f"each item of {self.subject}"
                yield self.of(self.documents, *values, subject)
        keywords = [keyword for keyword in COMBINATORS if keyword not in self.unchecked]
        for one, other in match(
            _options(self.old, keywords),
            _options(self.new, keywords),
            lambda option: text(option, "$ref") or None,
            lambda option: (text(option, "type"), *sorted(mapping(option, "properties"))),
            lambda option: text(option, "type"),
        ).pairs:
            yield self.of(self.documents, [one], [other], self.subject)


def _options(parts: list[Node], keywords: Sequence[str] = COMBINATORS) -> list[Node]:
    return [option for part in parts for keyword in keywords for option in mappings(part, keyword)]


def _beside_null(parts: list[Node]) -> list[Node]:
    """The schema that `anyOf` or `oneOf` only makes nullable, if there is one."""
    others = [option for option in _options(parts) if text(option, "type") != "null"]
    return others if len(others) == 1 else []


class Body(NamedTuple):
    """A request's or a response's, in one document."""

    node: Node
    content: dict[str, Node]  # By media type, without parameters such as `charset`.
    modelled: set[str]  # The media types whose schemas the spec has.

    def schemas(self, media_type: str) -> list[Any]:
        return [self.content[media_type].get(key) for key in _SCHEMA_KEYS]

    def is_covered(self, media_type: str) -> bool:
        """Whether the spec has its schema, if only as another media type's."""
        return any(self.schemas(media_type) == self.schemas(name) for name in self.modelled)


def _body(document: Document, node: Node, modelled: set[str]) -> Body:
    content = {essence(name): document.follow(offer) for name, offer in mapping(node, "content").items()}
    return Body(node, content, set(map(essence, modelled)))


class BodyPair(NamedTuple):
    old: Body
    new: Body
    subject: str
    direction: Direction

    @property
    def shared(self) -> list[str]:
        return [name for name in self.new.content if name in self.old.content]


@dataclass(frozen=True)
class OperationPair:
    documents: Documents
    old: Operation
    new: Operation
    subject: str

    @cached_property
    def parameters(self) -> Matching[Node]:
        slots = {
            id(node): index
            for operation in (self.old, self.new)
            for index, name in enumerate(PLACEHOLDER.findall(operation.path))
            for node in operation.parameters
            if (location_of(node), text(node, "name")) == ("path", name)
        }

        def identity(node: Node) -> object:
            location, name = location_of(node), text(node, "name")
            return location, slots.get(id(node), name.lower() if location == "header" else name)

        return match(self.old.parameters, self.new.parameters, identity)

    @cached_property
    def bodies(self) -> list[BodyPair]:
        """The request's first, and then those of the statuses that both sides have."""
        old, new = (
            _bodies(self.documents.old.document, self.old),
            _bodies(self.documents.new.document, self.new),
        )
        return [
            BodyPair(old[status], body, f"the {status} response of {self.subject}", "output")
            if status
            else BodyPair(old[status], body, f"the request body of {self.subject}", "input")
            for status, body in new.items()
            if status in old
        ]

    def schemas(self) -> Iterator[tuple[SchemaPair, Direction]]:
        """Those that the spec has, as far as it can say them."""
        for old, new in self.parameters.pairs:
            yield (
                SchemaPair(self.documents, [old], [new], f"'{text(new, 'name')}' of {self.subject}"),
                "input",
            )
        for body in self.bodies:
            for name in body.shared:
                if name in body.old.modelled | body.new.modelled:
                    sides = body.old.schemas(name), body.new.schemas(name)
                    yield SchemaPair.of(self.documents, *sides, body.subject), body.direction


def _bodies(document: Document, operation: Operation) -> dict[str, Body]:
    found = {"": _body(document, document.follow(operation.node.get("requestBody")), operation.sent_as)}
    listed = mapping(operation.node, "responses")
    succeeding = success_keys(operation)
    for status in (status for status in listed if not status.startswith("x-")):
        node = document.follow(listed[status])
        offers = media_types.offered(document, node).values() if status in succeeding else ()
        found[status] = _body(document, node, {o.name for o in offers if o.kind in ("json", "sse", "ndjson")})
    return found
