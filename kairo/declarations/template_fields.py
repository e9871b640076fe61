"""Finds names in a template that the input schema rules out, such as a misspelt field of a section's item."""

from collections.abc import Iterator, Mapping
from typing import Any

from kairo.kernel.schema_validator import resolve
from kairo.kernel.syntax import Scan, Tag

_SCALARS = ("string", "number", "integer", "boolean", "null")


class Fields:
    def __init__(self, input_schema: dict[str, Any]) -> None:
        self.root = input_schema

    def impossible(self, scan: Scan, outer: Mapping[str, Any]) -> Iterator[tuple[Tag, list[str]]]:
        """Each such tag, with the names that could stand there. `outer` has each declared name's schema."""
        scopes: list[Any] = [{"properties": outer, "additionalProperties": False}]
        for tag in scan.tags:
            if tag.sigil == "/":
                scopes.pop()
            elif tag.sigil not in ("!", "=", ">"):
                schema, choices = self._look_up(tag.name, scopes)
                if choices is not None:
                    yield tag, choices
                if tag.sigil == "#":
                    scopes.append(self._item(schema))
                elif tag.sigil == "^":
                    scopes.append(scopes[-1])

    def _look_up(self, path: str, scopes: list[Any]) -> tuple[Any, list[str] | None]:
        if path == ".":
            return scopes[-1], None
        name, *rest = path.split(".")
        choices: list[str] = []
        for scope in reversed(scopes):
            fields = self._closed_fields(scope)
            if fields is None or name in fields:
                schema = self._plain(scope).get("properties", {}).get(name)
                break
            choices += fields
        else:
            return None, choices
        for part in rest:
            fields = self._closed_fields(schema)
            if fields is not None and part not in fields:
                return None, list(fields)
            plain = self._plain(schema)
            schema = self._item(plain) if "items" in plain else plain.get("properties", {}).get(part)
        return schema, None

    def _item(self, schema: Any) -> Any:
        plain = self._plain(schema)
        return None if "prefixItems" in plain else plain.get("items", plain)

    def _closed_fields(self, schema: Any) -> Mapping[str, Any] | None:
        """None if the value may have any field."""
        plain = self._plain(schema)
        if plain.get("type") in _SCALARS:
            return {}
        if plain.get("additionalProperties") is False and "patternProperties" not in plain:
            fields: Mapping[str, Any] = plain.get("properties", {})
            return fields
        return None

    def _plain(self, schema: Any) -> dict[str, Any]:
        """Past references, and past the `anyOf` that makes a value nullable. Neither can loop."""
        match schema:
            case {"$ref": str(reference)} if "properties" not in schema:
                return self._plain(resolve(self.root, reference))
            case (
                {"anyOf": [one, {"type": "null"}]} | {"anyOf": [{"type": "null"}, one]} | {"allOf": [one]}
            ) if "properties" not in schema:
                return self._plain(one)
        return schema if isinstance(schema, dict) else {}
