"""An operation's parameters and body, as one input."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from capsmith.importer import media_types
from capsmith.importer.drafts import STRING, Draft, Fields, Member, union
from capsmith.importer.field_names import is_wire_name, plain_name
from capsmith.importer.nodes import EXTENSION, Node, location_of, mapping, prose, text
from capsmith.importer.operations import Operation
from capsmith.importer.parameters import (
    SEPARATORS,
    as_list,
    as_text,
    is_scalar,
    parameter_members,
    without_null,
)
from capsmith.importer.scalars import BINARY
from capsmith.importer.schemas import Schemas
from capsmith.importer.security import Security, is_header_name
from capsmith.runtime.portable.media import JSON_PATCH, essence, first_match
from capsmith.spec import names
from capsmith.spec.model import FILE, JSON, ListOf, MapOf, Named, TypeRef
from capsmith.spec.placeholders import read_placeholder
from capsmith.spec.placement import is_string
from capsmith.spec.routes import PART_NAME, PLACEHOLDER, WITHOUT_BODY

_TEXT_PARTS = re.compile(r"text/plain|application/json")
_STRUCTURED: tuple[media_types.Kind, ...] = ("json", "form", "multipart")

# A JSON object is either the input's fields, or the one field `body`.
BodyLayout = Literal["fields", "whole"]


@dataclass(slots=True)
class Input:
    draft: Draft
    path: str  # With the fields' names in its placeholders.
    keys: dict[str, Any]
    has_body: bool


@dataclass(slots=True)
class _Body:
    record: Fields = field(default_factory=Fields)
    keys: dict[str, Any] = field(default_factory=dict)


class Inputs:
    def __init__(self, schemas: Schemas, security: Security) -> None:
        self._schemas = schemas
        self._security = security
        self._drafts = schemas.drafts
        self._document = schemas.document

    def needs_upload_twin(self, operation: Operation, earlier_encoding: str | None) -> bool:
        """Whether only a multipart body can carry its files, and JSON is needed too, or was in use."""
        offered = self._offered(operation)
        if "json" not in offered or "multipart" not in offered or not self._has_files(offered["multipart"]):
            return False
        if earlier_encoding:
            return earlier_encoding != "multipart"
        record = self._drafts.record(self._schemas.read(offered["json"].node.get("schema"), sent=True))
        return record is None or not all(
            is_scalar(self._drafts, one)
            for member in record.members
            for one in self._drafts.alternatives(member.type)
        )

    def read(self, operation: Operation, layout: BodyLayout | None, *, files: bool) -> Input:
        """Without a `layout`, the body's schema decides. `files` prefers a multipart body that has some."""
        body = self._body(operation, layout, files)
        others = self._query_and_headers(operation)
        path, in_path = self._path(operation, [*body.record.members, *others])
        record = body.record
        record.open |= operation.node.get(f"{EXTENSION}open") is True
        record.members = [*in_path, *record.members, *others]
        draft = self._drafts.add(operation.node, record)
        draft.sent = True
        if own := text(operation.node, f"{EXTENSION}input"):
            draft.form = self._schemas.named(own)
        elif (
            record.bases and (base := self._drafts.record(record.bases[0])) and base.members == record.members
        ):
            draft.form = record.bases[0]
        return Input(draft, path, body.keys, operation.method not in WITHOUT_BODY or "encoding" in body.keys)

    def _path(self, operation: Operation, others: list[Member]) -> tuple[str, list[Member]]:
        declared = {text(node, "name"): node for node in operation.parameters if location_of(node) == "path"}
        taken = {names.snake(plain_name(member.wire)) for member in others}
        taken |= {f"no_{word}" for word in taken} | {word.removeprefix("no_") for word in taken}
        members = []

        def placed(found: re.Match[str]) -> str:
            node = declared.get(found[1], {})
            name = text(node, f"{EXTENSION}placeholder") or found[1]
            (member,) = parameter_members(self._schemas, node, name, "path")
            if not self._document.is_own:
                member.wire, member.name = plain_name(member.name or read_placeholder(found[1])[0]), ""
                while names.snake(member.wire) in taken:
                    member.wire = f"path_{names.snake(member.wire)}"
                    self._drafts.spend(len(member.wire))
                taken.add(names.snake(member.wire))
            member.default = None
            members.append(member)
            mark = {"label": ".", "matrix": f";{plain_name(found[1])}="}.get(text(node, "style"), "")
            segments = operation.patterns.get(found[1])
            if segments and not all(map(is_string, self._drafts.alternatives(member.type))):
                member.type = STRING
            return f"{mark}{{{member.wire}{f'={segments}' if segments else ''}}}"

        return PLACEHOLDER.sub(placed, operation.path), members

    def _query_and_headers(self, operation: Operation) -> list[Member]:
        members: list[Member] = []
        cookies = []
        for node in operation.parameters:
            name, location = text(node, "name"), location_of(node)
            if self._security.is_credential(location, name) and not self._document.is_own:
                continue
            if location == "cookie":
                cookies.append(node)
            elif location == "query" and is_wire_name(name):
                if name not in dict(operation.query):
                    members += parameter_members(self._schemas, node, name, location)
            elif location == "header" and (
                is_header_name(name) or name.lower() in ("content-type", "content-length", "host")
            ):
                # OpenAPI says to ignore Accept and Content-Type here.
                skipped = name.lower() == "accept" and not self._document.is_own
                if is_header_name(name) and not skipped:
                    members += parameter_members(self._schemas, node, name, location)
            elif location != "path" and "$ref" not in node:
                self._document.warn(
                    node, "skipped", f"no request can carry a parameter '{name}' in '{location}'"
                )
        if cookies and not self._security.sends_cookie(operation):
            members.insert(0, self._cookie_header(cookies))
        flat = [member for member in members if member.keys.get("style") == "flat"]
        for other in flat[1:]:
            message = f"the keys of '{other.wire}' and '{flat[0].wire}' look alike, so the second takes both"
            self._document.warn(operation.node, "widened", message)
            flat[0].type, other.wire = MapOf(JSON), flat[0].wire
        distinct: dict[tuple[str | None, str], Member] = {}
        for member in members:
            distinct.setdefault(
                (member.location, member.wire.lower() if member.location == "header" else member.wire), member
            )
        return list(distinct.values())

    def _cookie_header(self, cookies: list[Node]) -> Member:
        self._document.widen(cookies[0], "a spec has no cookies, so the input takes the Cookie header")
        listed = "; ".join(f"{prose(node, 'name')}=..." for node in cookies)
        required = any(node.get("required") is True for node in cookies)
        return Member(
            wire="Cookie",
            type=STRING,
            required=required,
            doc=f"`{listed}`",
            location="header",
            keys={"secret": True},
        )

    def _offered(self, operation: Operation) -> dict[media_types.Kind, media_types.Media]:
        return media_types.offered(self._document, self._document.follow(operation.node.get("requestBody")))

    def _body(self, operation: Operation, layout: BodyLayout | None, files: bool) -> _Body:
        node, offered = self._document.follow(operation.node.get("requestBody")), self._offered(operation)
        if "$ref" in node:
            return self._whole(node, Member(wire="body", type=JSON))
        preferred: list[media_types.Kind] = [*_STRUCTURED, "file", "ndjson", "sse"]
        if files and "multipart" in offered and self._has_files(offered["multipart"]):
            preferred.insert(0, "multipart")
        chosen = next((offered[kind] for kind in preferred if kind in offered), None)
        if chosen is None:
            return _Body()
        if chosen.kind in _STRUCTURED:
            operation.sent_as.add(chosen.name)
        kept = [one.node.get("schema") for one in offered.values() if one.name in operation.sent_as]
        for kind, other in offered.items():
            if files and kind in _STRUCTURED and other.node.get("schema") not in kept:
                message = (
                    f"a capability has one body, so it is sent as {chosen.name} and never as {other.name}"
                )
                self._document.warn(other.node, "skipped", message)
        if chosen.kind in ("form", "multipart"):
            body = self._form(node, chosen)
            body.record.members = [
                one
                for one in body.record.members
                if not self._security.is_repeated(operation, one.wire, one.doc)
            ]
        elif patch := self._json_patch(operation, node, chosen):
            return self._patch(operation, node, chosen, patch)
        elif chosen.kind == "json":
            body = self._json(node, chosen, layout)
        else:
            body = self._raw(node, chosen)
        if operation.method in WITHOUT_BODY and not body.record.members and not self._document.is_own:
            return _Body()
        if chosen.kind in ("form", "multipart"):
            body.keys["encoding"] = chosen.kind
            return body
        if operation.method in WITHOUT_BODY:
            body.keys["encoding"] = "json"
        if not body.record.members and not body.record.invites and not self._document.is_own:
            body = self._whole(node, self._schemas.member("body", chosen.node.get("schema"), sent=True))
        if (
            chosen.kind == "json"
            and chosen.name != media_types.USUAL["json"]
            and media_types.is_concrete(chosen.name)
        ):
            body.keys["media_type"] = chosen.name
        return body

    def _json_patch(
        self, operation: Operation, node: Node, chosen: media_types.Media
    ) -> media_types.Media | None:
        """The offer of JSON Patch, if the body may be one but is not described as just that."""
        offers = media_types.every_offer(self._document, node)
        patch = next((one for one in offers if essence(one.name) == JSON_PATCH), None)
        if patch is None or chosen.kind != "json" or self._document.is_own:
            return None
        if self._is_list(patch):
            return None if self._is_list(chosen) else patch
        # ASP.NET lists it beside plain JSON for every body.
        return patch if operation.method == "PATCH" and chosen.name != media_types.USUAL["json"] else None

    def _is_list(self, offer: media_types.Media) -> bool:
        ref = self._schemas.read(offer.node.get("schema"), sent=True)
        return all(isinstance(one, ListOf) for one in self._drafts.non_null(ref))

    def _patch(
        self, operation: Operation, node: Node, chosen: media_types.Media, patch: media_types.Media
    ) -> _Body:
        member = self._schemas.member("body", chosen.node.get("schema"), sent=True)
        steps = (
            self._schemas.read(patch.node.get("schema"), sent=True)
            if self._is_list(patch)
            else ListOf(MapOf(JSON))
        )
        member.type = union([member.type, steps])
        operation.sent_as.add(patch.name)
        body = self._whole(node, member)
        first = chosen.name if media_types.is_concrete(chosen.name) else media_types.USUAL["json"]
        body.keys["media_type"] = JSON_PATCH if first_match([first], JSON_PATCH) else [first, JSON_PATCH]
        return body

    def _raw(self, node: Node, chosen: media_types.Media) -> _Body:
        """Text if every media type is, and otherwise a file."""
        offers = [chosen, *media_types.every_offer(self._document, node)]
        listed = media_types.spellable(offers)
        named = bool(listed) and media_types.is_concrete(listed[0]) and not self._document.is_own
        member = self._schemas.member("body", chosen.node.get("schema"), sent=True)
        declares_string = member.type != BINARY and all(
            map(is_string, self._drafts.alternatives(member.type))
        )
        if self._document.is_own and declares_string:
            return self._whole(node, member)
        is_text = named and all(media_types.holds_text(self._document, offer) for offer in offers)
        if member.type not in (BINARY, JSON) and not (is_text and declares_string):
            message = f"a body of type {chosen.name} is sent as {'text' if is_text else 'a file'}"
            self._document.warn(chosen.node, "widened", message)
        if not (is_text and declares_string):
            member = Member(wire="body", type=STRING if is_text else FILE)
        if is_text:
            member.keys["display"] = "long_text"
        body = self._whole(node, member)
        if named:
            body.keys["media_type"] = listed[0] if is_text or len(listed) == 1 else listed
        return body

    def _whole(self, node: Node, member: Member) -> _Body:
        member.location, member.required = "body", node.get("required") is True
        member.name = text(node, f"{EXTENSION}name")
        member.wire = text(node, f"{EXTENSION}key") or member.name or member.wire
        member.doc = prose(node, "description") or member.doc
        return _Body(Fields([member]))

    def _json(self, node: Node, chosen: media_types.Media, layout: BodyLayout | None) -> _Body:
        member = self._schemas.member("body", chosen.node.get("schema"), sent=True)
        # Null says no more than an object does, so it is no reason to give up the fields.
        ref = member.type if self._document.is_own else without_null(self._drafts, member.type)
        record = self._drafts.record(ref)
        if record is None or f"{EXTENSION}name" in node or layout == "whole":
            return self._whole(node, member)
        if node.get("required") is False and any(one.required for one in record.members) and not layout:
            return self._whole(node, member)
        return _Body(self._spread(ref, record))

    def _spread(self, ref: TypeRef, record: Fields) -> Fields:
        """The record's fields as the input's own. Only a named record is worth extending."""
        (found,) = self._drafts.alternatives(ref)
        assert isinstance(found, Named)
        members = [replace(member, keys=dict(member.keys)) for member in record.members]
        extends = self._drafts[found.name].name and not self._document.is_own
        return Fields(members, record.open, record.invites, [found] if extends else [])

    def _form(self, node: Node, chosen: media_types.Media) -> _Body:
        ref = without_null(self._drafts, self._schemas.read(chosen.node.get("schema"), sent=True))
        record = self._drafts.record(ref)
        record = self._spread(ref, record) if record else self._any_fields(chosen, ref)
        omittable = node.get("required") is False and not self._document.is_own
        if omittable and any(member.required for member in record.members):
            self._document.warn(node, "widened", "this form may be left out, so all its fields are optional")
            self._document.leave_unchecked(mapping(chosen.node, "schema"), "required")
            record.members = [replace(member, required=False) for member in record.members]
        encodings = mapping(chosen.node, "encoding")
        for member in list(record.members):
            encoding = mapping(encodings, member.wire)
            if chosen.kind == "form" and self._is_exploded_object(member, encoding):
                message = f"the keys of '{member.wire}' are the form's own, so any name is accepted"
                self._document.warn(encoding, "widened", message)
                record.members.remove(member)
                record.open = record.invites = True
                continue
            self._make_part(member, chosen, encoding)
            if chosen.kind == "multipart" and not PART_NAME.fullmatch(member.wire):
                message = f"no part can be called {member.wire!r}, so any name is accepted"
                self._document.warn(chosen.node, "widened", message)
                record.members.remove(member)
                record.open = record.invites = True
        return _Body(record)

    def _is_exploded_object(self, member: Member, encoding: Node) -> bool:
        """Without a stated `style` or `explode`, an object is JSON text."""
        stated = text(encoding, "style") or ("explode" in encoding and "form")
        forms = map(self._drafts.form, self._drafts.non_null(member.type))
        is_object = any(isinstance(form, Fields | MapOf) for form in forms)
        return stated == "form" and encoding.get("explode") is not False and is_object

    def _make_part(self, member: Member, chosen: media_types.Media, encoding: Node) -> None:
        if chosen.kind == "multipart" and self._is_file(files := self._with_files(member.type, encoding)):
            member.type, member.default = files, None
            return
        if text(encoding, "style") == "deepObject":
            member.keys["style"] = "brackets"
        if "style" in member.keys or (self._document.is_own and "explode" not in encoding):
            return
        member.type = without_null(self._drafts, member.type)
        if lists := [one for one in self._drafts.alternatives(member.type) if isinstance(one, ListOf)]:
            member.type = as_list(self._drafts, member.type, lists)
            if text(encoding, "style") in SEPARATORS and encoding.get("explode") is not True:
                as_text(self._schemas, encoding, member, f"values joined by {SEPARATORS[encoding['style']]}")
            elif encoding.get("explode") is False:
                member.keys["explode"] = False

    def _any_fields(self, chosen: media_types.Media, ref: TypeRef) -> Fields:
        self._document.warn(
            chosen.node, "widened", "a form is one list of fields, so it takes any of this schema's"
        )
        records = [
            form for one in self._drafts.non_null(ref) if isinstance(form := self._drafts.form(one), Fields)
        ]
        members: dict[str, list[Member]] = {}
        for member in (member for record in records for member in record.members):
            members.setdefault(member.wire, []).append(member)
        joined = [
            replace(
                same[0],
                type=union(one.type for one in same),
                required=len(same) == len(records) and all(one.required for one in same),
                keys=dict(same[0].keys),
            )
            for same in members.values()
        ]
        invites = not joined or any(record.invites for record in records)
        return Fields(joined, invites or any(record.open for record in records), invites)

    def _has_files(self, offer: media_types.Media) -> bool:
        found = self._drafts.alternatives(self._schemas.read(offer.node.get("schema"), sent=True))
        encodings = mapping(offer.node, "encoding")
        return any(
            self._is_file(self._with_files(member.type, mapping(encodings, member.wire)))
            for record in map(self._drafts.form, found)
            if isinstance(record, Fields)
            for member in record.members
        )

    def _is_file(self, ref: TypeRef) -> bool:
        return ref == FILE or (isinstance(ref, ListOf) and ref.item == FILE)

    def _with_files(self, ref: TypeRef, encoding: Node) -> TypeRef:
        found = self._drafts.non_null(ref)
        content_type = text(encoding, "contentType")
        raw = {BINARY, FILE}
        if content_type and not _TEXT_PARTS.match(content_type):
            raw |= {JSON, STRING}
        elif not content_type and self._document.version >= "3.1" and not self._document.is_own:
            raw.add(JSON)  # From 3.1 on, a part without a type is binary.
        for one in found:
            if isinstance(one, ListOf) and not raw.isdisjoint(self._drafts.alternatives(one.item)):
                return ListOf(FILE, one.constraints if len(found) == 1 else ())
        return ref if raw.isdisjoint(found) else FILE
