"""What is known of a value, from its declaration and from how the template uses it."""

from dataclasses import dataclass, field
from typing import Any

from kairo.kernel.placeholders import FITS


@dataclass(eq=False)
class Shape:
    declared: str | None = None
    fields: dict[str, "Shape"] = field(default_factory=dict)
    items: "Shape | None" = None
    closed: bool = False  # It has no other fields.
    required: bool = False
    printed: bool = False
    tested: bool = False
    measured: bool = False

    @classmethod
    def of(cls, schema: Any) -> "Shape":
        if not isinstance(schema, dict):
            return cls()
        stated, properties, required = (schema.get(key) for key in ("type", "properties", "required"))
        types = [one for one in (stated if isinstance(stated, list) else [stated]) if one != "null"]
        kind = "number" if types == ["integer"] else next((name for name in FITS if types == [name]), None)
        shape = cls(kind, closed=schema.get("additionalProperties") is False)
        shape.items = cls.of(schema["items"]) if "items" in schema else None
        for name, rules in properties.items() if isinstance(properties, dict) else ():
            shape.fields[name] = cls.of(rules)
            shape.fields[name].required = isinstance(required, list) and name in required
        return shape

    @property
    def kind(self) -> str | None:
        """A value that is tested cannot be left as `json`: were it a list, its section would repeat."""
        if self.declared or self.items or self.fields:
            return self.declared or ("array" if self.items else "object")
        return (
            ("string" if self.printed else "array" if self.measured else "boolean") if self.tested else None
        )

    @property
    def item(self) -> "Shape":
        self.items = self.items or Shape()
        return self.items

    def at(self, path: tuple[str, ...]) -> "Shape":
        shape = self
        for name in path:
            is_index = name.isdecimal() and shape.kind != "object"
            shape = shape.item if is_index else shape.fields.setdefault(name, Shape())
        return shape
