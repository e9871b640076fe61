"""Reads `error_format`: the shape of a capability's errors under somebody else's protocol."""

import math
from collections.abc import Collection
from typing import Any

from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlList, YamlMap
from capsmith.spec import grammar
from capsmith.spec.reader import Reader, describe
from capsmith.spec.routes import Route

_VARIABLES = ("$code", "$detail", "$status", "$title")


def read_error_format(
    reader: Reader, capability: YamlMap, route: Route, errors: Collection[str]
) -> dict[str, Any] | None:
    """As plain JSON, under the keys that the spec gives."""
    if "error_format" not in capability:
        return None
    position = capability.at("error_format")
    node = reader.subsection(capability, "error_format", grammar.ERROR_FORMAT)
    variables = (*_VARIABLES, *(f"$path.{name}" for name in route.placeholders))

    def template(value: Any, position: Position) -> Any:
        if isinstance(value, YamlMap):
            return {key: template(item, value.at(key)) for key, item in value.items()}
        if isinstance(value, YamlList):
            return [template(item, value.at(index)) for index, item in enumerate(value)]
        if isinstance(value, str) and value.startswith("$") and value not in variables and route.valid:
            reader.unknown(position, "value", value, variables)
        elif isinstance(value, float) and not math.isfinite(value):
            reader.error(position, "bad-value", f"JSON has no {describe(value)}")
        return value

    declared = dict(node, body=template(node.get("body"), position))
    if "codes" in node:
        declared["codes"] = {}
        for code, theirs, at in reader.entries(node["codes"], "error", grammar.NAME):
            if code not in errors:
                reader.unknown(at, "error", code, errors)
            declared["codes"][code] = reader.value(theirs, grammar.FOREIGN_CODE, at, f"the code for '{code}'")
    return declared
