"""How an answer differs from an example."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from capsmith.runtime.portable.checks import TEXT_FORMATS
from capsmith.spec.model import (
    FILE,
    Alternative,
    Capability,
    Example,
    ListOf,
    MapOf,
    Primitive,
    Spec,
    TypeRef,
)
from capsmith.spec.scalars import FORMATTED_TEXT
from capsmith.verify.steps import Answer

_EXCERPT_LENGTH = 200


def difference(spec: Spec, capability: Capability, example: Example, answer: Answer) -> str:
    """Empty if the example holds."""
    if answer.fault:
        return answer.fault
    expected = f"the error {example.error}" if example.error else "an answer"
    if problem := answer.problem:
        if problem.get("code") == example.error:
            return ""
        causes = problem.get("errors", []) if problem.get("code") == "invalid_input" else []
        # The detail of an internal error only points at the log.
        detail = f"\n{answer.log}" if answer.log else f": {problem.get('detail', '')}"
        lines = [f"expected {expected}, got the error {problem.get('code')}{detail}"]
        return "\n".join(lines + [f"{cause['field'] or 'input'}: {cause['message']}" for cause in causes])
    if example.error:
        return f"expected {expected}, but the call succeeded"
    if example.output is None or capability.output is None:
        return ""
    declared = ListOf(capability.output) if capability.shape == "stream" else capability.output
    found = _Comparison(spec).of(example.output.value, answer.output, spec.alternatives(declared), "output")
    return "\n".join(found)


class _Comparison:
    """`kinds` are the types that a value may have. Which member of a union it has does not matter here."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    def of(self, expected: Any, actual: Any, kinds: list[Alternative], path: str) -> Iterator[str]:
        if isinstance(expected, dict) and isinstance(actual, dict):
            for key, value in expected.items():
                yield from self._member(key, value, actual, kinds, f"{path}.{key}")
        elif isinstance(expected, list) and isinstance(actual, list):
            if len(expected) != len(actual):
                yield f"{path}: expected a list of {len(expected)}, got a list of {len(actual)}"
            items = self._opened(kind.item for kind in kinds if isinstance(kind, ListOf))
            for index, pair in enumerate(zip(expected, actual, strict=False)):
                yield from self.of(*pair, items, f"{path}.{index}")
        elif not _same(expected, actual, {kind.name for kind in kinds if isinstance(kind, Primitive)}):
            yield f"{path}: expected {_shown(expected)}, got {_shown(actual)}"

    def _opened(self, refs: Iterable[TypeRef]) -> list[Alternative]:
        return [one for ref in refs for one in self._spec.alternatives(ref)]

    def _member(
        self, key: str, expected: Any, actual: dict[str, Any], kinds: list[Alternative], path: str
    ) -> Iterator[str]:
        if key not in actual:
            yield f"{path}: expected {_shown(expected)}, but it is absent"
            return
        if key == "media_type" and FILE in kinds and expected.lower() == actual[key].lower():
            return  # JavaScript's `File` keeps it in lower case.
        records = [record for kind in kinds for record in self._spec.records(kind)]
        fields = [field for record in records for field in record.fields if field.key == key]
        refs = [field.type for field in fields] + [kind.value for kind in kinds if isinstance(kind, MapOf)]
        found = self.of(expected, actual[key], self._opened(refs), path)
        if not any(field.secret for field in fields):
            yield from found
        elif any(found):
            yield f"{path}: differs, and is a secret"


def _same(expected: Any, actual: Any, primitives: set[str]) -> bool:
    if expected == actual:
        return isinstance(expected, bool) == isinstance(actual, bool)
    if not (isinstance(expected, str) and isinstance(actual, str)):
        return False
    formats = (TEXT_FORMATS[FORMATTED_TEXT[name]] for name in primitives & FORMATTED_TEXT.keys())
    return any(
        one.accepts(expected) and one.accepts(actual) and one.parse(expected) == one.parse(actual)
        for one in formats
    )


def _shown(value: Any) -> str:
    # A record or a list may have a secret inside.
    if value and isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _EXCERPT_LENGTH else f"{text[:_EXCERPT_LENGTH]}..."
