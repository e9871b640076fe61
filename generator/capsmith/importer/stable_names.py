"""The names that an earlier import gave, so that callers' code outlives a new revision of the document."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl

from capsmith.importer.drafts import Choices, Draft, Drafts, Fields, Variants
from capsmith.importer.nodes import label_of
from capsmith.importer.operations import Operation
from capsmith.spec.expressions import members_of
from capsmith.spec.model import (
    NULL,
    Alias,
    Enum,
    ListOf,
    MapOf,
    Named,
    NamedType,
    Record,
    Spec,
    TaggedUnion,
    TypeRef,
)
from capsmith.spec.routes import PLACEHOLDER

_DEFINITIONS: dict[type, type] = {Fields: Record, Choices: Enum, Variants: TaggedUnion}


@dataclass(frozen=True, slots=True)
class Earlier:
    spec: Spec
    # By capability. Given these, an operation whose id or tag has changed takes a new name.
    operations: Mapping[str, Operation] | None = None

    def is_pinned(self, name: str, operation: Operation) -> bool:
        return self.operations is None or label_of(self.operations[name].node) == label_of(operation.node)

    def capability_names(self, operations: Sequence[Operation], shared: str) -> dict[Operation, str]:
        """What each operation was called, going by its route. `shared` is the start of all their paths."""
        waiting: dict[object, list[str]] = {}
        for old in sorted(self.spec.capabilities.values(), key=lambda old: bool(old.http.label)):
            query = tuple(parse_qsl(old.http.query, keep_blank_values=True))
            path = PLACEHOLDER.sub("{}", old.http.path)
            waiting.setdefault((old.http.method, path, query), []).append(old.name)
        found: dict[Operation, str] = {}
        steps = self.spec.service.prefix.split("/")
        # The earlier prefix may have begun with a server's path, or have been another: /v1 for /v2.
        starts = [("/".join(steps[:end]), "") for end in range(1, len(steps) + 1)]
        for added, removed in (*starts, (self.spec.service.prefix, shared)):
            for operation in operations:
                path = added + PLACEHOLDER.sub("{}", operation.path).removeprefix(removed)
                if path == f"{self.spec.service.prefix}/":
                    path = self.spec.service.prefix or "/"  # The route / is the prefix itself.
                same = waiting.get((operation.method, path, operation.query))
                if same and operation not in found:
                    found[operation] = same.pop(0)
        return found

    def types(self, drafts: Drafts, roots: Iterable[tuple[TypeRef, Draft]]) -> dict[Draft, NamedType]:
        """The type that stood where each draft stands, a declared one if there are several."""
        found: dict[Draft, NamedType] = {}
        waiting: list[tuple[TypeRef, TypeRef]] = [
            (old, draft.ref if isinstance(draft.form, Fields) else draft.refs()[0]) for old, draft in roots
        ]
        seen = set(waiting)
        for old, new in waiting:
            inner: Iterable[tuple[TypeRef, TypeRef]]
            if isinstance(old, Named) and isinstance(new, Named):
                definition, draft = self.spec.types[old.name], drafts[new.name]
                is_same_kind = isinstance(definition, _DEFINITIONS.get(type(draft.form), Alias))
                if is_same_kind and (draft not in found or (found[draft].inline and not definition.inline)):
                    found[draft] = definition
                inner = _members(definition, draft)
            else:
                inner = _items(old, new)
            fresh = [pair for pair in inner if pair not in seen]
            seen.update(fresh)
            waiting += fresh
        return found


def _members(definition: NamedType, draft: Draft) -> Iterator[tuple[TypeRef, TypeRef]]:
    match definition, draft.form:
        case Record(fields=fields, extends=extends), Fields(members, bases=bases):
            yield from ((Named(extends), base) for base in bases if extends)
            types: Mapping[str, TypeRef] = {field.wire: field.type for field in fields}
            yield from ((types[member.wire], member.type) for member in members if member.wire in types)
        case TaggedUnion(variants=variants), Variants(_, records):
            yield from ((Named(one.record), records[one.value]) for one in variants if one.value in records)
        case Alias(type=old), new if isinstance(new, TypeRef):
            yield old, new


def _items(old: TypeRef, new: TypeRef) -> Iterable[tuple[TypeRef, TypeRef]]:
    match old, new:
        case (ListOf(before), ListOf(after)) | (MapOf(before), MapOf(after)):
            return [(before, after)]
    olds, news = ([one for one in members_of(ref) if one != NULL] for ref in (old, new))
    return zip(olds, news, strict=True) if len(olds) == len(news) else ()
