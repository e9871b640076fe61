"""Schemas to drafts. Work waits in a queue, so neither recursion nor a long chain of references goes deep."""

from collections import deque
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from capsmith.importer import scalars
from capsmith.importer.composition import (
    COMBINATORS,
    STRUCTURE,
    allows_null,
    flatten,
    merged,
    properties_of,
    referenced,
    shapes,
    types_of,
)
from capsmith.importer.document import Document, Target
from capsmith.importer.drafts import Choices, Draft, Drafts, Fields, Form, Member, union
from capsmith.importer.field_names import is_wire_name
from capsmith.importer.nodes import (
    EXTENSION,
    Node,
    deprecation,
    mapping,
    mappings,
    own_keys,
    prose,
    sequence,
    strings,
    text,
)
from capsmith.spec.model import FILE, JSON, NULL, Default, ListOf, MapOf, Named, OneOf, Primitive, TypeRef

MAX_COMBINATIONS = 256
_UNCHECKED = (
    *("not", "if", "dependentRequired", "dependentSchemas", "dependencies", "contains", "propertyNames"),
    *("minProperties", "maxProperties", "$dynamicRef", "$recursiveRef"),
)
_OTHER_KEYS = ("additionalProperties", "unevaluatedProperties")
# These mean something only beside another keyword that is not checked.
_DEPENDENT = ("then", "else", "minContains", "maxContains", "additionalItems", "unevaluatedItems")


def _is_void(part: Node, keyword: str) -> bool:
    """Whether it allows everything."""
    if keyword == "propertyNames" and part[keyword] == {"type": "string"}:
        return True
    return not part[keyword] and keyword not in ("maxProperties", "not")


class _Task(NamedTuple):
    nodes: Sequence[Any]  # All of them hold.
    sent: bool
    chosen: frozenset[int] = frozenset()  # The lists of alternatives from which `nodes` has one already.
    combinations: int = 1


class Schemas:
    """A schema is read as sent and as received, since `readOnly` and `writeOnly` make the two differ."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.drafts = Drafts(document)
        self._known: dict[object, Draft] = {}
        self._waiting: deque[tuple[Draft, _Task]] = deque()

    def read(self, node: Any, *, sent: bool) -> TypeRef:
        return self.member("", node, sent=sent).type

    def member(self, wire: str, node: Any, *, sent: bool) -> Member:
        member = self._member(wire, _Task([node], sent and not self.document.is_own), self._parts([node]))
        self._finish()
        return member

    def named(self, name: str) -> TypeRef:
        """The type that a component stands for."""
        ref = self._named(Target(self.component(name), name), sent=False)
        self._finish()
        return ref

    def component(self, name: str) -> Node:
        return mapping(self._components, name)

    def _finish(self) -> None:
        aliases = []
        while self._waiting:
            draft, task = self._waiting.popleft()
            draft.form = self._form(draft, task)
            if isinstance(draft.form, Named | OneOf) and not self.document.is_own:
                aliases.append(draft)
        for draft in aliases:
            if self.drafts.alternatives(draft.ref) == [JSON]:  # Also one that stands only for itself.
                draft.form = JSON

    def _parts(self, nodes: Sequence[Any]) -> list[Node]:
        parts = flatten(self.document, nodes)
        self.drafts.spend(1 + len(parts))
        return parts

    def _member(self, wire: str, task: _Task, parts: list[Node]) -> Member:
        schema, local = merged(parts), merged(flatten(self.document, task.nodes, follow=False))
        member = Member(wire=wire, type=self._type(task, parts), doc=prose(local, "description"))
        if "default" in (local if self.document.is_own else schema):
            member.default = Default(schema["default"])
        if deprecated := deprecation(local):
            member.keys["deprecated"] = deprecated
        member.name = text(local, f"{EXTENSION}name")
        if self.document.is_own:
            member.required = local.get(f"{EXTENSION}required") is True
            member.location = text(local, f"{EXTENSION}in") or None
            member.keys |= own_keys(local, "secret", "display", "blank", "schema_from", "explode", "style")
        elif schema.get("format") == "password":
            member.keys["secret"] = True
        return member

    def _type(self, task: _Task, parts: list[Node] | None = None) -> TypeRef:
        parts = self._parts(task.nodes) if parts is None else parts
        ref: TypeRef
        if any("$ref" in part for part in parts) and (target := self._sole_target(task.nodes)):
            ref = self._named(target, task.sent)
            self._report_unchecked(flatten(self.document, task.nodes, follow=False))
        elif all(map(STRUCTURE.isdisjoint, parts)):
            ref = union(self._plain(kind, parts, task) for kind in types_of(parts))
            self._report_unchecked(parts)
        else:
            ref = self._draft(task).ref
        return union([ref, NULL]) if allows_null(parts) else ref

    def _sole_target(self, nodes: Sequence[Any]) -> Target | None:
        """The one named schema that these nodes amount to, if they add nothing to its shape."""
        local = flatten(self.document, nodes, follow=False)
        targets = [target for part in local if (target := referenced(self.document, part))]
        if not targets or any(map(shapes, local)):
            return None
        if len(targets) == 1:
            return targets[0]
        needed = {id(part) for part in self._parts(nodes) if shapes(part) or "type" in part} - set(
            map(id, local)
        )
        return next((t for t in targets if needed <= set(map(id, self._parts([t.value])))), None)

    def _named(self, target: Target, sent: bool) -> Named:
        draft = self._draft(_Task([target.value], sent))
        if not draft.node.get(f"{EXTENSION}inline"):
            chosen = "" if self.document.is_own else text(draft.node, f"{EXTENSION}name")
            draft.name = draft.name or chosen or target.name
        return draft.ref

    def _draft(self, task: _Task) -> Draft:
        origin = (tuple(dict.fromkeys(map(id, task.nodes))), task.chosen)
        if (origin, task.sent) not in self._known:
            self.drafts.spend(10)
            node = task.nodes[-1] if isinstance(task.nodes[-1], dict) else {}
            draft = self._known[origin, task.sent] = self.drafts.add(node)
            draft.origin, draft.sent = origin, task.sent
            local = merged(flatten(self.document, [node], follow=False))
            draft.title, draft.doc = text(local, "title"), prose(local, "description")
            if deprecated := deprecation(local):
                draft.keys["deprecated"] = deprecated
            if self.document.is_own:
                draft.keys |= own_keys(node, "secret", "columns", "key", "tones", "actions")
            self._waiting.append((draft, task))
        return self._known[origin, task.sent]

    def _form(self, draft: Draft, task: _Task) -> Form:
        parts = self._parts(task.nodes)
        self._report_unchecked(parts)
        if draft.node.get(f"{EXTENSION}type") == "file":
            return FILE
        if target := self._sole_target(task.nodes):
            return self._named(target, task.sent)
        if either := self._alternatives(draft, task, parts) or self._heirs(draft, task):
            return either
        types = types_of(parts)
        if (values := scalars.listed_values(parts, types)) is not None:
            return self._listed(draft, values)
        if [kind for kind in types if kind != "null"] == ["object"]:
            return self._object(parts, task)
        if types == ["array"] and not task.sent and not any("type" in part for part in parts):
            self.document.widen(
                draft.node, "'items' without 'type' admits any value, so this is json", "items"
            )
            return JSON
        return union(self._plain(kind, parts, task) for kind in types)

    def _report_unchecked(self, parts: list[Node]) -> None:
        for part in parts:
            if part.keys().isdisjoint(_UNCHECKED):
                continue
            found = [keyword for keyword in _UNCHECKED if keyword in part and not _is_void(part, keyword)]
            if found:
                message = f"a spec cannot say {', '.join(found)}, so it is not checked"
                self.document.widen(part, message, *found, *_DEPENDENT)

    def _plain(self, kind: str, parts: list[Node], task: _Task) -> TypeRef:
        match kind:
            case "string":
                return scalars.string(self.document, parts)
            case "integer" | "number":
                return scalars.number(self.document, parts, kind)
            case "boolean" | "null":
                return Primitive(kind)
            case "file":
                return scalars.BINARY
            case "array":
                return ListOf(self._item(parts, task.sent), scalars.list_constraints(self.document, parts))
            case "object":
                form = self._object(parts, task)
                if isinstance(form, MapOf):
                    return form
                draft = self.drafts.add(parts[-1], form)
                draft.origin, draft.sent = tuple(map(id, parts)), task.sent
                return draft.ref
        self.document.widen(parts[-1], f"'{kind}' is not a JSON Schema type, so this is json", "type")
        return JSON

    def _item(self, parts: list[Node], sent: bool) -> TypeRef:
        items = [part["items"] for part in parts if isinstance(part.get("items"), dict)]
        schema = merged(parts)
        if not (positions := sequence(schema, "prefixItems") or sequence(schema, "items")):
            return self._type(_Task(items, sent))
        message = "a tuple becomes a list of any of its types"
        self.document.widen(parts[-1], message, "prefixItems", "items", *_DEPENDENT)
        bounded = schema.get("items") is False or schema.get("maxItems") == len(positions)
        rest = [] if bounded else [items]
        return union(self._type(_Task(nodes, sent)) for nodes in [*([one] for one in positions), *rest])

    def _listed(self, draft: Draft, values: list[Any]) -> Form:
        kinds: dict[str, list[Any]] = {}
        for value in values:
            kinds.setdefault(scalars.kind_of(value), []).append(value)
        if set(kinds) in ({"string"}, {"integer"}):
            return Choices(values)
        if "number" in kinds or "json" in kinds or len(kinds.get("boolean", ())) == 1:
            message = "an enum holds only strings or integers, so any value of this type is accepted"
            self.document.widen(draft.node, message, "enum", "const")
        if len(kinds) == 2 and "null" in kinds and allows_null([draft.node]):
            return self._listed(draft, [value for value in values if value is not None])
        return union(
            self.drafts.add(draft.node, Choices(some)).ref
            if kind in ("string", "integer")
            else Primitive(kind)
            for kind, some in kinds.items()
        )

    def _object(self, parts: list[Node], task: _Task) -> Fields | MapOf:
        properties, schema = properties_of(parts), merged(parts)
        others = schema.get("additionalProperties", schema.get("unevaluatedProperties"))
        patterned = list(mapping(schema, "patternProperties").values())
        if patterned:
            message = "a spec cannot say patternProperties, so any key is accepted"
            self.document.widen(parts[-1], message, "patternProperties", *_OTHER_KEYS)
        required = dict.fromkeys(wire for part in parts for wire in strings(part, "required"))
        if not properties and not (self.document.is_own and "properties" in schema):
            values = patterned if others is False else [*patterned, others]
            if values:
                self.document.leave_unchecked(parts[-1], "required")
                return MapOf(union(self._type(_Task([value], task.sent)) for value in values))
        if isinstance(others, dict) and (shapes(others) or "type" in others or "$ref" in others):
            message = "a record's further keys have no type in a spec, so they may hold any value"
            self.document.widen(parts[-1], message, *_OTHER_KEYS)
        # A client keeps unknown keys anyway, so silence about them matters only in what it sends.
        invites = bool(patterned) or others not in (None, False)
        record = Fields(open=invites or (task.sent and others is None), invites=invites)
        hidden = "readOnly" if task.sent else "writeOnly"
        for wire in properties | required:
            nodes = properties.get(wire, [])
            own = self._parts(nodes)
            if not is_wire_name(wire):
                self.document.warn(
                    parts[-1], "widened", f"no field can be called {wire!r}, so any key is accepted"
                )
                record.open = record.invites = True
            elif False not in nodes and not any(part.get(hidden) is True for part in own):
                member = self._member(wire, _Task(nodes, task.sent), own)
                member.required |= wire in required and (bool(nodes) or task.sent)
                record.members.append(member)
        record.bases = [self._named(target, task.sent) for target in self._bases(task.nodes)]
        return record

    def _bases(self, nodes: Sequence[Any]) -> list[Target]:
        local = flatten(self.document, nodes, follow=False)
        if base := text(merged(local), f"{EXTENSION}extends"):
            return [Target(self.component(base), base)]
        return [target for part in local if (target := referenced(self.document, part)) and target.name]

    def _alternatives(self, draft: Draft, task: _Task, parts: list[Node]) -> TypeRef | None:
        """Open up the first `oneOf` or `anyOf`. What stands beside it holds for each alternative."""
        present = set(map(id, parts))
        for part, keyword in (
            (part, keyword) for part in parts for keyword in COMBINATORS if keyword in part
        ):
            options = mappings(part, keyword)
            targets = [referenced(self.document, option) for option in options]
            # The second case is a child that builds on the parent which lists it.
            if (
                not options
                or id(part[keyword]) in task.chosen
                or any(t and t.value is not part and id(t.value) in present for t in targets)
            ):
                continue
            opened = [self._parts([option]) for option in options]
            if not any(self._adds_shape(own, parts) for own in opened):
                message = f"a spec cannot say which fields go together, so this {keyword} is not checked"
                self.document.widen(part, message, keyword)
                continue
            if task.combinations > 1 and task.combinations * len(options) > MAX_COMBINATIONS:
                message = f"these alternatives combine in more than {MAX_COMBINATIONS} ways, so this is json"
                self.document.widen(part, message, *COMBINATORS, "properties", "required")
                return JSON
            rest = task._replace(
                chosen=task.chosen | {id(part[keyword])}, combinations=task.combinations * len(options)
            )
            refs = [self._alternative(o, own, rest, parts) for o, own in zip(options, opened, strict=True)]
            # The alternatives may have the discriminator from a parent that they share.
            inherited = [merged(own).get("discriminator") for own in opened]
            shared = {"discriminator": inherited[0]} if all(one is inherited[0] for one in inherited) else {}
            named = [(target, ref) for target, ref in zip(targets, refs, strict=True) if target]
            self._note_tags(draft, shared | merged(parts) if len(options) > 1 else merged(parts), named)
            return union(refs)
        return None

    def _adds_shape(self, option: list[Node], beside: list[Node]) -> bool:
        if types_of(beside) != ["object"] or types_of(option) not in ([], ["object"]):
            return not any("properties" in part for part in beside) or bool(types_of(option))
        return not all(map(STRUCTURE.isdisjoint, option))

    def _alternative(self, option: Node, own: list[Node], task: _Task, beside: list[Node]) -> TypeRef:
        if types_of(own) == ["null"]:
            return NULL
        schema = merged(own)
        if self.document.is_own and schema.get(f"{EXTENSION}inline") and "discriminator" in merged(beside):
            return union(self._named(base, task.sent) for base in self._bases(own[:1]))
        declared = {wire for part in own for wire in mapping(part, "properties")}
        required = {wire for part in own for wire in strings(part, "required")}

        def adds(part: Node) -> bool:
            rest = {key: value for key, value in part.items() if id(value) not in task.chosen}
            if set(mapping(rest, "properties")) <= declared and set(strings(rest, "required")) <= required:
                rest = {
                    key: rest[key] for key in rest.keys() - {"properties", "required", "additionalProperties"}
                }
            return shapes(rest)

        included = set(map(id, own))
        typed = types_of(own) or not types_of(beside) or not STRUCTURE.isdisjoint(schema)
        if typed and not any(adds(part) for part in beside if id(part) not in included):
            return self._type(_Task([option], task.sent), own)
        return self._draft(task._replace(nodes=[*task.nodes, option])).ref

    def _heirs(self, draft: Draft, task: _Task) -> TypeRef | None:
        """A schema with a discriminator and no `oneOf` stands for each schema that builds on it."""
        node = draft.node
        if len(task.nodes) > 1 or task.chosen or not text(mapping(node, "discriminator"), "propertyName"):
            return None
        mapped = self._mapped(mapping(node, "discriminator"))
        heirs = {id(heir.value): heir for heir in (*self._children.get(id(node), ()), *mapped.values())}
        if not heirs.keys() - {id(node)}:
            return None
        refs = [(heir, self._named(heir, task.sent)) for heir in heirs.values() if heir.value is not node]
        if id(node) in heirs or not mapped:
            base = self._draft(task._replace(chosen=frozenset({id(node)})))
            base.name = draft.name and f"{draft.name}Base"
            refs.append((Target(node, draft.name), base.ref))
        self._note_tags(draft, node, refs)
        return union(ref for _, ref in refs)

    def _note_tags(self, draft: Draft, schema: Node, refs: Sequence[tuple[Target, TypeRef]]) -> None:
        discriminator = mapping(schema, "discriminator")
        if "defaultMapping" in discriminator:
            return  # The tag may be absent or unknown, which a tagged union would refuse.
        draft.tag = text(discriminator, "propertyName")
        values: dict[int, list[str]] = {}
        for value, target in self._mapped(discriminator).items():
            values.setdefault(id(target.value), []).append(value)
        for target, ref in refs if draft.tag else ():
            own = target.value if isinstance(target.value, dict) else {}
            value = text(own, "x-discriminator-value") or text(own, "x-ms-discriminator-value") or target.name
            draft.tag_values.setdefault(ref, []).extend(values.get(id(target.value)) or [value])

    def _mapped(self, discriminator: Node) -> dict[str, Target]:
        found = {}
        for value in (listed := mapping(discriminator, "mapping")):
            name = text(listed, value)
            known = Target(self.component(name), name) if name in self._components else None
            if target := known or self.document.look_up(discriminator, name):
                found[value] = target
        return found

    @cached_property
    def _components(self) -> Node:
        return mapping(mapping(self.document.root, "components"), "schemas")

    @cached_property
    def _children(self) -> dict[int, list[Target]]:
        """For each schema with a discriminator, the components that build on it."""
        found: dict[int, list[Target]] = {}
        for name, node in self._components.items():
            if isinstance(node, dict) and "allOf" in node:
                for part in self._parts([node])[:-1]:
                    if "discriminator" in part:
                        found.setdefault(id(part), []).append(Target(node, name))
        return found
