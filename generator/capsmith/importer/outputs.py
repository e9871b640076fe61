"""An operation's successful responses, as one output."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from capsmith.importer import media_types
from capsmith.importer.composition import flatten, merged
from capsmith.importer.drafts import STRING, Draft, Fields, Member, union
from capsmith.importer.examples import Examples, examples_of
from capsmith.importer.nodes import EXTENSION, Node, mapping, text
from capsmith.importer.operations import Operation
from capsmith.importer.parameters import parameter_members
from capsmith.importer.scalars import BINARY
from capsmith.importer.schemas import Schemas
from capsmith.importer.security import is_header_name
from capsmith.runtime.portable.media import is_json, is_text
from capsmith.runtime.portable.wire import REDIRECTS
from capsmith.spec.model import FILE, JSON, NULL, ListOf, Named, TypeRef
from capsmith.spec.placement import is_string

# About the connection, caching or quotas, and not about the result.
_ROUTINE_HEADER = re.compile(
    r"(?i)access-control-.*|content-.*|cache-control|date|expires|pragma|server|vary|via|set-cookie|retry-after"
    r"|strict-transport-security|x-(frame|xss|content|powered|runtime|cache).*|.*rate-?limit.*"
    r"|.*(request|trace|correlation)-?id"
)
_PLAIN_JSON = media_types.USUAL["json"]
_EVENT_KEYS = {"event", "data", "id", "retry"}


@dataclass(slots=True)
class Output:
    draft: Draft | None = None  # For a page or a stream, that of one item.
    shape: str = "value"
    keys: dict[str, Any] = field(default_factory=dict)


def _raw_types(offer: media_types.Media) -> list[TypeRef]:
    if is_text(offer.name):
        return [STRING]
    return [STRING, FILE] if offer.name.startswith(("*/", "application/*")) else [FILE]


def success_keys(operation: Operation) -> list[str]:
    """The keys of the responses that are no errors."""
    listed = mapping(operation.node, "responses")
    keys = sorted(key for key in listed if re.fullmatch("2([0-9][0-9]|XX|xx)", key))
    if not keys and (operation.method != "GET" or f"{EXTENSION}access" in operation.node):
        # Clients follow another API's redirect of a GET, and so get the file that it leads to.
        keys = [key for key in map(str, REDIRECTS) if key in listed][:1]
    only_default = not keys and "default" in listed and not any(key[:1] == "3" for key in listed)
    return ["default"] if only_default else keys


class Outputs:
    def __init__(self, schemas: Schemas, *, whole_bodies: bool = False, for_review: bool = False) -> None:
        self._for_review = for_review
        self._whole_bodies = whole_bodies
        self._schemas = schemas
        self._drafts = schemas.drafts
        self._document = schemas.document
        self._examples = Examples(schemas.drafts)

    def read(self, operation: Operation) -> Output:
        node = operation.node
        responses: dict[int, Node] = {}
        for key in success_keys(operation):
            listed = self._document.follow(mapping(node, "responses")[key])
            responses.setdefault(int(key) if key.isdigit() else 200, listed)
        offers = {
            status: media_types.offered(self._document, response)
            for status, response in responses.items()
            if status not in (204, 205, *REDIRECTS) and operation.method != "HEAD"
        }
        every = {one: media_types.every_offer(self._document, responses[one]) for one in offers}
        status = next((status for status in offers if offers[status]), next(iter(responses), 200))
        first, response = offers.get(status, {}), responses.get(status, {})
        output = Output()
        ref: TypeRef | None = None
        if stream := first.get("sse") or first.get("ndjson"):
            if "file" in first and "json" not in first:
                stream = None
            else:
                output.shape = "stream"
                output.keys |= {"framing": "ndjson"} if stream.kind == "ndjson" else {}
                if stream.name != media_types.USUAL[stream.kind]:
                    self._produce(output, media_types.spellable([stream]))
        if own := next((shape for shape in ("page", "stream") if EXTENSION + shape in node), None):
            output.shape, ref = own, self._schemas.read(node[EXTENSION + own], sent=False)
        elif own := text(node, f"{EXTENSION}output"):
            ref = self._schemas.named(own)
        elif stream:
            ref = self._item(stream)
            if "json" in first:
                message = "this may also answer with plain JSON, which arrives as a stream of one item"
                self._document.warn(first["json"].node, "widened", message)
                ref = union([ref, self._value(first["json"])])
        elif first:
            ref = self._answer([every.get(one, []) for one in responses], offers, output)
        elif "$ref" in response:
            ref = JSON
        elif (
            not responses
            and operation.method == "GET"
            and any(key[:1] == "3" for key in mapping(node, "responses"))
        ):
            self._document.warn(
                node, "widened", "this only redirects, so its output is the file that it leads to"
            )
            ref = FILE
        if ref is not None:
            output.draft = self._drafts.add(node, ref)
        headers = self.headers(response)
        by_link = text(mapping(node, f"{EXTENSION}paging"), "by") == "link"
        if by_link and not any(header.wire.lower() == "link" for header in headers):
            headers.append(Member(wire="Link", type=STRING, location="header"))
        if status in REDIRECTS and not self._document.is_own:
            others = [header for header in headers if header.wire.lower() != "location"]
            ref = None
            headers = [Member(wire="Location", type=STRING, required=True, location="header"), *others]
        wrapped = headers or f"{EXTENSION}name" in response or (self._whole_bodies and ref)
        if output.shape == "value" and not own and wrapped:
            output.draft = self._drafts.add(node, self._with_headers(response, ref, headers))
        if responses and status != (200 if output.draft else 204):
            output.keys["status"] = status
        return output

    def headers(self, response: Node) -> list[Member]:
        members = {}
        for name, listed in mapping(response, "headers").items():
            if is_header_name(name) and (self._document.is_own or not _ROUTINE_HEADER.fullmatch(name)):
                (member,) = parameter_members(
                    self._schemas, self._document.follow(listed), name, "header", sent=False
                )
                # A missing header is no reason to refuse another API's answer.
                member.required &= self._document.is_own
                members[name.lower()] = member
        return list(members.values())

    def _value(self, offer: media_types.Media) -> TypeRef:
        ref = self._schemas.read(offer.node.get("schema"), sent=False)
        for example in () if self._for_review else examples_of(self._document, offer.node):
            ref = self._examples.admit(ref, example, offer.node)
        return ref

    def _answer(
        self,
        by_status: list[list[media_types.Media]],
        chosen: dict[int, dict[media_types.Kind, media_types.Media]],
        output: Output,
    ) -> TypeRef:
        """What any of the successes may hold, in any of its media types."""
        in_json = [offers["json"] for offers in chosen.values() if "json" in offers]
        others = [offer for offers in by_status for offer in offers if offer.kind != "json"]
        listed = media_types.spellable(others)
        empty = [] if all(by_status) else [NULL]
        if in_json:
            spelled = [one.name if media_types.is_concrete(one.name) else _PLAIN_JSON for one in in_json]
            self._produce(output, list(dict.fromkeys(spelled + listed)))
            # The same schema in XML is only another spelling, which a client that prefers JSON does not get.
            schemas = [offer.node.get("schema") for offer in in_json]
            distinct = [one for one in others if one.node.get("schema") not in schemas]
            raw = (
                []
                if self._document.is_own or self._for_review
                else [ref for one in distinct for ref in _raw_types(one)]
            )
            return union([*map(self._value, in_json), *raw, *empty])
        read = [self._schemas.read(offer.node.get("schema"), sent=False) for offer in others]
        texts = [
            ref not in (BINARY, FILE) and (is_text(offer.name) or (ref != JSON and offer.name == "*/*"))
            for offer, ref in zip(others, read, strict=True)
        ]
        for offer, ref in zip(others, read, strict=True):
            if ref != JSON and not all(map(is_string, self._drafts.non_null(ref))):
                message = (
                    f"an answer of type {offer.name} is read as {'text' if is_text(offer.name) else 'a file'}"
                )
                self._document.warn(offer.node, "widened", message)
        if not any(texts) or not listed or is_json(listed[0]):
            self._produce(output, [] if listed == ["*/*"] else listed)
            return FILE
        self._produce(output, listed)
        if self._document.is_own and all(texts):
            return read[0]
        return union([*(ref for offer in others for ref in _raw_types(offer)), *empty])

    def _produce(self, output: Output, listed: list[str]) -> None:
        if self._for_review:  # It compares the documents' own lists.
            listed = listed[:1]
        if listed and listed != [_PLAIN_JSON] and not self._document.is_own:
            output.keys["produces"] = listed[0] if len(listed) == 1 else listed

    def _item(self, offer: media_types.Media) -> TypeRef:
        """Documents describe a stream by one item, by the list of them, or by the event round an item."""
        schema = offer.node.get("itemSchema", offer.node.get("schema"))
        data = mapping(mapping(merged(flatten(self._document, [schema])), "properties"), "data")
        if "contentSchema" in data or "itemSchema" in offer.node:
            ref = self._schemas.read(data.get("contentSchema", schema), sent=False)
        else:
            ref = self._value(offer)
        found = self._drafts.non_null(ref)
        if len(found) == 1 and isinstance(found[0], ListOf):
            ref = found[0].item
            found = self._drafts.non_null(ref)
        forms = [self._drafts.form(one) for one in found]
        events = [
            {m.wire: m.type for m in form.members} if isinstance(form, Fields) else {} for form in forms
        ]
        if offer.kind == "sse" and all("data" in event and event.keys() <= _EVENT_KEYS for event in events):
            ref = union(event["data"] for event in events)
        # Text stands for the stream as a whole, or for JSON that the document does not describe.
        return JSON if any(map(is_string, self._drafts.non_null(ref))) else ref

    def _with_headers(self, response: Node, ref: TypeRef | None, headers: list[Member]) -> Fields:
        if ref is None:
            return Fields(headers)
        name = text(response, f"{EXTENSION}name")
        record = self._drafts.record(ref)
        wires = {header.wire for header in headers}
        if (
            self._whole_bodies
            or record is None
            or name
            or any(member.wire in wires for member in record.members)
        ):
            body = Member(wire="body", type=ref)
            if name and (offer := media_types.offered(self._document, response).get("json")):
                body = self._schemas.member(name, offer.node.get("schema"), sent=False)
            key = text(response, f"{EXTENSION}key") or name or "body"
            return Fields([replace(body, wire=key, name=name, required=True, location="body"), *headers])
        bases = [one for one in self._drafts.alternatives(ref) if isinstance(one, Named)]
        return Fields([*map(replace, record.members), *headers], record.open, bases=bases)
