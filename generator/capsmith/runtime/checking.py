"""The server's reading of inputs and outputs."""

from typing import Any

from pydantic_core import PydanticCustomError, ValidationError, from_json, to_json

from capsmith.runtime.portable.checks import TEXT_FORMATS, whole_as_int
from capsmith.runtime.portable.core_schemas import Schema, calling
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.portable.text import check_path_value
from capsmith.runtime.portable.types import NEVER_NULL, TAKES_INT
from capsmith.runtime.portable.validation import Shape, exact, field_errors, invalid

_MAX_UNKNOWN_FIELDS = 1_000


class BrokenDeclaration(Exception):
    """A handler did what the spec does not declare."""


def _incoming(schema: Schema) -> Schema:
    if schema["type"] == "nullable" and schema.get("metadata", {}).get(NEVER_NULL):
        inner: Schema = schema["schema"]
        return inner
    if schema["type"] == "uuid":
        return {"type": "chain", "steps": [_UUID_TEXT, schema]}
    if schema["type"] == "any":
        return _FINITE_JSON
    if schema["type"] != "model":
        return exact(schema)
    if schema["config"]["extra_fields_behavior"] == "allow":
        return schema | {"schema": schema["schema"] | {"extras_schema": _FINITE_JSON}}
    most = len(schema["cls"].model_fields) + _MAX_UNKNOWN_FIELDS

    # pydantic would make an error of each unknown key, and has no way to stop at the first.
    def not_crowded(value: Any) -> Any:
        if type(value) is dict and len(value) > most:
            raise PydanticCustomError("crowded", f"Input has {len(value):,} fields, most of them unknown")
        return value

    return calling("before", not_crowded, schema)


def _finite(value: Any) -> Any:
    """JSON parsers read 1e999 as infinity, which would later be written as null."""
    written = to_json(value) if isinstance(value, float | list | dict) else b""
    if b"Infinity" in written or b"NaN" in written:
        try:
            from_json(written, allow_inf_nan=False)
        except ValueError:
            raise PydanticCustomError("finite_number", "Input should hold only finite numbers") from None
    return value


_FINITE_JSON = calling("plain", _finite)
_UUID_TEXT = {
    "type": "custom-error",
    "schema": {"type": "str", "strict": True, "pattern": f"^{TEXT_FORMATS['uuid'].pattern.pattern}$"},
    "custom_error_type": "uuid_text",
    "custom_error_message": f"Input should be {TEXT_FORMATS['uuid'].expected}",
}


def _outgoing(schema: Schema) -> Schema:
    if schema["type"] != "model":
        return exact(schema)
    # An instance may have been changed since it was made.
    schema = schema | {"revalidate_instances": "always"}
    defaults = {
        name
        for name, field in schema["cls"].model_fields.items()
        if not field.is_required() and (field.default is not None or field.validate_default)
    }
    if not defaults:
        return schema

    def state_defaults(model: Any) -> Any:
        if not defaults <= model.__pydantic_fields_set__:
            # A new set, since revalidation shares the old one with the handler's own instance.
            object.__setattr__(model, "__pydantic_fields_set__", model.__pydantic_fields_set__ | defaults)
        return model

    return calling("after", state_defaults, schema)


def _outgoing_trimmed(schema: Schema) -> Schema:
    """Drops undeclared fields, such as those of a subclass."""
    if schema["type"] == "model" and schema["config"]["extra_fields_behavior"] == "forbid":
        schema = schema | {"schema": schema["schema"] | {"extra_behavior": "ignore"}}
    return _outgoing(schema)


def _outgoing_with_ints(schema: Schema) -> Schema:
    """The last resort, so that an int stays one in a union of a decimal and an integer."""
    return schema if TAKES_INT in schema.get("metadata", ()) else _outgoing_trimmed(schema)


def check_input(operation: Operation, document: Any) -> Any:
    """Return the request, or raise `InvalidInput`."""
    try:
        request = operation.input_shape.read(document, (_incoming,))
    except ValidationError as refusal:
        # JSON Schema counts 1.0 as an integer. That is rare, so only an input with a refused float pays.
        if not any(type(found["input"]) is float for found in refusal.errors(include_url=False)):
            raise invalid(refusal, operation.input_shape) from None
        try:
            request = operation.input_shape.read(_with_whole_numbers(document), (_incoming,))
        except ValidationError as error:
            raise invalid(error, operation.input_shape) from None
    for parameter in operation.parameters:
        if parameter.location == "path":
            check_path_value(parameter, document[parameter.key])
    return request


def _with_whole_numbers(value: Any) -> Any:
    """Copies only the containers that change, so that refusing a large input does not double it."""
    if isinstance(value, dict | list):
        result: Any = value
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if (whole := _with_whole_numbers(item)) is not item:
                result = value.copy() if result is value else result
                result[key] = whole
        return result
    return whole_as_int(value)


def check_output(shape: Shape, value: Any, subject: str = "the handler's answer") -> Any:
    """Return a checked copy, with its defaults filled in and nothing undeclared."""
    try:
        return shape.read(value, (_outgoing, _outgoing_trimmed, _outgoing_with_ints), by_name=True)
    except ValidationError as error:
        causes = "; ".join(
            f"{found['field'] or 'value'}: {found['message']}" for found in field_errors(error, shape)
        )
        raise BrokenDeclaration(f"{subject} is not what the spec declares: {causes}") from None
