"""A foreign template as a tree. Its text is exactly what it prints, with no rules of white space left."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from capsmith.source.diagnostics import Position, Source

NEAREST = -1  # As a `Ref.loop`: whichever scope has the name, as in Mustache itself.


class Ref(NamedTuple):
    loop: int  # 0 for the prompt's values, or else how deep the loop is whose item this starts from.
    path: tuple[str, ...] = ()

    def down(self, *path: str) -> "Ref":
        return Ref(self.loop, self.path + path)


class Value(NamedTuple):
    ref: Ref
    line: int
    as_json: bool = False


class If(NamedTuple):
    ref: Ref
    line: int
    then: "list[Node]"
    otherwise: "list[Node]"
    by_length: bool = False


class Loop(NamedTuple):
    ref: Ref
    line: int
    body: "list[Node]"


class Include(NamedTuple):
    prompt: "Foreign"
    line: int
    indent: str
    copy: "list[Node]"  # Its text as it reads here, for where Kairo's own include would mean something else.
    same_values: bool


class Role(NamedTuple):
    name: str
    line: int


class History(NamedTuple):
    name: str
    line: int


class Media(NamedTuple):
    kind: str  # `image` or `file`.
    line: int
    source: "list[Node]"


Node: TypeAlias = str | Value | If | Loop | Include | Role | History | Media


@dataclass(eq=False)
class Foreign:
    """One prompt of another tool. It has a source of its own, which collects what could not be translated."""

    source: Source
    key: str
    line: int = 1
    nodes: list[Node] = field(default_factory=list)
    keys: dict[str, Any] = field(default_factory=dict)  # Of Kairo's file, besides those that `nodes` give.
    metadata: dict[str, Any] = field(default_factory=dict)
    placeholders: dict[str, dict[str, Any]] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)
    printed_type: str = "json"  # Of a value that nothing declares, and that is only printed.
    requires_values: bool = False
    trims: bool = True  # White space round a message only sets it off from its marker.

    def refuse(self, line: int, message: str, hint: str = "") -> None:
        self.source.error(Position(line), "untranslatable", message, hint)

    def differs(self, line: int, message: str, hint: str = "") -> None:
        self.source.warning(Position(line), "differs", message, hint)

    def keep(self, line: int, name: str, value: Any, hint: str = "") -> None:
        """For what Kairo has no key for."""
        self.metadata[name] = value
        message = f"Kairo does not act on '{name}', so it is kept in 'metadata'"
        self.source.warning(Position(line), "kept-as-metadata", message, hint)

    def leave_out(self, line: int, message: str, hint: str = "") -> None:
        self.source.warning(Position(line), "left-out", message, hint)
