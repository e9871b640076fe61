"""Annotations that pydantic validates by. datamodel-code-generator writes their constraints."""

from typing import Any

from capsmith.emit.surfaces.python.annotations import Annotations
from capsmith.emit.surfaces.python.model_layer import DataModelField, model_field
from capsmith.runtime.portable.patterns import for_pydantic
from capsmith.spec.model import ListOf, Primitive, TypeRef

# `format` is a hint, and `Unique` stands for `uniqueItems`.
_UNCHECKED = ("format", "uniqueItems")


class CheckedAnnotations(Annotations):
    def of(self, ref: TypeRef) -> str:
        written, constraints = self.apart(ref)
        return (
            str(self.field(written, constraints, required=True).annotated or written)
            if constraints
            else written
        )

    def apart(self, ref: TypeRef) -> tuple[str, dict[str, Any]]:
        """The annotation, and the outermost constraints, which it leaves for a field to state."""
        written = super().of(ref)
        constraints = dict(ref.constraints) if isinstance(ref, Primitive | ListOf) else {}
        if "pattern" in constraints:
            constraints["pattern"] = for_pydantic(str(constraints["pattern"]))
        # pydantic's own check of a float's step refuses some large amounts of whole cents.
        if "multipleOf" in constraints and not (isinstance(ref, Primitive) and ref.name == "integer"):
            step = f"{self.use('MultipleOf')}({constraints.pop('multipleOf')})"
            written = f"{self.use('Annotated')}[{written}, {step}]"
        if constraints.get("uniqueItems"):
            written = f"{self.use('Annotated')}[{written}, {self.use('Unique')}]"
        return written, {key: value for key, value in constraints.items() if key not in _UNCHECKED}

    def choice(self, members: list[str]) -> list[str]:
        if len(members) < 2:
            return members
        return [f"{self.use('Annotated')}[{' | '.join(members)}, {self.use('Choice')}()]"]

    def field(self, annotation: str, constraints: dict[str, Any], **options: Any) -> DataModelField:
        optional_null = annotation == "None" and not options["required"]  # Written as `Field(None)`.
        if (
            optional_null
            or constraints
            or options.get("alias")
            or options.get("extras", {}).keys() - {"description"}
        ):
            self.used |= {"Annotated", "Field"}
        return model_field(annotation, constraints, **options)
