"""Rewriting pydantic's core schemas. The only module that uses a private argument of pydantic's.

Without `_use_prebuilt=False`, pydantic would reuse each model's own validator and ignore the rewriting.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from pydantic_core import SchemaSerializer, SchemaValidator

Schema: TypeAlias = dict[str, Any]
Rule: TypeAlias = Callable[[Schema], Schema]

_CHILDREN = ("schema", "items_schema", "values_schema", "keys_schema", "definitions", "choices", "fields")
# pydantic builds a schema by recursion, about twenty frames for each type on a chain of references.
_BUILD_RECURSION_LIMIT = 20_000
_building = threading.RLock()


@contextmanager
def deep_recursion() -> Iterator[None]:
    with _building:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _BUILD_RECURSION_LIMIT))
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)


def calling(mode: str, function: Callable[..., Any], schema: Schema | None = None) -> Schema:
    """A validator function: `before`, `after` or `wrap` round a schema, or `plain`."""
    own = {"type": f"function-{mode}", "function": {"type": "no-info", "function": function}}
    return own if schema is None else own | {"schema": schema}


def build_validator(core_schema: Any, rule: Rule) -> SchemaValidator:
    schema: Any = rewrite(core_schema, rule)
    config: Any = {"hide_input_in_errors": True, "allow_inf_nan": False}
    return SchemaValidator(schema, config, _use_prebuilt=False)


def build_serializer(core_schema: Any, rule: Rule) -> SchemaSerializer:
    def unrounded(one: Schema) -> Schema:
        # A float's own serializer would round the large integers that a `number` may hold.
        one = rule(one)
        return {"type": "any"} if one["type"] == "float" else one

    schema: Any = rewrite(core_schema, unrounded)
    return SchemaSerializer(schema, _use_prebuilt=False)


def rewrite(schema: Any, rule: Rule) -> Schema:
    copy = dict(schema)
    for key in _CHILDREN:
        child = copy.get(key)
        if isinstance(child, list):
            copy[key] = [rewrite(member, rule) for member in child]
        elif child is not None and key in ("choices", "fields"):
            copy[key] = {name: rewrite(member, rule) for name, member in child.items()}
        elif child is not None:
            copy[key] = rewrite(child, rule)
    # References must go on pointing at the outside of whatever the rule wraps round a schema.
    reference = copy.pop("ref", None)
    return rule(copy) if reference is None else {**rule(copy), "ref": reference}
