"""The values that a prompt takes, and the check of what a request sends for them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, TypeAlias

from capsmith.runtime.portable.checks import is_number
from kairo.kernel.limits import MAX_PROBLEMS, Budget
from kairo.kernel.messages import conversation_faults
from kairo.kernel.results import Problem
from kairo.kernel.schemas import Schema

PlaceholderType: TypeAlias = Literal["string", "number", "boolean", "object", "array", "json", "messages"]

FITS: dict[PlaceholderType, Callable[[Any], bool]] = {
    "string": lambda value: isinstance(value, str),
    "number": is_number,
    "boolean": lambda value: isinstance(value, bool),
    "object": lambda value: isinstance(value, dict),
    "array": lambda value: isinstance(value, list),
    "json": lambda value: True,
    "messages": lambda value: isinstance(value, list),
}
# These fit for certain, which spares most values a call.
_USUAL = {"string": str, "number": int, "boolean": bool, "object": dict, "array": list}


def type_of(value: Any) -> PlaceholderType:
    return next(name for name, fits in FITS.items() if fits(value))


@dataclass(frozen=True)
class Placeholder:
    key: str
    type: PlaceholderType = "string"
    required: bool = False
    context_kind: str | None = None
    description: str = ""
    default: Any = None


class InvalidValues(Exception):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("; ".join(f"{one.field or 'values'} {one.message}" for one in problems) + ".")
        self.problems = problems
        self.missing = [problem.field for problem in problems if problem.code == "missing"]
        self.mistyped = [problem.field for problem in problems if problem.code == "mistyped"]


def bind(
    placeholders: Sequence[Placeholder],
    schema: Schema | None,
    values: Mapping[str, Any],
    context: Mapping[str, Any],
    budget: Budget,
) -> tuple[dict[str, Any], list[str], list[str]]:
    """Return the values to render, the optional keys without one, and the keys sent in vain."""
    bound, absent, problems, from_caller = {}, [], [], set()
    for placeholder in placeholders:
        key = placeholder.key
        if placeholder.context_kind is not None and key in context:
            from_caller.add(key)
            value = context[key]
        else:
            value = values.get(key)
        if value is None:
            value = placeholder.default
        if type(value) is _USUAL.get(placeholder.type):
            bound[key] = value
        elif value is None and placeholder.required:
            origin = ": it comes from the caller, who has none" if key in from_caller else ""
            problems.append(Problem(key, "missing", f"is required{origin}"))
        elif value is None:
            absent.append(key)
        elif FITS[placeholder.type](value):
            bound[key] = value
            if placeholder.type == "messages":
                faults = islice(conversation_faults(value), MAX_PROBLEMS)
                problems += [Problem(f"{key}.{path}", "mistyped", fault) for path, fault in faults]
        else:
            found = type_of(value)
            problems.append(Problem(key, "mistyped", f"must be of type {placeholder.type}, not {found}"))
    if schema is not None:
        # The caller's own values are none of the schema's business, unless it names them.
        judged = {
            key: value
            for key, value in {**values, **dict.fromkeys(from_caller), **bound}.items()
            if value is not None and (key not in from_caller or key in schema.names)
        }
        reported = {problem.field for problem in problems}
        problems += [found for found in schema.problems(judged, budget) if found.field not in reported]
    if problems:
        raise InvalidValues(problems)
    if not from_caller and values.keys() <= bound.keys():
        return bound, absent, []
    ignored = [key for key in values if key in from_caller or (key not in bound and key not in absent)]
    return bound, absent, ignored
