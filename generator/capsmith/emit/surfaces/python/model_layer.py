"""The only use of datamodel-code-generator, whose model layer is not public API. Its version is pinned.

Its JSON Schema parser would only work out again, at four times the cost, the names and references that
`bind` has settled.
"""

from collections import defaultdict
from typing import Any

from datamodel_code_generator.model.pydantic_v2 import BaseModel, DataModelField
from datamodel_code_generator.model.pydantic_v2.base_model import Constraints
from datamodel_code_generator.model.type_alias import TypeAlias, TypeAliasTypeBackport
from datamodel_code_generator.python_literal import PythonCode
from datamodel_code_generator.reference import Reference
from datamodel_code_generator.types import DataType

__all__ = ["DataModelField", "PythonCode", "alias_source", "class_source", "model_field"]


def model_field(annotation: str, constraints: dict[str, Any], **options: Any) -> DataModelField:
    return DataModelField(
        data_type=DataType(type=annotation),
        constraints=Constraints.model_validate(constraints) if constraints else None,
        nullable=False,
        use_annotated=True,
        use_field_description=True,
        **options,
    )


def class_source(name: str, doc: str, fields: list[DataModelField], base: str) -> str:
    return _source(BaseModel, name, doc, fields, custom_base_class=base)


def alias_source(name: str, doc: str, value: DataModelField, *, lazy: bool) -> str:
    """A lazy alias may mention names that are defined after it."""
    return _source(TypeAliasTypeBackport if lazy else TypeAlias, name, doc, [value])


def _source(kind: Any, name: str, doc: str, fields: list[DataModelField], **options: Any) -> str:
    model = kind(
        reference=Reference(path=name, name=name),
        fields=fields,
        description=doc or None,
        extra_template_data=defaultdict(dict, {"#all#": {"use_single_line_docstring": True}}),
        **options,
    )
    return str(model.render())
