"""Errors in the shape that another protocol prescribes."""

from typing import Any
from urllib.parse import unquote

from pydantic_core import to_json

from capsmith.runtime.portable.operation import Operation, foreign_code
from capsmith.runtime.portable.wire import MEDIA_TYPES


def in_error_format(
    operation: Operation, path_values: list[bytes], problem: dict[str, Any]
) -> tuple[bytes, bytes]:
    """The media type and the body that stand for the problem document."""
    declared = operation.error_format
    assert declared is not None
    in_path = (parameter.name for parameter in operation.parameters if parameter.location == "path")
    values = {f"path.{name}": unquote(raw) for name, raw in zip(in_path, path_values, strict=True)}
    causes = problem["errors"] if problem["code"] == "invalid_input" else ()
    sentences = (f"{cause['field'] or 'input'}: {cause['message'].rstrip('.')}." for cause in causes)
    values |= {
        "code": foreign_code(declared, problem["code"]),
        "detail": " ".join((problem["detail"], *sentences)),
        "status": problem["status"],
        "title": problem["title"],
    }

    def filled(template: Any) -> Any:
        match template:
            case dict():
                return {key: filled(value) for key, value in template.items()}
            case list():
                return [filled(item) for item in template]
            case str() if template.startswith("$"):
                return values[template[1:]]
        return template

    return declared.get("media_type", MEDIA_TYPES["json"]).encode(), to_json(filled(declared["body"]))
