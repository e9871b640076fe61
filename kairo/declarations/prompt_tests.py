"""A prompt's `tests`: values to render, and what the result must be. They are no part of a version."""

from collections.abc import Iterator
from typing import Any

from capsmith.source.diagnostics import Position
from kairo.declarations.calls import read_mapping
from kairo.kernel import InvalidValues, Prompt, TooLarge
from kairo.kernel.json_values import to_json, to_text
from kairo.kernel.messages import text_of
from kairo.yaml_entries import Entry

_ON_RESULT = ("contains", "not_contains", "equals")
_EXCERPT = 200


class _Failed(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")


def run_tests(file: Entry, prompt: Prompt) -> int:
    """Report each failure at its line. Returns how many tests there are."""
    tests = list(file.entries("tests", "a test"))
    for number, test in enumerate(tests, 1):
        test.keys(optional=["name", "values", "answers", "error", *_ON_RESULT])
        name = f"the test '{test.text('name')}'" if "name" in test else f"test {number}"
        for position, message in _failures(test, prompt):
            test.source.error(position, "test-failed", f"{name} {message}")
    return len(tests)


def _failures(test: Entry, prompt: Prompt) -> Iterator[tuple[Position, str]]:
    expected = test.map.get("error", False)
    if expected and any(key in test for key in _ON_RESULT):
        test.error("error", "contradiction", "a test expects an error or a result, not both")
        return
    for key in (key for key in (*_ON_RESULT, "error") if test.map.get(key, True) is None):
        test.error(key, "missing-key", f"'{key}' needs a value")
    try:
        text, whole = _result(test, prompt)
    except _Failed as failure:
        if not expected:
            yield test.map.at("values"), f"fails with {failure}"
        elif expected is not True and test.text("error") not in str(failure):
            yield test.map.at("error"), f"expects the error {_shown(test.text('error'))}, but gets {failure}"
        return
    if expected:
        yield test.map.at("error"), f"expects an error, but gets {_shown(text)}"
    for wanted, position in _texts(test, "contains"):
        if wanted not in text:
            yield position, f"does not find {_shown(wanted)} in {_shown(text)}"
    for unwanted, position in _texts(test, "not_contains"):
        if unwanted in text:
            yield position, f"finds {_shown(unwanted)} in {_shown(text, text.index(unwanted))}"
    if isinstance(test.map.get("equals"), list | dict):
        if test.json("equals") != whole:
            yield test.map.at("equals"), _difference(to_json(test.json("equals")), to_json(whole))
    # How a YAML block ends is easy to miss, and is not what a test is about.
    elif "equals" in test and test.text("equals").rstrip("\n") != text.rstrip("\n"):
        yield test.map.at("equals"), _difference(test.text("equals"), text)


def _result(test: Entry, prompt: Prompt) -> tuple[str, Any]:
    """As text, and as the messages or the output. No caller gives values, so the test gives those too."""
    values, answers = read_mapping(test, "values"), read_mapping(test, "answers")
    try:
        if prompt.execution_mode == "single":
            rendered = prompt.render(values, {})
            text, whole, validation = rendered.text, rendered.messages, rendered.validation
        else:
            run = prompt.run(values, {}, answers)
            if run.status == "failed":
                raise _Failed("step_failed", "; ".join(f"{one.field} {one.message}" for one in run.problems))
            whole, validation = run.call.messages if run.call else run.output, run.validation
            text = "\n\n".join(map(text_of, whole)) if run.call else to_text(whole)
    except InvalidValues as error:
        raise _Failed("placeholder_validation_failed", str(error)) from None
    except TooLarge as error:
        raise _Failed("render_too_large", str(error)) from None
    for key in validation.ignored_values:
        test.source.warning(
            test.map["values"].at_key(key), "ignored-value", f"the prompt has no placeholder '{key}'"
        )
    return text, whole


def _texts(test: Entry, key: str) -> Iterator[tuple[str, Position]]:
    """One text or a list of them, with any white space at their ends."""
    listed: Any = test.map.get(key)
    if not isinstance(listed, list):
        yield from [(test.text(key), test.map.at(key))] if key in test else []
        return
    as_typed = dict(zip(test.map[key].positions, listed, strict=True))
    for word, position in test.words(key):
        yield as_typed[position] if isinstance(as_typed[position], str) else word, position


def _difference(expected: str, found: str) -> str:
    pairs = zip(expected, found, strict=False)
    at = next((at for at, (one, other) in enumerate(pairs) if one != other), min(len(expected), len(found)))
    return f"expects {_shown(expected, at)}, but gets {_shown(found, at)}"


def _shown(text: str, around: int = 0) -> str:
    start = max(0, around - _EXCERPT // 2)
    return to_json(
        f"{'…' if start else ''}{text[start : start + _EXCERPT]}{'…' if text[start + _EXCERPT :] else ''}"
    )
