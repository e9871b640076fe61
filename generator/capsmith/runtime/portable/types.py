"""What generated models are made of."""

import base64
from collections.abc import Callable
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar
from uuid import UUID

import pydantic
from pydantic_core import CoreSchema, PydanticCustomError, PydanticKnownError, core_schema, to_jsonable_python

from .checks import MEETS, TEXT_FORMATS, is_multiple
from .core_schemas import build_serializer

__all__ = [
    "UUID",
    "BaseModel",
    "Bytes",
    "Choice",
    "Date",
    "DateTime",
    "File",
    "MultipleOf",
    "Omittable",
    "Open",
    "Unique",
]

NEVER_NULL = "never_null"

_T = TypeVar("_T")


class BaseModel(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        extra="forbid",
        validate_by_name=True,
        serialize_by_alias=True,
        hide_input_in_errors=True,
        allow_inf_nan=False,
        protected_namespaces=(),
        defer_build=True,
    )

    # A newer server's enum value is written out correctly, but inside a union pydantic would warn of it.
    if not TYPE_CHECKING:

        def model_dump(self, **options):
            return super().model_dump(**{"warnings": False} | options)

        def model_dump_json(self, **options):
            return super().model_dump_json(**{"warnings": False} | options)

    @classmethod
    def __pydantic_on_complete__(cls) -> None:
        # So that `model_dump` gives all that a client read, also the keys that the spec does not declare.
        cls.__pydantic_serializer__ = build_serializer(cls.__pydantic_core_schema__, _dumping_new_fields)


def _dumping_new_fields(schema: dict[str, Any]) -> dict[str, Any]:
    return schema | {"extra_behavior": "allow"} if schema["type"] in ("model", "model-fields") else schema


class Open(BaseModel):
    """A record that keeps unknown keys, in `model_extra`."""

    model_config = pydantic.ConfigDict(extra="allow")


class Choice:
    """Marks an untagged union. `typing` would otherwise take `B | A` for an `A | B` that it has cached."""


class _NeverNull:
    def __get_pydantic_core_schema__(self, source: Any, handler: pydantic.GetCoreSchemaHandler) -> CoreSchema:
        schema: Any = handler(source)
        marked: CoreSchema = schema | {"metadata": {**schema.get("metadata", {}), NEVER_NULL: True}}
        return marked


class MultipleOf:
    def __init__(self, step: float) -> None:
        self._step = step

    def __get_pydantic_core_schema__(self, source: Any, handler: pydantic.GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, handler(source))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: pydantic.GetJsonSchemaHandler) -> Any:
        return handler(schema) | {"multipleOf": self._step}

    def _check(self, value: float) -> float:
        if not is_multiple(value, self._step):
            raise PydanticKnownError("multiple_of", {"multiple_of": self._step})
        return value


def _is_none(value: object) -> bool:
    return value is None


def _written(format: str, python_type: type) -> Callable[[object], object]:
    """pydantic alone would read a number, or text made of digits, as a Unix time."""
    expected, pattern, *_ = TEXT_FORMATS[format]

    def check(value: object) -> object:
        is_object = isinstance(value, python_type) and isinstance(value, datetime) == (
            python_type is datetime
        )
        if is_object or (isinstance(value, str) and pattern.fullmatch(value)):
            return value
        raise PydanticCustomError("text_format", "Input should be {expected}", {"expected": expected})

    return check


def _from_base64(value: object) -> object:
    if not isinstance(value, str):
        return value
    try:
        return TEXT_FORMATS["byte"].parse(value)
    except ValueError:
        raise PydanticCustomError("base64", "Input should be standard base64") from None


def to_base64(value: bytes) -> str:
    return base64.b64encode(value).decode()


def _without_repeats(items: list[Any]) -> list[Any]:
    if not MEETS["uniqueItems"](to_jsonable_python(items, bytes_mode="base64"), True):
        raise PydanticCustomError("unique_items", "List should not repeat an item")
    return items


Omittable: TypeAlias = Annotated[_T | None, _NeverNull(), pydantic.Field(exclude_if=_is_none)]
"""May be absent, but is never null on the wire. In Python, None stands for absent."""

Date: TypeAlias = Annotated[date, pydantic.BeforeValidator(_written("date", date))]
DateTime: TypeAlias = Annotated[
    pydantic.AwareDatetime, pydantic.BeforeValidator(_written("date-time", datetime))
]
Bytes: TypeAlias = Annotated[
    bytes, pydantic.BeforeValidator(_from_base64), pydantic.PlainSerializer(to_base64, when_used="json")
]
Unique = pydantic.AfterValidator(_without_repeats)


class File(BaseModel):
    name: str = "file"
    media_type: str = "application/octet-stream"
    data: Annotated[Bytes, pydantic.Field(repr=False)]
