"""Rules for how a capability's requests and answers are laid out over HTTP."""

from collections.abc import Iterator

from capsmith.diff.pairs import CapabilityPair
from capsmith.diff.rule import HTTP, WIRE, Note, Notes, Rules, shown
from capsmith.runtime.portable.operation import foreign_code
from capsmith.spec.model import NULL, Capability, Field, ListOf, Record, Spec
from capsmith.spec.text_kinds import reads

rule = Rules("Requests and answers")


@rule("breaking", "capability.status", HTTP)
def status_changed(pair: CapabilityPair) -> Notes:
    """A capability answers with another status. The generated clients take any success."""
    if (old := pair.old.http.status) != (new := pair.new.http.status):
        yield f"{pair.subject} answers with the status {new} in place of {old}."


def _request_format(capability: Capability) -> str | None:
    wire = capability.http.wire
    if wire.body == "file":
        return f"a raw {wire.media_type or 'file'}"
    return wire.media_type or wire.body


@rule("breaking", "capability.encoding capability.media_type", WIRE)
def encoding_changed(pair: CapabilityPair) -> Notes:
    """A request's body is encoded in another way."""
    old, new = _request_format(pair.old), _request_format(pair.new)
    if old and new and old != new:
        yield f"{pair.subject} takes its body as {new} in place of {old}."


def _media_types(capability: Capability) -> dict[str, set[str]]:
    """Those beside the one that is usually sent, which has rules of its own."""
    wire = capability.http.wire
    usual = ["application/json"] if wire.answer in ("json", "page") else []
    return {"take": set(wire.other_media_types), "answer with": set(wire.produces or usual)}


def _media_types_missing(has: Capability, lacks: Capability) -> Iterator[tuple[str, str]]:
    if _answer_format(has) == _answer_format(lacks) and has.shape == lacks.shape:
        for (verb, own), others in zip(_media_types(has).items(), _media_types(lacks).values(), strict=True):
            if own - others:
                yield verb, ", ".join(sorted(own - others))


@rule("breaking", "capability.media_type capability.produces", WIRE)
def media_type_removed(pair: CapabilityPair) -> Notes:
    """A body or an answer can no longer have one of its media types."""
    for verb, names in _media_types_missing(pair.old, pair.new):
        yield f"{pair.subject} can no longer {verb} {names}."


@rule("safe", "capability.media_type capability.produces", WIRE)
def media_type_added(pair: CapabilityPair) -> Notes:
    """A body or an answer can have a further media type. Callers get it only if they accept it."""
    for verb, names in _media_types_missing(pair.new, pair.old):
        yield f"{pair.subject} can now {verb} {names}."


def is_list(spec: Spec, field: Field) -> bool:
    return all(isinstance(found, ListOf) or found == NULL for found in spec.alternatives(field.type))


def _answer_format(capability: Capability) -> str:
    wire = capability.http.wire
    if wire.answer == "file":
        return "a raw file"
    return wire.answer if wire.streams or wire.answer == "text" else "json"


@rule("breaking", "capability.framing capability.output", WIRE)
def framing_changed(pair: CapabilityPair) -> Notes:
    """A stream is framed in another way, or an answer changes between JSON, text and a raw file."""
    old, new = _answer_format(pair.old), _answer_format(pair.new)
    if old != new and pair.old.shape == pair.new.shape:
        yield f"{pair.subject} answers with {new} in place of {old}."


def _input_place(spec: Spec, capability: Capability, field: Field, index: int | None) -> str:
    """`index` is the field's among the parameters, unless it is in the body."""
    kinds, many = reads(spec, field.type)
    if index is not None:
        parameter = capability.http.parameters[index]
        if parameter.location == "path":
            return f"parameter {index + 1} of the path"
        if parameter.location == "header":
            return f"the header {parameter.name.lower()}" + (" (a list)" if many else "")
        if field.style == "flat":
            return "the query's other keys"
        if field.style:
            return f"the query key {parameter.name} (in brackets)"
        if many:
            return f"the query key {parameter.name} ({'repeated' if field.explode else 'comma-joined'})"
        return f"the query key {parameter.name}"
    if field.location == "body":
        return "the whole body"
    if capability.http.encoding == "json":
        return "a member of the body"
    if field.style:
        return "a form field in brackets"
    holds = "JSON " if "json" in kinds else "file " if "file" in kinds else ""
    return f"a {'repeated ' if many else ''}{holds}form field"


def output_place(field: Field) -> str:
    if field.location == "header":
        return f"the header {field.wire.lower()}"
    return "the whole body" if field.location == "body" else "a member of the body"


def _answer_record(spec: Spec, capability: Capability) -> Record | None:
    found = spec.alternatives(capability.output) if capability.output and capability.shape == "value" else []
    return found[0] if len(found) == 1 and isinstance(found[0], Record) else None


def _places(pair: CapabilityPair) -> Iterator[tuple[str, Field, str, str]]:
    specs = pair.specs
    # Another encoding, method or key moves fields too, as does becoming a list. Each has its own rule.
    same_encoding = pair.old.http.encoding == pair.new.http.encoding
    other_method = pair.old.http.method != pair.new.http.method
    old_indexes, new_indexes = (
        {parameter.field.name: index for index, parameter in enumerate(side.http.parameters)}
        for side in (pair.old, pair.new)
    )
    old_body, new_body = ({field.name for field in side.http.body_fields} for side in (pair.old, pair.new))
    for old, new in pair.inputs.pairs:
        in_body = old.name in old_body, new.name in new_body
        explained = (
            old.key != new.key
            or (all(in_body) and not same_encoding)
            or (other_method and in_body[0] != in_body[1] and old.location == new.location)
        )
        places = (
            _input_place(specs.old, pair.old, old, old_indexes.get(old.name)),
            _input_place(specs.new, pair.new, new, new_indexes.get(new.name)),
        )
        if not explained and not (places[1] == f"{places[0]} (repeated)" and is_list(specs.new, new)):
            yield "input", new, *places
    before, after = _answer_record(specs.old, pair.old), _answer_record(specs.new, pair.new)
    if before and after:
        for old, new in specs.match_fields(before, after).pairs:
            if old.key == new.key:
                yield "output", new, output_place(old), output_place(new)
    elif pair.old.shape == pair.new.shape:
        # `Book | null` travels as plain JSON, whatever `in` says of Book's fields.
        for field in (before or after or Record(name="")).fields:
            places = (output_place(field), "a member of the body")
            yield "output", field, *(places if before else (places[1], places[0]))


@rule("breaking", "type.in type.explode type.style capability.input", WIRE)
def field_moved(pair: CapabilityPair) -> Notes:
    """A field travels in another part of the request or the answer, or is written there in another way."""
    for side, field, old, new in _places(pair):
        if old != new:
            message = f"'{field.name}' in the {side} of {pair.subject} moves from {old} to {new}."
            yield Note(message, pair.new.positions.get(side))


@rule("breaking", "type.in capability.input", WIRE)
def body_taken(pair: CapabilityPair) -> Notes:
    """A new field is the whole body of a request or an answer that had another body."""
    if pair.new.http.whole_body in pair.inputs.added and _request_format(pair.old):
        yield f"A new field is now the whole body of a request to {pair.subject}."
    before = _answer_record(pair.specs.old, pair.old)
    if before and before.open and pair.new.http.whole_output and not pair.old.http.whole_output:
        yield f"A new field is now the whole body of the answer of {pair.subject}."


@rule(
    "breaking",
    "capability.error_format error_format.body error_format.codes error_format.other_code"
    " error_format.media_type",
    HTTP,
)
def error_format_changed(pair: CapabilityPair) -> Notes:
    """Errors take another shape, or one of them another code. The generated clients see neither."""
    old, new = pair.old.error_format or {}, pair.new.error_format or {}
    if any(old.get(key) != new.get(key) for key in ("body", "media_type")):
        before, after = (shown(one["body"]) if one else "problem documents" for one in (old, new))
        change = f"from {before} to {after}" if before != after else "their media type"
        yield f"The errors of {pair.subject} change {change}."
        return
    built_in = (code for code, error in pair.specs.old.errors.items() if error.built_in)
    for code in (*built_in, *pair.old.errors):
        before, after = (shown(foreign_code(one, code)) for one in (old, new))
        if before != after:
            yield f"{pair.subject} reports {code} as {after} in place of {before}."
