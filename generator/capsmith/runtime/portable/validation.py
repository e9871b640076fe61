"""Validation: one set of models, read by different rules in a server and in a client.

A rule rewrites pydantic's core schema, so reading stays in compiled code and the models stay plain.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic_core import (
    ErrorDetails,
    PydanticCustomError,
    SchemaSerializer,
    SchemaValidator,
    ValidationError,
    from_json,
    to_json,
)

from .checks import EXACT_FLOATS, whole_as_int
from .core_schemas import Rule, Schema, build_serializer, build_validator, calling, deep_recursion, rewrite
from .errors import FieldError, InvalidInput
from .types import CONSTRAINTS, TAKES_INT, Open

# Starts the steps of an error's path that name a union's member, not a key.
MEMBER = "\0"
MAX_REPORTED_ERRORS = 50

_times_described: Counter[str] = Counter()
_MANY_MODELS = 20
_BOUNDS = {"ge", "gt", "le", "lt", "multiple_of", "min_length", "max_length", "pattern", "tz_constraint"}
_QUOTED = re.compile("'[^']*'|" + '"[^"]*"')
_MESSAGES = {
    "model_type": "Input should be an object",
    "dict_type": "Input should be an object",
    "extra_forbidden": "Unknown field",
}


class Shape:
    """A type, with its serializer and a validator for each rule that is asked for."""

    def __init__(self, annotation: Any) -> None:
        self._validators: dict[Rule, SchemaValidator] = {}
        with deep_recursion():
            adapter: TypeAdapter[Any] = TypeAdapter(annotation)
            adapter.rebuild()
            self.schema = adapter.core_schema  # Its own validator and serializer would never be used.
            _keep_if_repeated(self.schema)

    def read(self, value: Any, rules: Sequence[Rule], *, json: bool = False, by_name: bool = False) -> Any:
        """Validate by the first rule that accepts the value, or raise the last rule's error."""
        for rule in rules:
            validator = self._validators.get(rule) or self._build(rule)
            try:
                if json:
                    return validator.validate_json(value, by_name=by_name, context={})
                return validator.validate_python(value, by_name=by_name, context={})
            except ValidationError:
                if rule is rules[-1]:
                    raise

    def to_json(self, value: Any) -> bytes:
        return self._serializer.to_json(value, exclude_unset=True, by_alias=True)

    def to_document(self, value: Any, exclude: set[str] | None = None) -> Any:
        """Plain JSON data, in which a whole `number` is an int: many servers refuse `42.0` as an id."""
        return self._document_serializer.to_python(
            value, mode="json", exclude=exclude, exclude_unset=True, by_alias=True, warnings=False
        )

    @cached_property
    @deep_recursion()
    def secret_keys(self) -> set[str]:
        """The names and keys of the secret fields, at any depth: those that are hidden from `repr`."""
        keys: set[str] = set()

        def collect(schema: Schema) -> Schema:
            for name, field in schema["cls"].model_fields.items() if schema["type"] == "model" else ():
                keys.update(() if field.repr else (name, field.alias or name))
            return schema

        rewrite(self.schema, collect)
        return keys

    @cached_property
    @deep_recursion()
    def _serializer(self) -> SchemaSerializer:
        return build_serializer(self.schema, lambda schema: schema)

    @cached_property
    @deep_recursion()
    def _document_serializer(self) -> SchemaSerializer:
        whole = {"type": "any", "serialization": {"type": "function-plain", "function": whole_as_int}}
        return build_serializer(self.schema, lambda one: whole if one["type"] == "float" else one)

    @deep_recursion()
    def _build(self, rule: Rule) -> SchemaValidator:
        validator = build_validator(self.schema, lambda one: _keeping_digits(_read_once(rule(one))))
        self._validators[rule] = validator
        return validator


def _keep_if_repeated(schema: Any) -> None:
    """pydantic describes anew every type that a shape reaches, but stops at a model that has been built.

    Where hundreds reach each other, building a much-used one among them spares later shapes most of that.
    It waits for the third time, since a single call has two shapes.
    """
    models = _shared_models(schema)
    _times_described.update(models.keys())
    if sum(_times_described[ref] == 3 for ref in models) < _MANY_MODELS:
        return
    uses: Counter[str | None] = Counter()

    def count(one: Schema) -> Schema:
        uses[one.get("schema_ref")] += 1
        return one

    rewrite(schema, count)
    for ref in sorted(models, key=lambda ref: -uses[ref]):
        models[ref].model_rebuild()
        if len(_shared_models(models[ref].__pydantic_core_schema__)) >= _MANY_MODELS:
            return


def _shared_models(schema: Any) -> dict[str, type[BaseModel]]:
    return {one["ref"]: one["cls"] for one in schema.get("definitions", ()) if one["type"] == "model"}


_class_shapes = cache(Shape)


def shape_of(annotation: Any) -> Shape:
    """Operations that take or give the same model share its validators."""
    return _class_shapes(annotation) if isinstance(annotation, type) else Shape(annotation)


def field_types(model: type[BaseModel]) -> dict[str, Any]:
    """Each field's annotation, by its key."""
    model.model_rebuild()  # Until then, an annotation may be a mere name.
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _read_once(schema: Schema) -> Schema:
    """Each member of a recursive union reads the whole subtree again, which would double with each level.

    So what a union made of each value is noted in the context of that one reading.
    """
    if schema["type"] != "union" or sum(map(_refers, schema["choices"])) < 2:
        return schema

    def once(value: Any, validate: Callable[[Any], Any], info: Any) -> Any:
        if not isinstance(value, dict | list):
            return validate(value)
        key = (once, id(value))
        if key not in info.context:
            info.context[key] = (value,)  # Held, so that no other value gets its id.
            info.context[key] = (value, validate(value))
        if len(info.context[key]) == 1:
            raise PydanticCustomError("union", "Input matches none of its types")
        return info.context[key][1]

    function = {"type": "with-info", "function": once}
    return {"type": "function-wrap", "function": function, "schema": schema}


def _refers(schema: Any) -> bool:
    if isinstance(schema, dict):
        return schema.get("type") == "definition-ref" or any(map(_refers, schema.values()))
    return isinstance(schema, list | tuple) and any(map(_refers, schema))


def _keeping_digits(schema: Schema) -> Schema:
    """A `number` is read as a float, unless it is an integer that a float could change."""
    if schema["type"] != "float":
        return schema
    near = {
        "lt": min(schema.get("lt", EXACT_FLOATS), EXACT_FLOATS),
        "gt": max(schema.get("gt", -EXACT_FLOATS), -EXACT_FLOATS),
    }
    far = calling("wrap", _whole, schema)
    return {"type": "union", "mode": "left_to_right", "choices": [(schema | near, MEMBER), (far, MEMBER)]}


def _whole(value: Any, validate: Callable[[Any], float]) -> Any:
    number = validate(value)
    return value if type(value) is int else number


def sendable(schema: Schema) -> Schema:
    """pydantic's own reading of what a program passes, but `json` must be JSON: a NaN would go as null."""
    return calling("plain", _only_json) if schema["type"] == "any" else schema


def _only_json(value: Any) -> Any:
    try:
        from_json(to_json(value), allow_inf_nan=False)
    except ValueError:
        raise PydanticCustomError("json", "JSON cannot hold this value") from None
    return value


def exact(schema: Schema) -> Schema:
    """The spec's own reading: nothing is converted, and in a union the first match wins."""
    match schema["type"]:
        case "int" | "float" | "str" | "bool":
            return schema | {"strict": True}
        case "literal" if isinstance(schema["expected"][0], int):
            return {"type": "chain", "steps": [{"type": "int", "strict": True}, schema]}
        case "list" | "dict":
            # A million bad items would otherwise cost a million error records.
            return schema | {"fail_fast": True}
        case "union":
            return schema | {"mode": "left_to_right", "choices": [(one, MEMBER) for one in schema["choices"]]}
        case "tagged-union":
            return _tagged(schema)
        case "function-before" if TAKES_INT in schema.get("metadata", ()):
            return dict(schema["schema"])
    return schema


def _tagged(schema: Schema) -> Schema:
    """Keep the tag's value out of an error's path and message."""
    lookup = schema["discriminator"]
    name, key = (lookup, lookup) if isinstance(lookup, str) else (lookup[0][0], lookup[-1][0])

    def tag(value: Any) -> str | None:
        found = value.get(key, value.get(name)) if isinstance(value, dict) else getattr(value, name, None)
        return MEMBER + found if isinstance(found, str) else None

    tags = ", ".join(schema["choices"])
    return schema | {
        "discriminator": tag,
        "choices": {MEMBER + value: variant for value, variant in schema["choices"].items()},
        "custom_error_type": "union_tag",
        "custom_error_message": f"Input should be an object whose {key!r} is one of: {tags}",
    }


def with_new_fields(schema: Schema) -> Schema:
    return schema | {"extra_behavior": "allow"} if schema["type"] == "model-fields" else schema


def with_new_values(schema: Schema) -> Schema:
    if CONSTRAINTS in schema.get("metadata", ()):
        return dict(schema["schema"])
    if schema["type"] == "literal":
        return {"type": "str" if isinstance(schema["expected"][0], str) else "int"}
    return with_new_fields({key: value for key, value in schema.items() if key not in _BOUNDS})


def with_new_variants(schema: Schema) -> Schema:
    """An object without one of the listed tags is read as an open record."""
    if schema["type"] != "tagged-union":
        return with_new_values(schema)
    schema = _tagged(schema)
    tag, known = schema["discriminator"], schema["choices"]
    other = calling("plain", Open.model_validate)

    def tag_or_other(value: Any) -> str | None:
        found: str | None = tag(value)
        return MEMBER if isinstance(value, dict) and found not in known else found

    return schema | {"discriminator": tag_or_other, "choices": known | {MEMBER: other}}


# A server may be newer than its client. The stricter rules go first so that unions resolve as they should.
CLIENT_RULES = (exact, with_new_fields, with_new_values, with_new_variants)


def field_errors(error: ValidationError, shape: Shape) -> list[FieldError]:
    """Where and why a value was refused, without the value."""
    if error.error_count() > 100 * MAX_REPORTED_ERRORS:
        return [{"field": "", "message": f"{error.error_count():,} fields are wrong or unknown"}]
    found = {
        (
            ".".join(str(step)[:200] for step in detail["loc"] if not str(step).startswith(MEMBER)),
            _MESSAGES.get(detail["type"], detail["msg"]),
        ): detail
        for detail in error.errors(include_url=False)
    }
    return [
        {"field": field, "message": message + _suggestion(detail, shape)}
        for (field, message), detail in list(found.items())[:MAX_REPORTED_ERRORS]
    ]


def _suggestion(detail: ErrorDetails, shape: Shape) -> str:
    """For text that is near one of an enum's values."""
    if detail["type"] != "literal_error" or not isinstance(detail["input"], str):
        return ""
    if not shape.secret_keys.isdisjoint(detail["loc"]):
        return ""
    from difflib import get_close_matches

    values = {quoted[1:-1].casefold(): quoted for quoted in _QUOTED.findall(detail["ctx"]["expected"])}
    near = get_close_matches(detail["input"][:200].casefold(), values, n=1)
    return f"; did you mean {values[near[0]]}?" if near else ""


def invalid(error: ValidationError, shape: Shape) -> InvalidInput:
    return InvalidInput(errors=field_errors(error, shape))
