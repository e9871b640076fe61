"""jsonschema's validator, with a bound on its work. Its own keywords backtrack, and compare in pairs."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

from jsonschema import FormatChecker, ValidationError
from jsonschema.validators import Draft202012Validator, extend, validator_for
from referencing import Registry
from referencing.jsonschema import specification_with

from capsmith.runtime.portable.checks import MEETS, TEXT_FORMATS, whole_as_int
from capsmith.runtime.portable.patterns import matcher
from kairo.kernel.limits import Budget

REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")

# A keyword takes several times as long as a template's tag.
_KEYWORD_COST = 5
_budget: ContextVar[Budget] = ContextVar("budget")
_resolve: ContextVar[Callable[[str], Any]] = ContextVar("resolve")


def _has_format(name: str, value: object) -> bool:
    return not isinstance(value, str) or TEXT_FORMATS[name].accepts(value)


# Only those that need no optional package, so that every installation gives the same verdict.
_FORMATS = FormatChecker(["email", "ipv4", "ipv6"])
for _name in ("date", "date-time", "uuid"):
    _FORMATS.checks(_name)(partial(_has_format, _name))


def dialect_of(document: dict[str, Any]) -> Any:
    return validator_for(document, default=Draft202012Validator)


def resolve(document: dict[str, Any], reference: str) -> Any:
    """The part of a schema that a reference points at. Raises `Unresolvable`."""
    resource = specification_with(dialect_of(document).META_SCHEMA["$schema"]).create_resource(document)
    return Registry().resolver_with_root(resource).lookup(reference).contents


def checker(document: dict[str, Any]) -> Callable[[Any, Budget], Iterator[Any]]:
    # With `$schema` left in, a reference to the root would go back to the validator without a budget.
    bare = {key: value for key, value in document.items() if key != "$schema"}
    validator = _bounded(dialect_of(document))(bare, registry=Registry(), format_checker=_FORMATS)
    targets = cache(partial(resolve, document))

    def errors(value: Any, budget: Budget) -> Iterator[Any]:
        _budget.set(budget)
        _resolve.set(targets)
        yield from validator.iter_errors(value)

    return errors


def _shared(keyword: str, json_type: str) -> Callable[..., Iterator[Exception]]:
    """A keyword that means what it does in a spec."""

    def check(validator: Any, wanted: Any, value: Any, schema: Any) -> Iterator[Exception]:
        if validator.is_type(value, json_type) and not MEETS[keyword](value, wanted):
            yield ValidationError("")

    return check


def _by_pattern(validator: Any, wanted: dict[str, Any], value: Any, schema: Any) -> Iterator[Exception]:
    for pattern, rules in wanted.items() if isinstance(value, dict) else ():
        for key in _matching(pattern, value):
            yield from validator.descend(value[key], rules, path=key)


def _additional(validator: Any, wanted: Any, value: Any, schema: Any) -> Iterator[Exception]:
    if isinstance(value, dict):
        yield from _others(validator, wanted, value, _named(value, schema))


def _unevaluated(validator: Any, wanted: Any, value: Any, schema: Any) -> Iterator[Exception]:
    if isinstance(value, dict):
        rest = {word: rule for word, rule in schema.items() if word != "unevaluatedProperties"}
        yield from _others(validator, wanted, value, _evaluated(validator, value, rest))


def _others(validator: Any, wanted: Any, value: dict[str, Any], taken: set[str]) -> Iterator[Exception]:
    others = [key for key in value if key not in taken]
    if wanted is not False:
        for key in others:
            yield from validator.descend(value[key], wanted, path=key)
    elif others:
        yield ValidationError("")


def _matching(pattern: str, value: dict[str, Any]) -> list[str]:
    _budget.get().spend(len(value))
    return list(filter(matcher(pattern), value))


def _named(value: dict[str, Any], schema: dict[str, Any]) -> set[str]:
    by_pattern = (_matching(pattern, value) for pattern in schema.get("patternProperties", ()))
    return set(schema.get("properties", ())).union(*by_pattern)


def _evaluated(validator: Any, value: dict[str, Any], schema: Any) -> set[str]:
    """The keys that a schema speaks of, itself or through those of its parts that apply."""

    def fits(part: Any) -> bool:
        return next(validator.descend(value, part), None) is None

    if not isinstance(schema, dict):
        return set()
    _budget.get().spend(_KEYWORD_COST + len(value))
    if "additionalProperties" in schema or "unevaluatedProperties" in schema:
        return set(value)
    parts = [_resolve.get()(schema[word]) for word in REFERENCES if word in schema]
    parts += [*schema.get("allOf", ()), *filter(fits, [*schema.get("anyOf", ()), *schema.get("oneOf", ())])]
    parts += [part for key, part in schema.get("dependentSchemas", {}).items() if key in value]
    if "if" in schema:
        parts += [schema["if"], schema.get("then")] if fits(schema["if"]) else [schema.get("else")]
    return _named(value, schema).union(*(_evaluated(validator, value, part) for part in parts))


_OWN = {
    "uniqueItems": _shared("uniqueItems", "array"),
    "multipleOf": _shared("multipleOf", "number"),
    "pattern": _shared("pattern", "string"),
    "patternProperties": _by_pattern,
    "additionalProperties": _additional,
    "unevaluatedProperties": _unevaluated,
}


@cache
def _bounded(dialect: Any) -> Any:
    def charged(name: str, check: Any) -> Any:
        def keyword(validator: Any, wanted: Any, value: Any, schema: Any) -> Any:
            pairs = len(value) ** 2 if name == "unevaluatedItems" and isinstance(value, list) else 0
            _budget.get().spend(_KEYWORD_COST + pairs // 100)
            return check(validator, wanted, value, schema)

        return keyword

    keywords = {name: charged(name, _OWN.get(name, check)) for name, check in dialect.VALIDATORS.items()}
    types = dialect.TYPE_CHECKER.redefine("integer", lambda _, value: type(whole_as_int(value)) is int)
    return extend(dialect, keywords, type_checker=types)  # type: ignore[no-untyped-call]
