"""What a rule is. Each is a small function in `rules`, whose docstring is its row in the docs."""

import inspect
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from capsmith.source.diagnostics import Position

Verdict: TypeAlias = Literal["breaking", "access", "unclear", "safe"]
Direction: TypeAlias = Literal["input", "output"]
# Each capability that a change reaches, with the direction in which it does. None is the capability itself.
Uses: TypeAlias = frozenset[tuple[str, Direction | None]]
# Stands among the uses for code that imports a type or an error which no call of the clients carries.
IMPORTING_CODE = ""

VERDICTS: tuple[Verdict, ...] = ("breaking", "access", "unclear", "safe")
SURFACES = ("HTTP", "CLI", "MCP", "Python", "TypeScript")
EVERYWHERE = frozenset(SURFACES)
HTTP, CLI, MCP, PYTHON, TYPESCRIPT = (frozenset({name}) for name in SURFACES)
CLIENTS = PYTHON | TYPESCRIPT
WIRE = HTTP | CLIENTS
NOWHERE: frozenset[str] = frozenset()

_OFFERED = {"http": WIRE, "cli": CLI, "mcp": MCP}
_Check = TypeVar("_Check", bound=Callable[..., Any])


@cache
def offered(surfaces: frozenset[str]) -> frozenset[str]:
    """A capability's `surfaces` as a report names them: the clients follow HTTP."""
    return NOWHERE.union(*(_OFFERED[surface] for surface in surfaces))


def shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def listed(values: Iterable[Any]) -> str:
    return ", ".join(map(shown, values))


class Note(NamedTuple):
    """What a rule yields when a sentence alone is not enough."""

    message: str
    position: Position | None = None  # In the new spec.
    old_position: Position | None = None  # For what is gone, where it stood.
    surfaces: frozenset[str] | None = None
    capabilities: Iterable[str] | None = None
    hidden: str = ""  # What tells this change from others, but may not be printed.
    diff: str = ""  # The lines of a unified diff, for a change to a text.


Notes: TypeAlias = Iterator[Note | str]


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    id: str
    doc: str
    on_input: Verdict
    on_output: Verdict
    surfaces: frozenset[str]
    keys: tuple[str, ...]  # The spec's keys that it watches, as `section.key`.
    cosmetic: bool  # It changes no behaviour, so a patch version is enough.
    check: Callable[[Any], Notes]

    def verdict(self, direction: Direction | None) -> Verdict:
        return self.on_output if direction == "output" else self.on_input

    def notes(self, pair: Any) -> Iterator[Note]:
        return (Note(found) if isinstance(found, str) else found for found in self.check(pair))

    def place(self, positions: Mapping[str, Position], otherwise: Position) -> Position:
        names = (key.partition(".")[2] for key in self.keys)
        return next((positions[name] for name in names if name in positions), otherwise)


class Rules(list[Rule]):
    """The rules that look at one kind of thing. An instance is the decorator that adds one."""

    def __init__(self, title: str) -> None:
        self.title = title

    def __call__(
        self,
        verdict: Verdict,
        keys: str,
        surfaces: frozenset[str] = EVERYWHERE,
        *,
        output: Verdict | None = None,
        cosmetic: bool = False,
    ) -> Callable[[_Check], _Check]:
        """`verdict` holds in both directions, unless `output` gives another for outputs."""

        def add(check: _Check) -> _Check:
            doc = " ".join((inspect.getdoc(check) or "").split())
            name = check.__name__.upper()
            self.append(
                Rule(name, doc, verdict, output or verdict, surfaces, (*keys.split(),), cosmetic, check)
            )
            return check

        return add
