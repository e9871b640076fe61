"""JSON Schema for inputs and outputs. No reference is fetched, and no problem repeats a value."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from kairo.kernel.json_values import parse_answer, to_json
from kairo.kernel.limits import MAX_PROBLEMS, Budget, TooLarge
from kairo.kernel.results import Checked, Problem

_RULES = {
    "enum": "must be one of {}",
    "const": "must be {}",
    "pattern": "must match {}",
    "format": "must have the format {}",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be above {}",
    "exclusiveMaximum": "must be below {}",
    "multipleOf": "must be a multiple of {}",
    "minLength": "must have a length of at least {}",
    "maxLength": "must have a length of at most {}",
    "minItems": "must have at least {} items",
    "maxItems": "must have at most {} items",
    "uniqueItems": "must not repeat an item",
    "anyOf": "must fit one of the schema's alternatives",
    "oneOf": "must fit exactly one of the schema's alternatives",
    "additionalProperties": "has a key that the schema does not allow",
    "unevaluatedProperties": "has a key that the schema does not allow",
}


class Schema:
    def __init__(self, document: dict[str, Any]) -> None:
        self.document = document

    @cached_property
    def names(self) -> frozenset[str]:
        """Every word of the schema. Any other key in a value is the caller's text, not to be repeated."""
        return frozenset(_words(self.document))

    def problems(self, value: Any, budget: Budget) -> list[Problem]:
        try:
            errors = list(islice(self._errors(value, budget), MAX_PROBLEMS))
        except (RecursionError, OverflowError):
            raise TooLarge("The value is too deep or too large to check against the schema.") from None
        found = dict.fromkeys(problem for error in errors for problem in self._explain(error))
        return list(found)[:MAX_PROBLEMS]

    def check(self, answer: Any, budget: Budget) -> Checked:
        """Check a model's answer. Text is read as JSON, unless the schema takes it as it is."""
        if not isinstance(answer, str):
            problems = self.problems(answer, budget)
            return Checked(not problems, answer, problems)
        as_text = self.problems(answer.strip(), budget)
        # Without a `type`, JSON Schema lets any text pass the rules for objects and lists.
        implied = "type" not in self.document and self.document.keys() & {"properties", "required", "items"}
        wants_text = not implied and not any(problem.code == "mistyped" for problem in as_text)
        try:
            value = parse_answer(answer)
        except ValueError as error:
            problems = as_text if wants_text else [Problem("", "not_json", f"is not JSON: {error}")]
            return Checked(not problems, answer.strip() if wants_text else None, problems)
        # Text keeps its quotation marks, and is not cut down to a quotation in a fence.
        if wants_text and isinstance(value, str) and not (as_text and answer.lstrip().startswith('"')):
            return Checked(not as_text, answer.strip(), as_text)
        problems = self.problems(value, budget)
        # An object that fails is never saved by being text too, as it would be under a schema with no type.
        if problems and wants_text and ("type" in self.document or not isinstance(value, (dict, list))):
            return Checked(not as_text, answer.strip(), as_text)
        return Checked(not problems, value, problems)

    @cached_property
    def _errors(self) -> Callable[[Any, Budget], Iterator[Any]]:
        from kairo.kernel.schema_validator import checker  # Slow to import, and most prompts have no schema.

        return checker(self.document)

    def _explain(self, error: Any) -> Iterator[Problem]:
        path = [str(part) if isinstance(part, int) or part in self.names else "*" for part in error.path]
        keyword, rule = error.validator, error.validator_value
        if keyword == "required":
            for key in rule:
                if key not in error.instance:
                    yield Problem(".".join([*path, key]), "missing", "is required")
        elif keyword == "type":
            wanted = rule if isinstance(rule, str) else " or ".join(rule)
            yield Problem(".".join(path), "mistyped", f"must be of type {wanted}")
        else:
            message = _RULES.get(keyword, f"breaks the schema's '{keyword}'" if keyword else "is not allowed")
            yield Problem(".".join(path), keyword or "not_allowed", message.format(to_json(rule)[:300]))


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _words(item)
