"""Types as Python annotations, and the imports that those need."""

from collections.abc import Collection, Iterable

from capsmith.emit.python_source import import_from, literal
from capsmith.runtime.portable import types
from capsmith.spec.model import (
    NULL,
    Constant,
    Field,
    ListOf,
    MapOf,
    Named,
    OneOf,
    Primitive,
    Spec,
    TypeRef,
)
from capsmith.spec.python_names import python_name, python_type

PYTHON_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "decimal": "Decimal",
    "boolean": "bool",
    "date": "Date",
    "datetime": "DateTime",
    "uuid": "UUID",
    "bytes": "Bytes",
    "file": "File",
    "json": "Any",
    "null": "None",
}
_IN_IMPORTED_APIS = {"datetime": "LenientDateTime", "bytes": "LenientBytes"}
_BUILT_INS = {"str", "int", "float", "bool", "list", "dict"}
_ABSTRACT = {"AsyncGenerator", "AsyncIterable", "Awaitable", "Generator", "Iterable"}
_TYPING = {"TYPE_CHECKING", "Annotated", "Any", "Literal", "Protocol", "TypeAlias"}
_CORE = set(types.__all__)
# The generated names add only validation, so a handler can use these: each with its module.
PLAIN_TYPES = {
    "Any": ("typing", "Any"),
    "Bytes": ("", "bytes"),
    "Date": ("datetime", "date"),
    "DateTime": ("datetime", "datetime"),
    "Decimal": ("decimal", "Decimal"),
    "LenientBytes": ("", "bytes"),
    "LenientDateTime": ("datetime", "datetime"),
    "UUID": ("uuid", "UUID"),
}


class Annotations:
    """Writes the annotations of one module, as a type checker needs them: without constraints.

    `taken` are the names that the module's classes give to their own members, and so hide.
    """

    def __init__(self, spec: Spec, taken: Collection[str] = ()) -> None:
        self.spec = spec
        self.used: set[str] = set()
        self._taken = taken
        self._models = "_models" if "models" in taken else "models"

    def use(self, name: str) -> str:
        if name in _BUILT_INS and name in self._taken:
            return f"{self.use('_builtins')}.{name}"
        # The spec's own classes keep their names, such as `Decimal`, and the import steps aside.
        if name in _CORE and python_type(name) == name and name in self.spec.class_names:
            name = f"_{name}"
        self.used.add(name)
        return name

    def model(self, class_name: str) -> str:
        return f"{self.use(self._models)}.{class_name}"

    def named(self, name: str) -> str:
        return self.model(python_name(self.spec.types[name]))

    def of(self, ref: TypeRef) -> str:
        match ref:
            case Primitive(name):
                lenient = self.spec.service.imported and _IN_IMPORTED_APIS.get(name)
                return self.use(lenient or PYTHON_TYPES[name])
            case Named(name):
                return self.named(name)
            case ListOf(item):
                return f"{self.use('list')}[{self.of(item)}]"
            case MapOf(value):
                return f"{self.use('dict')}[{self.use('str')}, {self.of(value)}]"
            case Constant(value):
                return self.literals([value])
        return self.union(ref)

    def union(self, ref: OneOf) -> str:
        # Python cannot evaluate `None | None`, which an alias of null would lead to.
        nulls = [one for one in ref.members if self.spec.alternatives(one) == [NULL]]
        others = [self.of(one) for one in ref.members if one not in nulls]
        return " | ".join([*self.choice(list(dict.fromkeys(others))), *(["None"] if nulls else [])])

    def choice(self, members: list[str]) -> list[str]:
        return members

    def literals(self, values: Iterable[str | int]) -> str:
        return f"{self.use('Literal')}[{', '.join(map(literal, values))}]"

    def or_none(self, field: Field) -> str:
        written = self.of(field.type)
        return written if self.spec.nullable(field.type) else f"{written} | None"

    def omittable(self, field: Field) -> bool:
        """Whether None can stand for absent, because the field has neither null nor a default."""
        return not field.required and field.default is None and not self.spec.nullable(field.type)

    def standard_imports(self) -> list[str]:
        return [
            "import builtins as _builtins" if "_builtins" in self.used else "",
            import_from("collections.abc", self.used & _ABSTRACT),
            import_from("typing", self.used & _TYPING),
        ]

    def library_imports(self) -> list[str]:
        return [
            import_from("pydantic", self.used & {"Field"}),
            import_from("typing_extensions", self.used & {"TypeAliasType"}),
        ]

    def models_import(self, package: str) -> str:
        alias = "" if self._models == "models" else " as _models"
        return f"from {package} import models{alias}" if self._models in self.used else ""

    def core_import(self, package: str) -> str:
        module = f"{package}_core.types"
        renamed = [
            f"from {module} import {name} as _{name}" for name in sorted(_CORE) if f"_{name}" in self.used
        ]
        return "\n".join(filter(None, [import_from(module, self.used & _CORE), *renamed]))


def import_block(*sections: Iterable[str]) -> str:
    """Sections of imports with a blank line between them. Empty lines and sections are left out."""
    return "\n\n".join(filter(None, ("\n".join(filter(None, section)) for section in sections)))
