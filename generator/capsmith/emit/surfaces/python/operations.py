"""Each group's table of operations: how a capability travels, and who may call it."""

from typing import Any

import jinja2

from capsmith.emit.python_source import import_from, literal, packed, wrapped_tuple
from capsmith.emit.surfaces.python.annotations import import_block
from capsmith.emit.surfaces.python.pydantic_annotations import CheckedAnnotations
from capsmith.emit.wire import describe
from capsmith.spec.model import Capability, Spec
from capsmith.spec.python_names import python_name
from capsmith.spec.reachability import holds_secrets

_ALL_SURFACES = {"cli", "http", "mcp"}


def operation_files(spec: Spec, environment: jinja2.Environment) -> dict[str, str]:
    template = environment.get_template("operations.py.jinja")
    files = {"operations/__init__.py": '"""One table for each group, loaded on first use."""\n'}
    for group in spec.groups.values():
        annotations = CheckedAnnotations(spec)
        operations = [_operation(annotations, capability) for capability in group.capabilities]
        local = [
            annotations.models_import(".."),
            import_from(".._core.operation", ["Operation", "by_name"]),
            annotations.core_import(".."),
            import_from(".._core.wire", annotations.used & {"Paging", "Parameter"}),
        ]
        imports = import_block(annotations.standard_imports(), annotations.library_imports(), local)
        files[f"operations/{python_name(group)}.py"] = template.render(imports=imports, operations=operations)
    return files


def parameter(described: dict[str, Any]) -> str:
    arguments = [
        literal(value) if name in ("key", "location") else f"{name}={literal(value)}"
        for name, value in described.items()
    ]
    return f"Parameter({', '.join(arguments)})"


def _operation(annotations: CheckedAnnotations, capability: Capability) -> str:
    plan = describe(capability.http.wire)
    arguments = [literal(plan.pop("method")), literal(plan.pop("path"))]
    # What equals `Operation`'s own default is None here, and left out.
    facts = {
        "name": capability.name,
        "access": capability.access,
        "effect": capability.effect,
        "error_format": capability.error_format,
        "tenant_required": capability.tenant_required or None,
        "holds_secrets": (capability.http.wire.idempotent and holds_secrets(annotations.spec, capability))
        or None,
        "surfaces": None if capability.surfaces == _ALL_SURFACES else tuple(sorted(capability.surfaces)),
        "errors": tuple(code for code in capability.errors if code not in annotations.spec.service.errors)
        or None,
    }
    arguments += [f"{name}={literal(value)}" for name, value in facts.items() if value is not None]
    arguments.append(f"input={annotations.model(capability.input_name)}")
    if capability.output is not None:
        arguments.append(f"output={annotations.of(capability.output)}")
    for name, value in plan.items():
        if isinstance(value, list):
            annotations.use("Parameter")
            arguments.append(wrapped_tuple([parameter(each) for each in value], 8, f"{name}="))
        elif name == "paging":
            members = [f"{key}={literal(member)}" for key, member in value.items()]
            arguments.append(packed(f"paging={annotations.use('Paging')}(", members, ")", 8))
        elif isinstance(value, tuple):
            arguments.append(wrapped_tuple(list(map(literal, value)), 8, f"{name}="))
        else:
            arguments.append(f"{name}={literal(value)}")
    return packed("Operation(", arguments, ")", 4)
