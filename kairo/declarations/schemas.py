"""Reads a JSON Schema out of a prompt's file, and refuses one that could fail or mislead later."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlList, YamlMap
from kairo.kernel.schemas import dialect_of
from kairo.reading import Entry, one_of

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
# These apply a schema to the same value again, so a cycle through them never ends.
_IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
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
        faults = list(_shape_faults(owner.map[key])) or list(_reference_faults(owner, owner.map[key]))
    except (RecursionError, OverflowError):
        faults = [(owner.map.at(key), "it nests too deeply, or a pattern in it is too large")]
    for position, message in faults:
        owner.source.error(position, "bad-schema", f"'{key}' is not a usable JSON Schema: {message[:300]}")
    return None if faults else schema


def _shape_faults(schema: YamlMap) -> Iterator[tuple[Position, str]]:
    from jsonschema.exceptions import best_match

    named = schema.get("$schema", "")
    if not isinstance(named, str) or "draft-03" in named or "[" in named:
        yield schema.at("$schema"), "'$schema' must name draft 4 or later"
        return
    dialect = dialect_of(schema)
    for error in dialect(dialect.META_SCHEMA, format_checker=dialect.FORMAT_CHECKER).iter_errors(schema):
        cause = best_match([error])
        yield _position(schema, cause.absolute_path), cause.message


def _reference_faults(owner: Entry, root: YamlMap) -> Iterator[tuple[Position, str]]:
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import specification_with

    dialect = dialect_of(root)
    specification = specification_with(dialect.META_SCHEMA["$schema"])
    resolver = Registry().resolver_with_root(specification.create_resource(root))
    keywords = (*dialect.VALIDATORS, *_ANNOTATIONS)
    found = [root]
    for schema in found:
        found += [part for part in specification.subresources_of(schema) if isinstance(part, YamlMap)]
    leads_to: dict[int, list[int]] = {id(schema): [] for schema in found}
    for schema in found:
        for word, value in schema.items():
            if word in ("$id", "id", "$schema") and schema is not root:
                yield schema.at_key(word), f"'{word}' belongs at its top only"
            elif word in _REFERENCES:
                try:
                    target = resolver.lookup(value).contents if str(value).startswith("#") else None
                except (Unresolvable, ValueError, TypeError, AttributeError):
                    target = None
                if id(target) not in leads_to and not isinstance(target, bool):
                    yield schema.at(word), f"'{value}' is not one of its own schemas, and none is fetched"
                leads_to[id(schema)].append(id(target))
            elif word in _IN_PLACE:
                leads_to[id(schema)] += map(id, value if isinstance(value, list) else [value])
            elif word not in keywords and word != "id" and not word.startswith(("$", "x-")):
                message = f"JSON Schema has no keyword '{word}', so it checks nothing"
                owner.source.warning(schema.at_key(word), "unknown-keyword", message, one_of(word, keywords))
    try:
        TopologicalSorter(leads_to).prepare()
    except CycleError:
        yield root.position, "it refers to itself without end"


def _position(value: Any, path: Iterable[Any]) -> Position:
    position: Position = value.position
    for part in path:
        assert isinstance(value, (YamlMap, YamlList))
        position, value = value.at(part), value[part]
    return position
