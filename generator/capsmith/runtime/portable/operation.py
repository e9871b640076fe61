"""One capability as the Python runtime knows it: its wire plan, its models and who may call it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from .validation import Shape, shape_of
from .wire import Parameter, Wire

__all__ = ["Operation", "Parameter", "by_name"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Operation(Wire):
    name: str
    access: str
    effect: Literal["read", "write", "destroy"]
    input: Any
    output: Any = None  # For a stream, the type of one item.
    errors: tuple[str, ...] = ()
    tenant_required: bool = False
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


def by_name(*operations: Operation) -> dict[str, Operation]:
    return {operation.name: operation for operation in operations}
