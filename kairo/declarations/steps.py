"""Reads one step of a prompt."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from capsmith.runtime.portable.checks import is_number
from capsmith.source.diagnostics import Position
from kairo.declarations.calls import CALL_KEYS, read_call
from kairo.declarations.placeholders import check_value_name
from kairo.declarations.schemas import read_schema
from kairo.declarations.texts import WrittenText, read_text
from kairo.kernel.conditions import ORDERINGS, TESTS
from kairo.kernel.steps import OPERATIONS, RESULT, StepType
from kairo.kernel.syntax import PATH
from kairo.yaml_entries import Entry

MAPPINGS = ("input_mapping", "output_mapping")

_COMMON_KEYS = ("active", "description", "when", *MAPPINGS, "next", "on_failure")
_OWN_KEYS: dict[StepType, tuple[str, ...]] = {
    "template": ("template", "messages"),
    "resolver": ("table", "default"),
    "llm_call": ("template", "messages", "output_schema", "model_policy_key", *CALL_KEYS),
    "postprocess": ("operations",),
    "validation": ("schema",),
}


@dataclass
class WrittenStep:
    entry: Entry
    key: str
    type: StepType
    text: WrittenText
    content: dict[str, Any] = field(default_factory=dict)
    # The paths that it reads before it has run, and those that its branches read afterwards.
    reads: list[tuple[str, Position]] = field(default_factory=list)
    reads_after: list[tuple[str, Position]] = field(default_factory=list)
    targets: list[tuple[str, Position]] = field(default_factory=list)
    # A set of steps is an integer with a bit for each, so that thousands of them stay small.
    bit: int = 0
    after: int = 0  # The steps that can have run before it.


def read_steps(prompt: Entry) -> list[WrittenStep]:
    entries = list(prompt.entries("steps", "a step"))
    lines: dict[str, int] = {}
    keys = [entry.claim(lines, "key") for entry in entries]
    free = {kind: (key for key in _keys_for(kind) if key not in lines) for kind in _OWN_KEYS}
    return [_read_step(entry, key, free) for entry, key in zip(entries, keys, strict=True)]


def _keys_for(kind: StepType) -> Iterator[str]:
    yield kind
    yield from (f"{kind}_{number}" for number in count(2))


def _read_step(entry: Entry, key: str, free: Mapping[StepType, Iterator[str]]) -> WrittenStep:
    stated = entry.choice("type", tuple(_OWN_KEYS))
    kind: StepType = stated or "resolver"
    # Under a mistyped `type`, which keys belong is anyone's guess.
    own = _OWN_KEYS[stated] if stated else [key for keys in _OWN_KEYS.values() for key in keys]
    entry.keys(["type"], ["key", *own, *_COMMON_KEYS])
    step = WrittenStep(entry, key or next(free[kind]), kind, read_text(entry, "template"))
    if key:
        check_value_name(entry.source, step.key, entry.map.at("key"))
    if kind == "postprocess" and not entry.map.get("operations"):
        entry.error("operations", "missing-key", "a postprocess step needs 'operations'")
    content = {
        "key": step.key,
        "type": kind,
        "active": None if entry.flag("active", default=True) else False,
        "when": _condition(entry.entry("when", "a condition"), step.reads) if "when" in entry else None,
        "input_mapping": _mapping(entry, "input_mapping", step.reads),
        "model_policy_key": entry.name("model_policy_key") or None,
        **read_call(entry),
        **step.text.content,
        "schema": read_schema(entry, "schema" if kind == "validation" else "output_schema"),
        "operations": entry.choices("operations", tuple(OPERATIONS)) or None,
        "table": entry.json("table") if entry.entry("table", "'table'").is_mapping else None,
        "default": entry.json("default"),
        "output_mapping": _output_mapping(entry),
        "next": _branches(step),
        "on_failure": _target(step, entry, "on_failure"),
    }
    step.content = {key: value for key, value in content.items() if value is not None}
    return step


def _path(entry: Entry, key: str, reads: list[tuple[str, Position]]) -> str:
    value = entry.map[key]
    if isinstance(value, str) and PATH.fullmatch(value.strip()):
        reads.append((value.strip(), entry.map.at(key)))
        return value.strip()
    entry.error(
        key, "bad-path", f"'{key}' must be a dotted path", "write it bare, as in steps.classify.topic"
    )
    return ""


def _mapping(step: Entry, key: str, reads: list[tuple[str, Position]]) -> dict[str, str] | None:
    entry = step.entry(key, f"'{key}'")
    for name in entry.map:
        check_value_name(entry.source, name, entry.map.at_key(name))
    return {name: _path(entry, name, reads) for name in entry.map} or None


def _output_mapping(step: Entry) -> dict[str, str] | None:
    paths: list[tuple[str, Position]] = []
    mapping = _mapping(step, "output_mapping", paths)
    for path, position in paths:
        if path.partition(".")[0] != RESULT:
            hint = f"write {RESULT} for all of it, or {RESULT}.{path} for a field"
            step.source.error(position, "bad-path", "an output is taken from the step's result", hint)
    return mapping


def _target(step: WrittenStep, entry: Entry, key: str) -> str | None:
    if name := entry.name(key):
        step.targets.append((name, entry.map.at(key)))
    return name or None


def _branches(step: WrittenStep) -> list[dict[str, Any]] | None:
    if not isinstance(step.entry.map.get("next"), (list, dict)):
        target = _target(step, step.entry, "next")
        return [{"step": target}] if target else None
    branches: list[dict[str, Any]] = []
    for entry in step.entry.entries("next", "a branch"):
        if branches and "when" not in branches[-1]:
            entry.error("step", "dead-branch", "the branch above has no 'when', so this one is never taken")
        branches.append({"step": _target(step, entry.keys(["step"], ["when"]), "step")})
        if "when" in entry:
            branches[-1]["when"] = _condition(entry.entry("when", "a condition"), step.reads_after)
    return branches or None


def _condition(entry: Entry, reads: list[tuple[str, Position]]) -> dict[str, Any]:
    entry.keys(optional=["path", *TESTS, "all", "any", "not"])
    condition: dict[str, Any] = {"path": _path(entry, "path", reads)} if "path" in entry else {}
    tests = [test for test in TESTS if test in entry.map]
    for test in tests:
        condition[test] = wanted = entry.flag(test) if test == "exists" else entry.json(test)
        if test in ORDERINGS and not is_number(wanted):
            entry.error(test, "wrong-type", f"'{test}' takes a number")
        if test == "in" and not isinstance(wanted, list):
            entry.error(test, "wrong-type", "'in' takes a list")
    for group in ("all", "any"):
        if group in entry:
            condition[group] = [_condition(part, reads) for part in entry.entries(group, "a condition")]
    if "not" in entry:
        condition["not"] = _condition(entry.entry("not", "a condition"), reads)
    if not condition or bool(tests) != ("path" in condition):
        message = "a condition needs a path and a test, or all, any or not"
        entry.error("path", "bad-condition", message, "write it as {path: topic, equals: billing}")
    return condition
