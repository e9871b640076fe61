"""Reads a JSON Schema out of a prompt's file, and refuses one that could fail or mislead later."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeAlias

from jsonschema.exceptions import best_match
from referencing.exceptions import Unresolvable

from capsmith.runtime.portable.patterns import matcher
from capsmith.source.diagnostics import Position, Source
from capsmith.source.yaml import YamlList, YamlMap
from kairo.kernel.schema_validator import REFERENCES, dialect_of, resolve
from kairo.yaml_entries import Entry, one_of

_Fault: TypeAlias = tuple[Position, str]

# These apply a schema to the same value again, so a cycle through them never ends.
_IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions")
_FOR_PARTS = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
)
_ANNOTATIONS = (
    *("title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly", "definitions"),
    *("then", "else", "minContains", "maxContains", "contentEncoding", "contentMediaType", "contentSchema"),
)


def read_schema(owner: Entry, key: str) -> dict[str, Any] | None:
    if key not in owner or not owner.entry(key, f"'{key}'").is_mapping:
        return None
    schema: dict[str, Any] | None = owner.json(key)
    if schema is None:
        return None
    try:
        faults = list(_faults(owner.source, owner.map[key]))
    except RecursionError:
        faults = [(owner.map.at(key), "it nests too deeply")]
    except ValueError:
        faults = [(owner.map.at(key), "its '$schema' or '$id' is not a URI")]
    for position, message in faults:
        owner.source.error(position, "bad-schema", f"'{key}' is not a usable JSON Schema: {message[:300]}")
    return None if faults else schema


def _faults(source: Source, root: YamlMap) -> Iterator[_Fault]:
    named = root.get("$schema", "")
    if not isinstance(named, str) or "draft-03" in named:
        yield root.at("$schema"), "'$schema' must name draft 4 or later"
        return
    dialect = dialect_of(root)
    keywords = (*dialect.VALIDATORS, *_ANNOTATIONS)
    leads_to: dict[int, list[int]] = {}
    # A reference can make a schema of any mapping, so each target is checked as the root is.
    starts = [root]
    for start in starts:
        if id(start) in leads_to:
            continue
        if faults := list(_shape_faults(dialect, start)):
            yield from faults
            return
        for schema in _with_subschemas(start):
            same_value = leads_to[id(schema)] = []
            yield from _pattern_faults(schema)
            for word, value in schema.items():
                if word in ("$id", "id", "$schema") and schema is not root:
                    yield schema.at_key(word), f"'{word}' belongs at its top only"
                elif word in REFERENCES:
                    if isinstance(target := _target(root, value), YamlMap):
                        starts.append(target)
                        same_value.append(id(target))
                    elif not isinstance(target, bool):
                        yield schema.at(word), f"'{value}' is not one of its own schemas, and none is fetched"
                elif word in _IN_PLACE:
                    same_value += map(id, value if isinstance(value, list) else [value])
                elif word not in keywords and word != "id" and not word.startswith(("$", "x-")):
                    message = f"JSON Schema has no keyword '{word}', so it checks nothing"
                    source.warning(schema.at_key(word), "unknown-keyword", message, one_of(word, keywords))
    try:
        TopologicalSorter(leads_to).prepare()
    except CycleError:
        yield root.position, "it refers to itself without end"


def _shape_faults(dialect: Any, schema: YamlMap) -> Iterator[_Fault]:
    for error in dialect(dialect.META_SCHEMA).iter_errors(schema):
        cause = best_match([error])
        cause = cause.context[0] if cause.context else cause  # "Fits no alternative" helps nobody.
        yield _position(schema, cause.absolute_path), cause.message


def _with_subschemas(schema: Any) -> Iterator[YamlMap]:
    if isinstance(schema, list):
        for item in schema:
            yield from _with_subschemas(item)
    elif isinstance(schema, YamlMap):
        yield schema
        for word, value in schema.items():
            if word in _BY_NAME and isinstance(value, dict):
                yield from _with_subschemas(list(value.values()))
            elif word in _IN_PLACE or word in _FOR_PARTS:
                yield from _with_subschemas(value)


def _pattern_faults(schema: YamlMap) -> Iterator[_Fault]:
    patterns = [(schema.at("pattern"), schema["pattern"])] if "pattern" in schema else []
    if isinstance(by_pattern := schema.get("patternProperties"), YamlMap):
        patterns += [(by_pattern.at_key(pattern), pattern) for pattern in by_pattern]
    for position, pattern in patterns:
        try:
            matcher(str(pattern))
        except ValueError:
            yield position, "this is no regular expression, or it looks ahead or refers back"


def _target(root: YamlMap, reference: Any) -> Any:
    if not str(reference).startswith("#"):
        return None
    try:
        return resolve(root, reference)
    except (Unresolvable, ValueError, TypeError, AttributeError):
        return None


def _position(value: Any, path: Iterable[Any]) -> Position:
    position: Position = value.position
    for part in path:
        assert isinstance(value, (YamlMap, YamlList))
        position, value = value.at(part), value[part]
    return position
