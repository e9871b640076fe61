"""One capability as the Python runtime knows it: its wire plan, its models and who may call it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from .validation import Shape, shape_of
from .wire import Wire


@dataclass(frozen=True, eq=False, kw_only=True)
class Operation(Wire):
    name: str
    access: str
    effect: Literal["read", "write", "destroy"]
    input: Any
    output: Any = None  # For a stream, the type of one item.
    errors: tuple[str, ...] = ()
    error_format: dict[str, Any] | None = None  # For callers who do not ask for a problem document.
    tenant_required: bool = False
    holds_secrets: bool = False  # Said only of an idempotent one.
    surfaces: tuple[str, ...] = ("cli", "http", "mcp")

    # Two operations may share a plan.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @cached_property
    def input_shape(self) -> Shape:
        return shape_of(self.input)

    @cached_property
    def output_shape(self) -> Shape:
        return shape_of(self.output)

    @cached_property
    def attributes(self) -> dict[str, str]:
        """Each input's name in Python, by its key."""
        return {field.alias or name: name for name, field in self.input.model_fields.items()}

    @cached_property
    def raw_files(self) -> tuple[str, ...]:
        """The keys of the inputs whose files are a body or parts of their own, and so need no base64."""
        if self.body == "file" and self.body_key:
            return (self.body_key,)
        return tuple(one.key for one in self.parameters if one.reads == "file")

    def document(self, request: Any) -> dict[str, Any]:
        """The input as JSON data, except that each raw file's `data` is left where it is."""
        names = {key: self.attributes[key] for key in self.raw_files}
        document: dict[str, Any] = self.input_shape.to_document(request, set(names.values()) or None)
        for key, name in names.items():
            if name in request.model_fields_set and (value := getattr(request, name)) is not None:
                document[key] = list(map(dict, value)) if isinstance(value, list) else dict(value)
        return document


def foreign_code(error_format: Mapping[str, Any], code: str) -> Any:
    return error_format.get("codes", {}).get(code, error_format.get("other_code", code))


def by_name(*operations: Operation) -> dict[str, Operation]:
    return {operation.name: operation for operation in operations}
