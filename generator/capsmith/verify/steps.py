"""What passes between a run and the process of one surface."""

from dataclasses import dataclass
from typing import Any

DEFAULT_TIMEOUT = 60.0


@dataclass(frozen=True, kw_only=True)
class Step:
    capability: str
    input: dict[str, Any]
    # False for a write that the surface does not offer. It is run directly, for the examples after it.
    offered: bool
    command: list[str]
    tool: str
    python: list[str]
    python_names: dict[str, str]  # Of the input's fields, by key.
    typescript: list[str]
    handler: str


@dataclass(frozen=True, kw_only=True)
class Plan:
    package: str
    surface: str
    steps: list[Step]
    writes: bool  # Some step is not a read.
    tenant: str | None
    token: str | None
    timeout: float
    compiled: str  # The folder of the compiled TypeScript client.


@dataclass(kw_only=True)
class Answer:
    output: Any = None  # For a stream, the list of its items.
    problem: dict[str, Any] | None = None
    fault: str = ""  # Why there is neither.
    log: str = ""  # What the service logged as an error during the call.
