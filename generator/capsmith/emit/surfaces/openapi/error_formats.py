"""The responses of a capability with an `error_format`, beside its problem documents."""

from collections.abc import Mapping
from typing import Any

from capsmith.emit.json_schema import Schema
from capsmith.runtime.portable.wire import MEDIA_TYPES


def with_error_format(responses: dict[str, Any], declared: Mapping[str, Any]) -> dict[str, Any]:
    foreign = {
        declared.get("media_type", MEDIA_TYPES["json"]): {"schema": _schema(declared["body"], declared)}
    }
    return {
        status: one | {"content": foreign | one["content"]} if "content" in one else one
        for status, one in responses.items()
    }


def _schema(template: Any, declared: Mapping[str, Any]) -> Schema:
    match template:
        case dict():
            properties = {key: _schema(value, declared) for key, value in template.items()}
            return {"type": "object", "properties": properties, "required": list(properties)}
        case [_, *_]:
            return {"type": "array", "prefixItems": [_schema(item, declared) for item in template]}
        case "$status":
            return {"type": "integer"}
        case "$code":
            codes = list(dict.fromkeys(declared.get("codes", {}).values()))
            if "other_code" in declared:
                return {"enum": list(dict.fromkeys([*codes, declared["other_code"]]))}
            return {"type": "string" if all(type(code) is str for code in codes) else ["string", "integer"]}
        case str() if template.startswith("$"):
            return {"type": "string"}
    return {"const": template}
