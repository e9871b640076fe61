"""What generated models are made of."""

import base64
import decimal
import os
from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Self, TypeAlias, TypeVar
from uuid import UUID

import pydantic
from pydantic_core import CoreSchema, PydanticCustomError, core_schema, to_jsonable_python

from .checks import LOCAL_TIME, MAX_DIGITS, MEETS, TEXT_FORMATS, decimal_test, is_multiple
from .content import content_at, described_by, is_on_disk, reader, without_folders, write_to
from .core_schemas import build_serializer, deep_recursion

__all__ = [
    "UUID",
    "BaseModel",
    "Bytes",
    "Choice",
    "Date",
    "DateTime",
    "Decimal",
    "File",
    "LenientBytes",
    "LenientDateTime",
    "Meets",
    "Omittable",
    "Open",
    "Unique",
]

NEVER_NULL = "never_null"
CONSTRAINTS = "x-constraints"
TAKES_INT = "takes_int"

_T = TypeVar("_T")
_DECIMAL = TEXT_FORMATS["decimal"]
_SHOULD = {
    "minimum": "be greater than or equal to {}",
    "maximum": "be less than or equal to {}",
    "exclusiveMinimum": "be greater than {}",
    "exclusiveMaximum": "be less than {}",
    "multipleOf": "be a multiple of {}",
    "scale": "have a scale of at most {} (digits after the point)",
}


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

    if not TYPE_CHECKING:
        # A newer server's enum value is written out correctly, but inside a union pydantic would warn of it.
        def model_dump(self, **options):
            return super().model_dump(**{"warnings": False} | options)

        def model_dump_json(self, **options):
            return super().model_dump_json(**{"warnings": False} | options)

        @classmethod
        def model_rebuild(cls, **options):
            """A program's first use of a model builds it, with every type that it reaches."""
            with deep_recursion():
                return super().model_rebuild(**options)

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


class _TakesInt:
    """For a program's own values: the `sum` of no decimals is the int 0. Rules for JSON take this off."""

    def __get_pydantic_core_schema__(self, source: Any, handler: pydantic.GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(
            lambda value: decimal.Decimal(value) if type(value) is int else value,
            handler(source),
            metadata={TAKES_INT: True},
        )


class Meets:
    """A decimal's constraints, and a float's step. pydantic's own checks of these round."""

    def __init__(self, **constraints: Any) -> None:
        self._constraints = constraints
        self._tests = [
            (
                keyword,
                partial(is_multiple, step=bound) if keyword == "multipleOf" else decimal_test(keyword, bound),
            )
            for keyword, bound in constraints.items()
        ]

    def __get_pydantic_core_schema__(self, source: Any, handler: pydantic.GetCoreSchemaHandler) -> CoreSchema:
        marked = {CONSTRAINTS: True}
        return core_schema.no_info_after_validator_function(self._check, handler(source), metadata=marked)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: pydantic.GetJsonSchemaHandler) -> Any:
        return handler(schema) | {CONSTRAINTS: self._constraints}

    def _check(self, value: Any) -> Any:
        for keyword, passes in self._tests:
            if not passes(value):
                should = _SHOULD[keyword].format(self._constraints[keyword])
                raise PydanticCustomError(keyword, f"Input should {should}")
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
        raise PydanticCustomError("text_format", f"Input should be {expected}")

    return check


def _from_decimal(value: object) -> object:
    """Text, or a `Decimal` that could be written as such. Never a float, which has lost digits already."""
    # Writing out 1E+999999999 would take a gigabyte.
    if isinstance(value, decimal.Decimal) and abs(value.adjusted()) <= MAX_DIGITS:
        value = _decimal_text(value)
    if isinstance(value, str) and _DECIMAL.pattern.fullmatch(value):
        return value
    raise PydanticCustomError("text_format", f"Input should be {_DECIMAL.expected}")


def _decimal_text(value: decimal.Decimal) -> str:
    """Without an exponent. It raises for a union's other members, which `format` would take."""
    return decimal.Decimal.__format__(value, "f")


def _from_base64(value: object) -> object:
    if not isinstance(value, str):
        return value
    try:
        return TEXT_FORMATS["byte"].parse(value)
    except ValueError:
        raise PydanticCustomError("base64", "Input should be standard base64") from None


def _from_any_base64(value: object) -> object:
    if isinstance(value, str):
        value = value.replace("-", "+").replace("_", "/").replace("\r", "").replace("\n", "")
        value += "=" * (-len(value) % 4)
    return _from_base64(value)


def _local_or_offset(value: object) -> object:
    return value if isinstance(value, str) and LOCAL_TIME.fullmatch(value) else _check_datetime(value)


def to_base64(value: bytes) -> str:
    return base64.b64encode(value).decode()


def _without_repeats(items: list[Any]) -> list[Any]:
    if not MEETS["uniqueItems"](to_jsonable_python(items, bytes_mode="base64"), True):
        raise PydanticCustomError("unique_items", "List should not repeat an item")
    return items


Omittable: TypeAlias = Annotated[_T | None, _NeverNull(), pydantic.Field(exclude_if=_is_none)]
"""May be absent, but is never null on the wire. In Python, None stands for absent."""

Date: TypeAlias = Annotated[date, pydantic.BeforeValidator(_written("date", date))]
_check_datetime = _written("date-time", datetime)
DateTime: TypeAlias = Annotated[pydantic.AwareDatetime, pydantic.BeforeValidator(_check_datetime)]
Bytes: TypeAlias = Annotated[
    bytes, pydantic.BeforeValidator(_from_base64), pydantic.PlainSerializer(to_base64, when_used="json")
]
# An imported API decides for itself what it sends and takes: perhaps no offset, or URL-safe base64.
LenientDateTime: TypeAlias = Annotated[datetime, pydantic.BeforeValidator(_local_or_offset)]
LenientBytes: TypeAlias = Annotated[
    bytes, pydantic.BeforeValidator(_from_any_base64), pydantic.PlainSerializer(to_base64, when_used="json")
]
Decimal: TypeAlias = Annotated[
    decimal.Decimal,
    pydantic.BeforeValidator(_from_decimal),
    _TakesInt(),
    pydantic.PlainSerializer(_decimal_text, when_used="json"),
    pydantic.WithJsonSchema({"type": "string", "format": "decimal"}),
]
Unique = pydantic.AfterValidator(_without_repeats)


def _unless_on_disk(value: object, validate: Callable[[object], object]) -> object:
    return value if is_on_disk(value) else validate(value)


def _dumped(content: Any, info: pydantic.SerializationInfo) -> Any:
    return to_base64(bytes(content)) if info.mode_is_json() else bytes(content)


class File(BaseModel):
    """A large one stays on disk. `data` reads all of it into memory; `open`, `save` and `size` do not."""

    name: str = "file"
    media_type: str = "application/octet-stream"
    data: Annotated[
        Bytes,
        pydantic.WrapValidator(_unless_on_disk),
        pydantic.PlainSerializer(_dumped),
        pydantic.Field(repr=False),
    ]

    @classmethod
    def from_path(
        cls, path: str | os.PathLike[str], *, name: str | None = None, media_type: str | None = None
    ) -> Self:
        """Opens the file at once, so it may be removed before it is sent. Its path gives the defaults."""
        given = {key: text for key, text in (("name", name), ("media_type", media_type)) if text is not None}
        guessed = described_by(path) | described_by(name or path)
        return cls.model_validate({**guessed, **given, "data": content_at(path)})

    @property
    def size(self) -> int:
        return len(vars(self)["data"])

    def open(self) -> BinaryIO:
        """A seekable reader, at the start."""
        return reader(vars(self)["data"])

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Replaces the file at `path`, once all is written. In a folder it takes the last part of `name`."""
        target = Path(path, without_folders(self.name)) if os.path.isdir(path) else Path(path)
        write_to(target, vars(self)["data"])
        return target

    if not TYPE_CHECKING:

        def __getattribute__(self, name):
            value = super().__getattribute__(name)
            if name == "data" and is_on_disk(value):
                value = vars(self)["data"] = bytes(value)
            return value
