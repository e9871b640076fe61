"""JSON Schema for inputs and outputs. No reference is fetched, and no problem repeats a value."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from datetime import datetime
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import Any

from pydantic_core import SchemaValidator, core_schema

from kairo.kernel.limits import MAX_PROBLEMS, Budget, TooLarge
from kairo.kernel.results import Checked, Problem
from kairo.kernel.values import identity, parse_answer, to_json

# A keyword takes several times as long as a template's tag.
_KEYWORD_COST = 5
_budget: ContextVar[Budget] = ContextVar("budget")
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
}


class Schema:
    def __init__(self, document: dict[str, Any]) -> None:
        self.document = document

    @cached_property
    def names(self) -> frozenset[str]:
        """Every word of the schema. Any other key in a value is the caller's text, not to be repeated."""
        return frozenset(_words(self.document))

    def problems(self, value: Any, budget: Budget) -> list[Problem]:
        _budget.set(budget)
        try:
            errors = list(islice(self._validator.iter_errors(value), MAX_PROBLEMS))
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
        problems = self.problems(value, budget)
        # An object that fails is never saved by being text too, as it would be under a schema with no type.
        if problems and wants_text and ("type" in self.document or not isinstance(value, (dict, list))):
            return Checked(not as_text, answer.strip(), as_text)
        return Checked(not problems, value, problems)

    @cached_property
    def _validator(self) -> Any:
        from referencing import Registry  # Slow to import, like jsonschema, and most prompts have no schema.

        dialect = dialect_of(self.document)
        # With `$schema` left in, a reference to the root would go back to the validator without a budget.
        document = {key: value for key, value in self.document.items() if key != "$schema"}
        return _bounded(dialect)(document, registry=Registry(), format_checker=_formats())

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


def dialect_of(document: dict[str, Any]) -> Any:
    from jsonschema.validators import Draft202012Validator, validator_for

    return validator_for(document, default=Draft202012Validator)


@lru_cache(maxsize=1000)
def matcher(pattern: str) -> Callable[[str], bool]:
    """Matches in linear time, where `re` could be made to take for ever. Raises `SchemaError`."""
    return SchemaValidator(
        core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
    ).isinstance_python


@cache
def _formats() -> Any:
    from jsonschema import FormatChecker

    # Only those that need no optional package, so that every installation gives the same verdict.
    checker = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
    checker.checks("date-time", ValueError)(
        lambda value: not isinstance(value, str) or datetime.fromisoformat(value.upper()).tzinfo is not None
    )
    return checker


@cache
def _bounded(dialect: Any) -> Any:
    from jsonschema import ValidationError
    from jsonschema.validators import extend

    def unique(validator: Any, wanted: bool, value: Any, schema: Any) -> Iterator[Exception]:
        # The library compares every pair of objects.
        if wanted and isinstance(value, list) and len(set(map(identity, value))) < len(value):
            yield ValidationError("")

    def pattern(validator: Any, wanted: str, value: Any, schema: Any) -> Iterator[Exception]:
        if isinstance(value, str) and not matcher(wanted)(value):
            yield ValidationError("")

    def charged(check: Any) -> Any:
        def keyword(*arguments: Any) -> Any:
            _budget.get().spend(_KEYWORD_COST)
            return check(*arguments)

        return keyword

    keywords = {**dialect.VALIDATORS, "uniqueItems": unique, "pattern": pattern}
    return extend(dialect, {name: charged(check) for name, check in keywords.items()})  # type: ignore[no-untyped-call]


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _words(item)
