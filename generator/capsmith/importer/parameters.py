"""Parameters and response headers, as fields that travel as text."""

from dataclasses import replace

from capsmith.importer.drafts import STRING, Choices, Drafts, Fields, Member, union
from capsmith.importer.field_names import is_wire_name
from capsmith.importer.nodes import EXTENSION, Node, deprecation, mapping, prose, text
from capsmith.importer.schemas import Schemas
from capsmith.importer.summaries import with_note
from capsmith.spec.model import FILE, JSON, NULL, ListOf, MapOf, Primitive, TypeRef
from capsmith.spec.placement import fits_a_header

SEPARATORS = {"spaceDelimited": "spaces", "pipeDelimited": "`|`", "tabDelimited": "tabs"}
# All that says which text a parameter takes.
_VALUE_KEYWORDS = ("schema", "content", "style", "explode", "type", "items")


def is_scalar(drafts: Drafts, ref: TypeRef) -> bool:
    return isinstance(drafts.form(ref), Primitive | Choices) and ref not in (JSON, FILE, NULL)


def without_null(drafts: Drafts, ref: TypeRef) -> TypeRef:
    """Text has no null. Names stay where there is none to remove."""
    rest = drafts.non_null(ref)
    return ref if len(rest) == len(drafts.alternatives(ref)) else union(rest or [STRING])


def parameter_members(
    schemas: Schemas, node: Node, name: str, location: str, *, sent: bool = True
) -> list[Member]:
    """One field, except for an object whose properties are each a key of the query."""
    drafts = schemas.drafts
    content = mapping(node, "content")
    holder = schemas.document.follow(next(iter(content.values()))) if content else node
    schema = holder.get("schema", node)
    member = schemas.member(name, schema if schema is not node else _own_schema(node), sent=sent)
    member.location = location
    member.name = member.name or text(node, f"{EXTENSION}name")
    member.required |= location == "path" or node.get("required") is True
    member.doc = prose(node, "description") or member.doc
    if deprecated := deprecation(node):
        member.keys.setdefault("deprecated", deprecated)
    if any("json" in media for media in content):
        return [as_text(schemas, node, member, "JSON text")]
    if location == "header" and member.default and not fits_a_header(member.default.value):
        member.default = None
    style = text(node, "style")
    explode = node.get("explode", style in ("", "form")) is True if location == "query" else None
    member.type = without_null(drafts, member.type)
    found = drafts.alternatives(member.type)
    lists = [one for one in found if isinstance(one, ListOf)]
    items = [item for one in lists for item in drafts.non_null(one.item)]
    nested = [one for one in (*found, *items) if isinstance(drafts.form(one), Fields | MapOf)]
    nested += [item for item in items if isinstance(item, ListOf)]
    if location == "query" and style == "deepObject" and (nested or lists or JSON in found):
        member.keys["style"] = "brackets"
    elif nested and explode and (record := drafts.record(member.type)) and _is_flat(drafts, record):
        return [
            replace(
                one,
                type=without_null(drafts, one.type),
                required=one.required and member.required,
                location="query",
            )
            for one in record.members
        ]
    elif explode and nested == found:
        member.keys["style"], member.default = "flat", None
        if len(found) > 1 or not isinstance(drafts.form(found[0]), MapOf):
            message = f"'{name}' takes any keys, each sent as a key of the query"
            schemas.document.widen(node, message, *_VALUE_KEYWORDS)
            member.type = MapOf(JSON)
    elif nested and location == "path":
        as_text(schemas, node, member, "a list of its keys and values")
        member.type = ListOf(STRING)
    elif nested:
        as_text(schemas, node, member, "text")
    elif lists and location == "path" and style in ("label", "matrix") and node.get("explode") is True:
        as_text(schemas, node, member, "one value")
    elif lists and style in SEPARATORS and not explode:
        as_text(schemas, node, member, f"values joined by {SEPARATORS[style]}")
    elif lists:
        member.type = as_list(drafts, member.type, lists, scalars_only=True)
        if explode is False:
            member.keys["explode"] = False
    elif not all(is_scalar(drafts, one) for one in found):
        member.type = STRING
    return [member]


def _own_schema(node: Node) -> Node:
    """Swagger, and documents converted from it, keep `type` and `enum` on the parameter itself."""
    return node if "type" in node else {}


def _is_flat(drafts: Drafts, record: Fields) -> bool:
    def is_text(ref: TypeRef) -> bool:
        found = drafts.non_null(ref)
        only = found[0] if len(found) == 1 else None
        return all(
            is_scalar(drafts, one)
            for one in (drafts.alternatives(only.item) if isinstance(only, ListOf) else found)
        )

    listed = bool(record.members) and not record.invites
    return listed and all(is_text(one.type) and is_wire_name(one.wire) for one in record.members)


def as_list(drafts: Drafts, ref: TypeRef, lists: list[ListOf], *, scalars_only: bool = False) -> TypeRef:
    """One value and a list of one look the same in text, so a choice of the two is a list."""
    single = [one for one in drafts.alternatives(ref) if not isinstance(one, ListOf)]
    item = union([*(without_null(drafts, one.item) for one in lists), *single])
    if not all(is_scalar(drafts, one) for one in drafts.alternatives(item)) and scalars_only:
        item = STRING
    elif any(isinstance(one, ListOf) for one in drafts.alternatives(item)):
        item = JSON
    if len(lists) > 1 or single:
        return ListOf(item)
    return ref if item == lists[0].item else ListOf(item, lists[0].constraints)


def as_text(schemas: Schemas, node: Node, member: Member, spelled: str) -> Member:
    place = member.location or "form"
    message = f"a spec cannot say how '{member.wire}' is written in a {place}, so it is {spelled}"
    schemas.document.widen(node, message, *_VALUE_KEYWORDS)
    member.type, member.default = STRING, None
    member.doc = with_note(member.doc, f"Write it as {spelled}.") if spelled != "text" else member.doc
    return member
