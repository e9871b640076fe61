"""Scalar schemas, enums and the bounds on values."""

import math
from typing import Any

from capsmith.importer.composition import merged
from capsmith.importer.document import Document
from capsmith.importer.nodes import Node, own_keys, sequence, text
from capsmith.spec.constraints import admits_nothing, check_pattern
from capsmith.spec.model import Constraints, Primitive, PrimitiveName
from capsmith.spec.scalars import FORMATTED_TEXT, SCALARS

# Raw bytes. Whether that makes a file depends on how the value travels.
BINARY = Primitive("string", (("format", "binary"),))
INT64 = ("format", "int64")
_FORMATS = {format: name for name, format in FORMATTED_TEXT.items()}
_KINDS = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
# From these on, a bound only restates the size of someone's integer type.
_LARGEST_COUNT = 2**31 - 2
_LARGEST_BOUND = 2**63 - 1


def kind_of(value: Any) -> PrimitiveName:
    return _KINDS.get(type(value), "json")


def listed_values(parts: list[Node], types: list[str]) -> list[Any] | None:
    """The values that every `enum` and `const` allows; None if there is neither."""
    allowed: dict[tuple[PrimitiveName, Any], Any] | None = None
    for part in parts:
        if values := [part["const"]] if "const" in part else sequence(part, "enum"):
            typed = [_as_declared(value, types) for value in values]
            own = {(kind_of(v), id(v) if kind_of(v) == "json" else v): v for v in typed}
            allowed = {key: value for key, value in own.items() if key in (allowed or ())} or own
    return None if allowed is None else list(allowed.values())


def _as_declared(value: Any, types: list[str]) -> Any:
    """YAML makes numbers and booleans of unquoted words, and authors quote numbers."""
    kind = kind_of(value)
    if types == ["string"] and kind in ("boolean", "integer", "number"):
        return str(value).lower()
    if types == ["integer"] and kind == "string" and value.isascii() and value.isdigit() and len(value) < 99:
        return int(value)
    return value


def string(document: Document, parts: list[Node]) -> Primitive:
    schema = merged(parts)
    form = text(schema, "format")
    if form == "decimal":
        return Primitive("decimal", _decimal_constraints(document, schema))
    if form in _FORMATS or schema.get("contentEncoding") == "base64":
        document.leave_unchecked(parts[-1], "pattern", "minLength", "maxLength")
        return Primitive(_FORMATS.get(form, "bytes"))
    raw = text(schema, "contentMediaType") and "json" not in text(schema, "contentMediaType")
    if form in ("binary", "file") or schema.get("contentEncoding", raw and "binary") == "binary":
        return BINARY
    found: dict[str, Any] = _counts(document, parts, "minLength", "maxLength")
    if form.isidentifier() or form.replace("-", "").isalnum():
        found["format"] = form
    for part in parts:
        if pattern := text(part, "pattern") or text(part, "x-capsmith-pattern"):
            try:
                check_pattern(pattern)
            except ValueError as error:
                document.widen(part, f"this pattern is not checked: {error}", "pattern")
            else:
                found["pattern"] = pattern
    return Primitive("string", _sorted(found))


def _decimal_constraints(document: Document, schema: Node) -> Constraints:
    """Only Capsmith's own documents state them, since JSON Schema has no bounds for text."""
    return _sorted(own_keys(schema, *SCALARS["decimal"].keywords)) if document.is_own else ()


def number(document: Document, parts: list[Node], kind: PrimitiveName) -> Primitive:
    if document.is_own:
        keywords = (*_BOUNDS, "multipleOf", "format")
        return Primitive(kind, _sorted({k: v for k, v in merged(parts).items() if k in keywords}))
    whole = kind == "integer"
    found: dict[str, Any] = _bound(parts, "minimum", 1, whole) | _bound(parts, "maximum", -1, whole)
    step = _finite(merged(parts).get("multipleOf"))
    if step and step > 0 and (not whole or isinstance(step, int)):
        found["multipleOf"] = step
    if admits_nothing(found, whole):
        document.widen(parts[-1], "no number lies within these bounds, so they are left out", *_BOUNDS)
        found = {}
    if whole and _is_wide(merged(parts)):
        found.update([INT64])
    return Primitive(kind, _sorted(found))


def _is_wide(schema: Node) -> bool:
    """Whether it may pass 2^53, which TypeScript has to be told."""
    bounds = [schema.get(keyword) for keyword in _BOUNDS]
    return text(schema, "format") in ("int64", "uint64", "long") or any(
        kind_of(bound) in ("integer", "number") and abs(bound) >= 2**53 for bound in bounds if bound
    )


def list_constraints(document: Document, parts: list[Node]) -> Constraints:
    unique = {"uniqueItems": True} if merged(parts).get("uniqueItems") is True else {}
    return _sorted(_counts(document, parts, "minItems", "maxItems") | unique)


def _bound(parts: list[Node], inclusive: str, sign: int, whole: bool) -> dict[str, float]:
    """The tightest bound on one side. In 3.0 the exclusive keyword is a flag, in 3.1 a number."""
    exclusive = f"exclusive{inclusive.title()}"
    bounds = [
        (sign * value, keyword == exclusive or part.get(exclusive) is True)
        for part in parts
        for keyword in (inclusive, exclusive)
        if (value := _finite(part.get(keyword))) is not None
    ]
    if not bounds:
        return {}
    value, strict = max(bounds)
    if whole and not isinstance(value, int):
        value, strict = math.ceil(value), False
    return {exclusive if strict else inclusive: sign * value}


def _finite(value: Any) -> float | None:
    if kind_of(value) not in ("integer", "number") or not abs(value) < _LARGEST_BOUND:
        return None
    return int(value) if value == int(value) else float(value)


def _counts(document: Document, parts: list[Node], least: str, most: str) -> dict[str, int]:
    found: dict[str, int] = {}
    for keyword, tightest in ((least, max), (most, min)):
        for part in parts:
            if keyword in part and isinstance(n := _finite(part[keyword]), int) and 0 <= n <= _LARGEST_COUNT:
                found[keyword] = tightest(n, found.get(keyword, n))
    if found.get(least) == 0 and not document.is_own:
        del found[least]
    if found.get(least, 0) > found.get(most, math.inf):
        document.widen(parts[-1], f"{least} is above {most}, so both are left out", least, most)
        return {}
    return found


def _sorted(constraints: dict[str, Any]) -> Constraints:
    return tuple(sorted(constraints.items()))
