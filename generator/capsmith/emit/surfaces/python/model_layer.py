"""The only use of datamodel-code-generator, whose model layer is not public API. Its version is pinned.

Its JSON Schema parser would only work out again, at four times the cost, the names and references that
`bind` has settled.
"""

from collections import defaultdict
from functools import cache
from typing import Any

from datamodel_code_generator.model.pydantic_v2 import BaseModel, DataModelField
from datamodel_code_generator.model.pydantic_v2.base_model import Constraints
from datamodel_code_generator.model.type_alias import TypeAlias, TypeAliasTypeBackport
from datamodel_code_generator.python_literal import PythonCode
from datamodel_code_generator.reference import Reference
from datamodel_code_generator.types import DataType

from capsmith.emit.python_source import docstring

__all__ = ["Declaration", "PythonCode", "alias_source", "annotated", "class_source", "field_source"]


class Declaration:
    """A field without its name and doc. Most of a spec's are equal, and each is rendered once."""

    def __init__(self, annotation: str, constraints: dict[str, Any], options: dict[str, Any]) -> None:
        self.annotation = annotation
        self.constraints = constraints
        self.options = options
        self._text = f"{annotation} {constraints} {options}"  # As values, 1, 1.0 and True would be equal.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Declaration) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)


@cache
def annotated(declaration: Declaration) -> str:
    return str(_field(declaration).annotated or declaration.annotation)


def field_source(name: str, doc: str, declaration: Declaration) -> str:
    line = f"{name}: {_source(BaseModel, declaration).partition('field: ')[2]}"
    return f"{line}\n    {docstring(doc, indent=4)}" if doc else line


def class_source(name: str, doc: str, fields: list[str], base: str) -> str:
    body = [docstring(doc, indent=4), *fields] if doc else fields or ["pass"]
    return "\n    ".join([f"class {name}({base}):", *body])


def alias_source(name: str, doc: str, value: Declaration, *, lazy: bool) -> str:
    """A lazy alias may mention names that are defined after it."""
    nameless = _source(TypeAliasTypeBackport if lazy else TypeAlias, value)
    line = nameless.replace("NAME", name, 2 if lazy else 1)
    return f"{line}\n{docstring(doc)}" if doc else line


def _source(kind: Any, declaration: Declaration) -> str:
    if declaration.constraints or declaration.annotation == "None":
        return _render(kind, declaration)
    # The rest does not depend on the type, so one rendering serves them all.
    untyped = _render(kind, Declaration("TYPE", {}, declaration.options))
    return untyped.replace("TYPE", declaration.annotation, 1)


@cache
def _render(kind: Any, declaration: Declaration) -> str:
    reference, fields = Reference(path="NAME", name="NAME"), [_field(declaration)]
    model = kind(reference=reference, fields=fields, extra_template_data=defaultdict(dict))
    return str(model.render()).strip()


def _field(declaration: Declaration) -> DataModelField:
    constraints = declaration.constraints
    return DataModelField(
        name="field",
        data_type=DataType(type=declaration.annotation),
        constraints=Constraints.model_validate(constraints) if constraints else None,
        nullable=False,
        use_annotated=True,
        **declaration.options,
    )
