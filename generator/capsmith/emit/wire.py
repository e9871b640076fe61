"""The wire plan as every surface writes it out: by its own names, without what has its default."""

from dataclasses import fields
from typing import Any

from capsmith.runtime.portable.wire import Paging, Parameter, Wire
from capsmith.spec.binding import plan_parameter
from capsmith.spec.model import Error, Spec

_DEFAULTS: dict[type, dict[str, Any]] = {
    Wire: {field.name: field.default for field in fields(Wire)},
    **{kind: dict.fromkeys(kind._fields) | kind._field_defaults for kind in (Parameter, Paging)},
}


def describe(plan: Wire | Parameter | Paging) -> dict[str, Any]:
    return {
        name: _described(name, value)
        for name, default in _DEFAULTS[type(plan)].items()
        if (value := getattr(plan, name)) != default
    }


def _described(name: str, value: Any) -> Any:
    if isinstance(value, Paging):
        return describe(value)
    return [describe(each) for each in value] if name in ("parameters", "output_headers") else value


def describe_error_headers(spec: Spec, error: Error) -> list[dict[str, Any]]:
    members = spec.error_fields(error)
    return [describe(plan_parameter(spec, one, "header")) for one in members if one.location == "header"]
