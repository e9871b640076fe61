"""A step's conditions. They are data: nothing is evaluated as code."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from capsmith.runtime.portable.checks import is_number, json_identity
from kairo.kernel.json_values import descend


def _equal(found: Any, wanted: Any) -> bool:
    return isinstance(found, (dict, list)) == isinstance(wanted, (dict, list)) and (
        json_identity(found) == json_identity(wanted)
    )


def _contains(found: Any, wanted: Any) -> bool:
    if isinstance(found, list):
        return any(_equal(item, wanted) for item in found)
    return isinstance(found, (str, dict)) and isinstance(wanted, str) and wanted in found


def _numeric(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda found, wanted: is_number(found) and compare(found, wanted)


ORDERINGS = {"above": operator.gt, "at_least": operator.ge, "below": operator.lt, "at_most": operator.le}
TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "equals": _equal,
    "not_equals": lambda found, wanted: not _equal(found, wanted),
    "in": lambda found, wanted: _contains(wanted, found),
    "contains": _contains,
    "exists": lambda found, wanted: (found is not None) == wanted,
    **{name: _numeric(compare) for name, compare in ORDERINGS.items()},
}


def holds(condition: Mapping[str, Any], values: dict[str, Any]) -> bool:
    """Whether every test in the condition passes. An empty one always does."""
    found = descend(values, condition["path"].split(".")) if "path" in condition else None
    return (
        all(TESTS[test](found, wanted) for test, wanted in condition.items() if test in TESTS)
        and all(holds(part, values) for part in condition.get("all", ()))
        and ("any" not in condition or any(holds(part, values) for part in condition["any"]))
        and not ("not" in condition and holds(condition["not"], values))
    )
