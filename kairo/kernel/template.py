"""Mustache, compiled once and filled in with a bound on work and size."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from kairo.kernel.limits import MAX_NESTING, Budget, TooLarge
from kairo.kernel.syntax import Scan
from kairo.kernel.values import descend, to_text

_COMPILE_COST = 500
_LINE_END = re.compile(r"[ \t]*(\r?\n|\Z)")


@dataclass(frozen=True, slots=True)
class _Lookup:
    name: str  # Empty for `.`.
    path: list[str]
    children: "list[_Node] | None"  # None for a value.
    inverted: bool


@dataclass(frozen=True, slots=True)
class _Include:
    key: str
    indent: str


_Node: TypeAlias = str | _Lookup | _Include


class Library:
    """What a prompt's templates share: its partials, and the names that no section can shadow."""

    def __init__(self, partials: Mapping[str, str], fixed: frozenset[str] = frozenset()) -> None:
        self.partials = partials
        self.fixed = fixed
        self._compiled: dict[tuple[str, str], Template] = {}

    def include(self, key: str, indent: str, budget: Budget) -> "Template":
        text = self.partials.get(key, "")
        if indent and (key, indent) not in budget.indented:
            # Each indentation is compiled apart. Paid even if that is done, so no request depends on another.
            budget.indented.add((key, indent))
            budget.spend(_COMPILE_COST + (len(text) + len(indent) * text.count("\n")) // 2)
        if (key, indent) not in self._compiled:
            indented = re.sub(r"^(?!\Z)", indent, text, flags=re.MULTILINE)
            self._compiled[key, indent] = Template(indented, self)
        return self._compiled[key, indent]


class Template:
    """`text` must be free of `Scan.faults`."""

    def __init__(self, text: str, library: Library) -> None:
        self.library = library
        scan = Scan(text)
        if scan.faults:  # Only a partial's indentation can bring one here.
            raise TooLarge(f"A partial cannot be included: {scan.faults[0].message}.")
        self._nodes = _compile(scan)

    def render(self, values: Any, budget: Budget) -> str:
        pieces: list[str] = []
        self._fill(self._nodes, [values], pieces, budget, 0)
        return "".join(pieces)

    def _fill(
        self, nodes: list[_Node], scopes: list[Any], out: list[str], budget: Budget, depth: int
    ) -> None:
        if depth > 4 * MAX_NESTING:
            raise TooLarge(f"Sections and partials nest deeper than {4 * MAX_NESTING} levels.")
        budget.spend(1 + len(nodes) * (1 + len(scopes) // 8))
        for node in nodes:
            if isinstance(node, str):
                budget.write(len(node))
                out.append(node)
            elif isinstance(node, _Include):
                included = self.library.include(node.key, node.indent, budget)
                self._fill(included._nodes, scopes, out, budget, depth + 1)
            elif node.children is None:
                text = to_text(self._look_up(node, scopes))
                budget.write(len(text))
                out.append(text)
            elif node.inverted:
                if not self._look_up(node, scopes):
                    self._fill(node.children, scopes, out, budget, depth + 1)
            elif value := self._look_up(node, scopes):
                for item in value if isinstance(value, list) else (value,):
                    scopes.append(item)
                    self._fill(node.children, scopes, out, budget, depth + 1)
                    scopes.pop()

    def _look_up(self, node: _Lookup, scopes: list[Any]) -> Any:
        name = node.name
        if not name:
            # Outside every section, `.` would print all the values at once.
            return None if len(scopes) == 1 and isinstance(scopes[0], dict) else scopes[-1]
        for scope in scopes[:1] if name in self.library.fixed else reversed(scopes):
            if isinstance(scope, dict) and name in scope:
                return descend(scope[name], node.path) if node.path else scope[name]
        return None


def _compile(scan: Scan) -> list[_Node]:
    text, reached = scan.text, 0
    levels: list[list[_Node]] = [[]]
    for tag in scan.tags:
        before = text[reached : tag.start].rstrip(" \t")
        start = reached + len(before)
        # Any tag but a value takes its line with it, if it is alone there.
        if tag.sigil and text[start - 1 : start] in ("", "\n") and (rest := _LINE_END.match(text, tag.end)):
            indent, reached = text[start : tag.start], rest.end()
        else:
            before, indent, reached = text[reached : tag.start], "", tag.end
        if before:
            levels[-1].append(before)
        if tag.sigil == "/":
            levels.pop()
        elif tag.sigil == ">":
            levels[-1].append(_Include(tag.name, indent))
        elif tag.sigil not in ("!", "="):
            name, *path = [""] if tag.name == "." else tag.name.split(".")
            children: list[_Node] | None = [] if tag.sigil else None
            levels[-1].append(_Lookup(name, path, children, tag.sigil == "^"))
            if children is not None:
                levels.append(children)
    return [*levels[0], text[reached:]]
