"""Types and fields in words."""

from capsmith.emit.surfaces.reference.markdown import cell, code, json_code, text
from capsmith.spec.model import Constant, Enum, Field, ListOf, MapOf, Named, OneOf, Primitive, Spec, TypeRef


def type_text(spec: Spec, ref: TypeRef) -> str:
    match ref:
        case Primitive(name):
            return name + _limits(ref)
        case ListOf(item):
            return f"list{_limits(ref)} of {_member(spec, item)}"
        case MapOf(value):
            return f"map of {_member(spec, value)}"
        case OneOf(members):
            return " or ".join(type_text(spec, member) for member in members)
        case Constant(value):
            return json_code(value)
        case Named(name):
            definition = spec.types[name]
            if definition.inline and isinstance(definition, Enum):
                return " or ".join(map(json_code, definition.values))
            return f"[{text(name)}](#type-{name.lower()})"


def row(spec: Spec, field: Field) -> str:
    cells = (code(field.key), type_text(spec, field.type), "yes" if field.required else "no", _notes(field))
    return f"| {' | '.join(map(cell, cells))} |"


def _notes(field: Field) -> str:
    parts = [text(field.doc)]
    if field.default is not None:
        parts.append(f"Default: {json_code(field.default.value)}.")
    if field.secret:
        parts.append("Secret.")
    if field.deprecated is not None:
        parts.append(f"**Deprecated.** {text(field.deprecated)}".strip())
    return " ".join(filter(None, parts))


def _member(spec: Spec, ref: TypeRef) -> str:
    return f"({type_text(spec, ref)})" if isinstance(ref, OneOf) else type_text(spec, ref)


def _limits(ref: Primitive | ListOf) -> str:
    limits = ", ".join([f"{keyword} {json_code(value)}" for keyword, value in ref.constraints])
    return f" ({limits})" if limits else ""
