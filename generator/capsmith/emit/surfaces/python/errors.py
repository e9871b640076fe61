"""One exception class for each declared error."""

import jinja2

from capsmith.emit.python_source import import_from, wrapped
from capsmith.emit.surfaces.python.annotations import Annotations, import_block
from capsmith.emit.surfaces.python.operations import parameter
from capsmith.emit.wire import describe_error_headers
from capsmith.spec.model import Error, Spec
from capsmith.spec.python_names import python_name

_FROM_CORE = ("ApiError", "TimedOut", "TransportError", "UnexpectedResponse", "Unreachable")


def errors_file(spec: Spec, environment: jinja2.Environment) -> dict[str, str]:
    declared = [error for error in spec.errors.values() if not error.built_in]
    annotations = Annotations(
        spec, {python_name(field) for error in declared for field in spec.error_fields(error)}
    )
    classes = [_describe(annotations, error) for error in declared]
    core = [*_FROM_CORE, *(python_name(error) for error in spec.errors.values() if error.built_in)]
    local = [
        annotations.models_import("."),
        import_from("._core.errors", ["BUILT_IN", *core]),
        annotations.core_import("."),
        import_from("._core.wire", ["Parameter"] if any(one["headers"] for one in classes) else []),
    ]
    text = environment.get_template("errors.py.jinja").render(
        imports=import_block(annotations.standard_imports(), local),
        classes=classes,
        exported=[*core, *(python_name(error) for error in declared)],
    )
    return {"errors.py": text}


def _describe(annotations: Annotations, error: Error) -> dict[str, object]:
    spec = annotations.spec
    fields = spec.error_fields(error)
    types = {
        python_name(field): annotations.of(field.type) if field.required else annotations.or_none(field)
        for field in fields
    }
    keywords = [
        f"{python_name(field)}: {types[python_name(field)]}{'' if field.required else ' = None'}"
        for field in fields
    ]
    passed = [f"{name}={name}" for name in types]
    return {
        "error": error,
        "model": error.record and python_name(spec.types[error.record]),
        "headers": [parameter(header) for header in describe_error_headers(spec, error)],
        "types": types,
        "signature": wrapped(
            "def __init__(", ["self", "detail: str | None = None", "*", *keywords], ") -> None:", 4
        ),
        "call": wrapped("ApiError.__init__(", ["self", "detail", *passed], ")", 8),
    }
