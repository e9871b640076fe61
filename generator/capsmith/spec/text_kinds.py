"""What a piece of text may stand for, where a value travels as text: a path, a query, a form, a flag."""

from typing import Protocol

from capsmith.spec.constraints import is_exact
from capsmith.spec.model import NULL, Alternative, Constant, Enum, ListOf, Primitive, TypeRef

_OWN_KINDS = ("integer", "number", "boolean", "json", "file")
# Text of a fixed form. In a union it must not stop a later member from reading "5" as a number.
_FORMED = "formed"


class Types(Protocol):
    """A finished spec, or the binder while the spec is being read."""

    def alternatives(self, ref: TypeRef) -> list[Alternative]: ...


def text_items(types: Types, ref: TypeRef) -> list[Alternative]:
    """What one text may be: the value itself, or an item of its list."""
    opened = (
        types.alternatives(one.item) if isinstance(one, ListOf) else [one] for one in types.alternatives(ref)
    )
    return [item for items in opened for item in items if item != NULL]


def reads(types: Types, ref: TypeRef) -> tuple[str, bool]:
    """The kinds for the runtime's `from_text`, and whether the value is a list of such texts."""
    alternatives = types.alternatives(ref)
    many = any(isinstance(found, ListOf) for found in alternatives)
    items = text_items(types, ref)
    kinds = sorted(map(_kind, items), key=lambda kind: kind == _FORMED)
    if any(isinstance(item, Primitive) and is_exact(item) for item in items):
        # Beside a decimal, digits stay text: reading them as a number could round them.
        kinds = [kind for kind in kinds if kind not in ("integer", "number")]
    lists_only = all(isinstance(found, ListOf) for found in alternatives if found != NULL)
    if many and not lists_only and "json" in kinds:
        # One text of JSON could be an item or the whole value, so it is always the whole.
        return "json", False
    if "string" in kinds:  # Any text is a string, so a record after it could never be given.
        kinds.sort(key=lambda kind: kind != "json")
    return " ".join(dict.fromkeys("string" if kind == _FORMED else kind for kind in kinds)) or "string", many


def _kind(found: Alternative) -> str:
    match found:
        case Primitive(name) if name in _OWN_KINDS:
            return name
        case Primitive("string", ()):
            return "string"
        case Enum(values=[int(), *_]):
            return "integer"
        case Primitive() | Enum() | Constant():
            return _FORMED
    return "json"
