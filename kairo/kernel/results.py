"""What the kernel answers."""

from dataclasses import dataclass, field
from typing import Any, Literal

from kairo.kernel.messages import Message


@dataclass(frozen=True)
class Problem:
    """What is wrong with one value. It never repeats the value."""

    field: str
    code: str
    message: str


@dataclass  # Not frozen, like `Rendered`: that takes three times as long to make.
class Validation:
    unknown_placeholders: list[str]
    missing_optional: list[str]
    ignored_values: list[str]


@dataclass(slots=True)
class Rendered:
    text: str
    messages: list[Message] | None
    validation: Validation


@dataclass(frozen=True)
class Checked:
    valid: bool
    value: Any
    problems: list[Problem]


@dataclass(frozen=True)
class ModelCall:
    step: str
    messages: list[Message]
    output_schema: dict[str, Any] | None
    model_policy_key: str | None
    parameters: dict[str, Any]
    tools: list[dict[str, Any]]


@dataclass(frozen=True)
class TraceEntry:
    step: str
    type: str
    outcome: Literal["done", "skipped", "waiting", "failed"]
    detail: str
    next: str | None = None


@dataclass(frozen=True)
class Run:
    status: Literal["completed", "needs_model", "failed"]
    values: dict[str, Any]
    trace: list[TraceEntry]
    validation: Validation
    output: Any = None
    call: ModelCall | None = None
    problems: list[Problem] = field(default_factory=list)
