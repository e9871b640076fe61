"""Each group's table of operations: how a capability travels, and who may call it."""

from collections.abc import Iterator
from typing import Any

import jinja2

from capsmith.emit.python_source import import_from, literal, packed, wrapped_tuple
from capsmith.emit.surfaces.python.annotations import import_block
from capsmith.emit.surfaces.python.checked import CheckedAnnotations
from capsmith.emit.text_kinds import reads
from capsmith.spec.model import Capability, Field, Record, Spec

_ALL_SURFACES = {"cli", "http", "mcp"}


def operation_files(spec: Spec, environment: jinja2.Environment) -> dict[str, str]:
    template = environment.get_template("operations.py.jinja")
    files = {"operations/__init__.py": '"""One table for each group, loaded on first use."""\n'}
    for group in spec.groups.values():
        annotations = CheckedAnnotations(spec)
        operations = [_operation(annotations, capability) for capability in group.capabilities]
        local = [
            annotations.models_import(".."),
            import_from(".._core.operation", {"Operation", "by_name"} | annotations.used & {"Parameter"}),
            annotations.core_import(".."),
        ]
        imports = import_block(annotations.standard_imports(), annotations.library_imports(), local)
        files[f"operations/{group.python}.py"] = template.render(imports=imports, operations=operations)
    return files


def parameter(spec: Spec, field: Field, location: str, name: str) -> str:
    kinds, many = reads(spec, field.type)
    arguments = [literal(field.key), literal(location)]
    arguments += [literal(kinds)] * (kinds != "string")
    stated = {
        "many=True": many,
        "explode=False": many and not field.explode,
        f"style={literal(field.style)}": field.style,
        f"wire={literal(name)}": name != field.key,
        "filled=True": many and field.default is not None and bool(field.default.value),
    }
    return f"Parameter({', '.join([*arguments, *(text for text, applies in stated.items() if applies)])})"


def _operation(annotations: CheckedAnnotations, capability: Capability) -> str:
    spec, http = annotations.spec, capability.http
    # What equals `Operation`'s own default is None here, and left out.
    facts: dict[str, Any] = {
        "access": capability.access,
        "effect": capability.effect,
        "tenant_required": capability.tenant_required or None,
        "surfaces": None if capability.surfaces == _ALL_SURFACES else tuple(sorted(capability.surfaces)),
        "body": _body(spec, capability),
        "media_type": http.media_type,
        "body_key": http.whole_body and http.whole_body.key,
        "answer": _answer(spec, capability),
        "output_key": http.whole_output and http.whole_output.key,
        "status": None if http.status == 200 else http.status,
        "errors": tuple(code for code in capability.errors if code not in spec.service.errors) or None,
    }
    stated = [f"{name}={literal(value)}" for name, value in facts.items() if value is not None]
    stated.append(f"input={annotations.model(capability.input_python)}")
    if capability.output is not None:
        stated.append(f"output={annotations.of(capability.output)}")
    for name, parameters in (
        ("parameters", list(_parameters(spec, capability))),
        ("output_headers", [parameter(spec, field, "header", field.wire) for field in http.output_headers]),
    ):
        if parameters:
            annotations.use("Parameter")
            stated.append(wrapped_tuple(parameters, 8, f"{name}="))
    route = ", ".join(map(literal, (capability.name, http.method, http.target)))
    return packed("Operation(", [route, *stated], ")", 4)


def _parameters(spec: Spec, capability: Capability) -> Iterator[str]:
    http = capability.http
    for bound in http.parameters:
        yield parameter(spec, bound.field, bound.location, bound.name)
    if http.encoding == "json":
        return
    parts = http.body_fields
    if http.whole_body:
        records = (found for found in spec.alternatives(http.whole_body.type) if isinstance(found, Record))
        parts = tuple({field.key: field for record in records for field in record.fields}.values())
    for field in parts:
        yield parameter(spec, field, "part", field.wire)


def _body(spec: Spec, capability: Capability) -> str | None:
    http = capability.http
    if http.whole_body:
        return "file" if spec.is_file(http.whole_body.type) else http.encoding
    takes_unknown = spec.record(capability.input).open and http.takes_body
    return http.encoding if http.body_fields or takes_unknown else None


def _answer(spec: Spec, capability: Capability) -> str | None:
    if capability.shape != "value":
        return capability.http.framing if capability.shape == "stream" else capability.shape
    whole = capability.http.whole_output
    return "file" if spec.is_file(whole.type if whole else capability.output) else None
