"""Annotations that pydantic validates by. datamodel-code-generator writes their constraints."""

from typing import Any

from capsmith.emit.python_source import literal
from capsmith.emit.surfaces.python.annotations import Annotations
from capsmith.emit.surfaces.python.model_layer import Declaration, annotated
from capsmith.runtime.portable.patterns import for_pydantic
from capsmith.spec.constraints import is_exact
from capsmith.spec.model import ListOf, Primitive, TypeRef

# `format` is a hint, and `Unique` stands for `uniqueItems`.
_UNCHECKED = ("format", "uniqueItems")


def _is_float(ref: TypeRef) -> bool:
    return isinstance(ref, Primitive) and ref.name == "number"


class CheckedAnnotations(Annotations):
    def of(self, ref: TypeRef) -> str:
        written, constraints = self.apart(ref)
        return annotated(self.field(written, constraints, required=True)) if constraints else written

    def apart(self, ref: TypeRef) -> tuple[str, dict[str, Any]]:
        """The annotation, and the outermost constraints, which it leaves for a field to state."""
        written = super().of(ref)
        constraints = dict(ref.constraints) if isinstance(ref, Primitive | ListOf) else {}
        if "pattern" in constraints:
            constraints["pattern"] = for_pydantic(str(constraints["pattern"]))
        own = [key for key in constraints if is_exact(ref) or (key == "multipleOf" and _is_float(ref))]
        if own:
            stated = ", ".join(f"{key}={literal(constraints.pop(key))}" for key in own)
            written = f"{self.use('Annotated')}[{written}, {self.use('Meets')}({stated})]"
        if constraints.get("uniqueItems"):
            written = f"{self.use('Annotated')}[{written}, {self.use('Unique')}]"
        return written, {key: value for key, value in constraints.items() if key not in _UNCHECKED}

    def choice(self, members: list[str]) -> list[str]:
        if len(members) < 2:
            return members
        return [f"{self.use('Annotated')}[{' | '.join(members)}, {self.use('Choice')}()]"]

    def field(self, annotation: str, constraints: dict[str, Any], **options: Any) -> Declaration:
        optional_null = annotation == "None" and not options["required"]  # Written as `Field(None)`.
        if optional_null or constraints or options.get("alias") or options.get("extras"):
            self.used |= {"Annotated", "Field"}
        return Declaration(annotation, constraints, options)
