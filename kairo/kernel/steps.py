"""A step, and one handler for each type of step."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from capsmith.runtime.portable.checks import is_number
from kairo.kernel.json_values import parse_answer, to_json, to_text
from kairo.kernel.limits import Budget
from kairo.kernel.messages import Message
from kairo.kernel.results import ModelCall, Problem
from kairo.kernel.schemas import Schema
from kairo.kernel.template import Library
from kairo.kernel.text import Text

StepType: TypeAlias = Literal["template", "resolver", "llm_call", "postprocess", "validation"]

# Names that steps can read beside the prompt's values, and the target that ends a workflow.
PREVIOUS, STEPS, RESULT, END = "previous", "steps", "result", "end"


@dataclass(frozen=True)
class Step:
    key: str
    type: StepType
    active: bool = True
    input_mapping: dict[str, str] = field(default_factory=dict)
    output_mapping: dict[str, str] = field(default_factory=dict)
    when: dict[str, Any] = field(default_factory=dict)
    next: list[dict[str, Any]] = field(default_factory=list)  # Each a `step`, perhaps with a `when`.
    on_failure: str | None = None
    text: Text | None = None
    schema: Schema | None = None
    model_policy_key: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    tools: list[dict[str, Any]] = field(default_factory=list)
    operations: list[str] = field(default_factory=list)
    table: dict[str, Any] | None = None
    default: Any = None

    @classmethod
    def of(cls, content: Mapping[str, Any], library: Library) -> "Step":
        plain = {key: value for key, value in content.items() if key not in ("body", "messages", "schema")}
        schema = Schema(content["schema"]) if "schema" in content else None
        return cls(**plain, text=Text.of(content, library), schema=schema)


@dataclass(frozen=True)
class Turn:
    """What a handler works on."""

    values: dict[str, Any]
    subject: Any  # The step's one mapped input, an object of several, or else the previous result.
    answers: Mapping[str, Any]
    budget: Budget


class Chat(list[Message]):
    """Messages that a template made. A list that only looks like them is never sent as roles."""


class StepFailed(Exception):
    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems

    @classmethod
    def because(cls, code: str, message: str) -> "StepFailed":
        return cls([Problem("", code, message)])


class NeedsModel(Exception):
    def __init__(self, call: ModelCall) -> None:
        self.call = call


def _template(step: Step, turn: Turn) -> tuple[Any, str]:
    assert step.text is not None
    messages = step.text.render(turn.values, turn.budget)
    if step.text.is_chat:
        return Chat(messages), f"rendered {len(messages)} messages"
    body = messages[0]["content"]
    return body, f"rendered {len(body):,} characters"


def _resolver(step: Step, turn: Turn) -> tuple[Any, str]:
    found = turn.subject if step.table is None else _entry(step.table, turn.subject)
    if found is not None:
        return found, "passed its input on" if step.table is None else "found its input in the table"
    if step.default is None and step.table is not None:
        raise StepFailed.because("not_in_table", "has an input that its table lacks, and no default")
    return step.default, "took the default"


def _entry(table: dict[str, Any], key: Any) -> Any:
    # A table's keys are text, while in JSON 2 and 2.0 are one number.
    whole = is_number(key) and key % 1 == 0
    spellings = (str(int(key)), f"{int(key)}.0") if whole else ()
    return next((table[one] for one in (to_text(key), *spellings) if one in table), None)


def _llm_call(step: Step, turn: Turn) -> tuple[Any, str]:
    if step.key not in turn.answers:
        if step.text is not None:
            messages = step.text.render(turn.values, turn.budget)
        elif isinstance(turn.subject, Chat):
            messages = list(turn.subject)
        elif turn.subject is None:
            raise StepFailed.because("missing", "has nothing to send: no step before it gave a result")
        else:
            messages = [{"role": "user", "content": to_text(turn.subject)}]
        schema = step.schema.document if step.schema else None
        raise NeedsModel(
            ModelCall(step.key, messages, schema, step.model_policy_key, step.parameters, step.tools)
        )
    if step.schema is None:
        return turn.answers[step.key], "took the answer"
    return _checked(
        step.schema, turn.answers[step.key], turn.budget
    ), "took the answer, which fits its schema"


def _postprocess(step: Step, turn: Turn) -> tuple[Any, str]:
    value = turn.subject
    for name in step.operations:
        if name != "to_json" and not isinstance(value, str):
            if name == "parse_json":
                continue  # The caller's SDK has parsed it already.
            raise StepFailed.because("mistyped", f"needs text for '{name}'")
        try:
            value = OPERATIONS[name](value)
        except ValueError as error:
            raise StepFailed.because("not_json", f"has an input that is not JSON: {error}") from None
        turn.budget.write(len(to_text(value)))
    return value, f"applied {', '.join(step.operations)}"


def _validation(step: Step, turn: Turn) -> tuple[Any, str]:
    assert step.schema is not None
    return _checked(step.schema, turn.subject, turn.budget), "its input fits the schema"


def _checked(schema: Schema, value: Any, budget: Budget) -> Any:
    checked = schema.check(value, budget)
    if not checked.valid:
        raise StepFailed(checked.problems)
    return checked.value


OPERATIONS: dict[str, Callable[[Any], Any]] = {
    "trim": str.strip,
    "lower": str.lower,
    "upper": str.upper,
    "lines": lambda text: [line.strip() for line in text.splitlines() if line.strip()],
    "parse_json": parse_answer,
    "to_json": to_json,
}
# Each gives the step's result, and a line for the trace that holds no value.
HANDLERS: dict[StepType, Callable[[Step, Turn], tuple[Any, str]]] = {
    "template": _template,
    "resolver": _resolver,
    "llm_call": _llm_call,
    "postprocess": _postprocess,
    "validation": _validation,
}
