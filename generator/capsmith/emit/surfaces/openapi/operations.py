"""One capability as an operation."""

from typing import Any

from capsmith.emit.json_schema import Schemas, described, extensions
from capsmith.emit.surfaces.openapi import content, examples
from capsmith.emit.surfaces.openapi.problems import Problems
from capsmith.runtime.portable.credentials import TOKEN
from capsmith.runtime.portable.idempotency import HEADER, REPLAYED_HEADER
from capsmith.runtime.portable.media import is_json, is_text
from capsmith.runtime.portable.wire import MEDIA_TYPES, Parameter
from capsmith.spec.model import FILE, Capability, Field, Named, Primitive, Record, Spec
from capsmith.spec.paging import as_declared
from capsmith.spec.routes import PLACEHOLDER

_KEY = {
    "name": HEADER,
    "in": "header",
    "description": "A new UUID, quoted or bare. Until the key expires, which by default is after 24 hours, "
    f"a repeat with it gets the first answer and the header `{REPLAYED_HEADER}: true`.",
    "schema": {"type": "string", "minLength": 1},
    **extensions(idempotency_key=True),
}


def operation(schemas: Schemas, problems: Problems, capability: Capability, path: str) -> dict[str, Any]:
    http = capability.http
    found: dict[str, Any] = {
        "operationId": capability.name,
        "tags": [capability.group],
        "summary": capability.summary,
        **described(capability.doc, http.wire.deprecated),
        **({"x-sunset": http.wire.sunset} if http.wire.sunset else {}),  # As other tools write it.
        "security": _security(capability),
    }
    if http.parameters:
        planned = zip(http.parameters, http.wire.parameters, strict=False)  # A form's parts come last.
        found["parameters"] = [_parameter(schemas, capability, bound.field, plan) for bound, plan in planned]
        for parameter, name in zip(found["parameters"], PLACEHOLDER.findall(path), strict=False):
            if parameter["name"] != name:
                parameter |= extensions(placeholder=parameter["name"]) | {"name": name}
    if http.wire.idempotent and not http.wire.key_input:
        found["parameters"] = [*found.get("parameters", ()), _KEY]
    if body := _request_body(schemas, capability):
        found["requestBody"] = body
    found["responses"] = {str(http.status): _response(schemas, capability), **problems.responses(capability)}
    return found | _declaration(schemas, capability)


def _security(capability: Capability) -> list[dict[str, list[str]]]:
    scopes = [] if capability.access in ("public", "authenticated") else [capability.access]
    ways = [dict.fromkeys(names, scopes) for names in capability.http.wire.security]
    if capability.access == "public" and not capability.tenant_required:
        return ways and [{}, *ways]
    return ways or [{TOKEN: scopes}]


def _parameter(
    schemas: Schemas, capability: Capability, field: Field, parameter: Parameter
) -> dict[str, Any]:
    found = {"name": parameter.name, "in": parameter.location, **content.parameter(schemas, field)}
    if parameter.name != field.name:
        found["schema"] |= extensions(name=field.name)
    if parameter.location == "query" and not parameter.explode:
        found["explode"] = False
    if parameter.style == "brackets":
        found |= content.BRACKETS
    return found | extensions(segments=parameter.segments) | examples.of_field(capability, field)


def _body_names(whole: Field) -> dict[str, Any]:
    return extensions(name=whole.name, key=whole.wire != whole.name and whole.wire)


def _request_body(schemas: Schemas, capability: Capability) -> dict[str, Any] | None:
    spec, http, wire = schemas.spec, capability.http, capability.http.wire
    if wire.body is None:
        return None
    media_types = (wire.media_type or MEDIA_TYPES[wire.body], *wire.other_media_types)
    if whole := http.whole_body:
        body: dict[str, Any] = {"schema": content.BINARY}
        if wire.body != "file":
            body = {"schema": schemas.of_field(whole), **examples.of_field(capability, whole)}
        about = {**described(whole.doc, None), "required": whole.required, **_body_names(whole)}
        return about | {"content": dict.fromkeys(media_types, body)}
    record, fields = spec.record(capability.input), http.body_fields
    required = any(field.required for field in fields)
    if wire.body != "json":
        body = content.form(schemas, fields, wire)
        required = any(content.always_sent(spec, field) for field in fields)
    elif record.inline or http.parameters:
        body = {"schema": schemas.of_fields(fields, open=wire.open)}
    else:
        body = {"schema": schemas.of(Named(record.name))}
    if wire.body != "multipart":
        body |= examples.of_body(capability)
    return {"required": required, "content": dict.fromkeys(media_types, body)}


def _response(schemas: Schemas, capability: Capability) -> dict[str, Any]:
    http = capability.http
    found = {"description": "Success.", **content.headers(schemas, http.output_headers)}
    if http.whole_output:
        found |= _body_names(http.whole_output)
    if body := _response_content(schemas, capability):
        found["content"] = _as_produced(schemas, capability, body) if http.wire.produces else body
    return found


def _as_produced(schemas: Schemas, capability: Capability, usual: dict[str, Any]) -> dict[str, Any]:
    wire, whole = capability.http.wire, capability.http.whole_output
    ((name, described),) = usual.items()
    if wire.streams:
        return usual | dict.fromkeys(wire.produces, described)
    body = whole.type if whole else capability.output
    is_plain = wire.answer == "text" and body and FILE not in schemas.spec.alternatives(body)

    def offer(media_type: str) -> Any:
        if name != content.JSON or (wire.answer != "text" and is_json(media_type)) or is_plain:
            return described
        return {"schema": {"type": "string"} if is_text(media_type) else content.BINARY}

    return {media_type: offer(media_type) for media_type in wire.produces}


def _response_content(schemas: Schemas, capability: Capability) -> dict[str, Any] | None:
    spec, http = schemas.spec, capability.http
    if capability.output is None:
        return None
    if http.wire.streams:
        return content.stream(schemas.of(capability.output), http.wire.answer)
    if http.wire.answer == "file":
        return {"*/*": {"schema": content.BINARY}}
    if http.whole_output:
        return {content.JSON: {"schema": schemas.of_field(http.whole_output)}}
    if not http.output_headers:
        return {
            content.JSON: {"schema": schemas.of(capability.output), **examples.of_output(spec, capability)}
        }
    record = spec.alternatives(capability.output)[0]
    assert isinstance(record, Record)
    fields = [field for field in record.fields if field.location != "header"]
    if not fields and not record.open:
        return None
    return {content.JSON: {"schema": schemas.of_fields(fields, open=record.open)}}


def _page_size(spec: Spec, capability: Capability) -> dict[str, int] | None:
    if "page_size" not in capability.positions:
        return None
    limit = next(field for field in spec.record(capability.input).fields if field.name == "limit")
    assert limit.default and isinstance(limit.type, Primitive)
    return {"default": limit.default.value, "maximum": dict(limit.type.constraints)["maximum"]}


def _declaration(schemas: Schemas, capability: Capability) -> dict[str, Any]:
    """What the spec says and OpenAPI cannot."""
    spec, http, output = schemas.spec, capability.http, capability.output
    words = capability.name.split(".")
    split = isinstance(output, Named) and (http.output_headers or http.whole_output)
    found = extensions(
        open=http.wire.open and (http.wire.body is None or http.whole_body is not None),
        media_type=http.wire.media_type and [http.wire.media_type, *http.wire.other_media_types],
        produces=list(http.wire.produces),
        max_body=http.wire.max_body,
        receiver=http.wire.receiver,
        idempotent=http.wire.idempotent,
        deprecated_on=http.wire.deprecated_on,
        page_size=_page_size(spec, capability),
        paging=http.wire.paging and as_declared(http.wire.paging),
        access=capability.access,
        effect=capability.effect,
        prefix=http.own_prefix is not None and (http.own_prefix or "/"),
        error_format=capability.error_format,
        timeout=http.wire.timeout,
        tenant=capability.tenant_required and "required",
        errors=[code for code in capability.errors if code not in spec.service.errors],
        surfaces=len(capability.surfaces) < 3 and sorted(capability.surfaces),
        cli=list(capability.command) != [word.replace("_", "-") for word in words]
        and " ".join(capability.command),
        mcp=capability.tool != "_".join(words) and capability.tool,
        input=not spec.types[capability.input].inline and capability.input,
        output=split and isinstance(output, Named) and not spec.types[output.name].inline and output.name,
        examples=examples.as_declared(capability),
    )
    if capability.item is not None:  # Not through `extensions`, since the schema of `json` is empty.
        found[f"x-capsmith-{capability.shape}"] = schemas.of(capability.item)
    return found
