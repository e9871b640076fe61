"""Mustache: a tree made once from the scanned tags, and filled in within a budget of work and size."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from kairo.kernel.json_values import descend, to_text
from kairo.kernel.limits import MAX_NESTING, Budget, TooLarge
from kairo.kernel.syntax import Scan, Tag

_BLANK_TO_LINE_END = re.compile(r"[^\S\n]*\n|\Z")
_COMPILE_COST = 500
_NO_FIELDS: dict[str, Any] = {}


@dataclass(frozen=True, slots=True)
class _Lookup:
    name: str  # Empty for `.`.
    path: list[str]
    children: "list[_Node] | None"  # None for a value.
    inverted: bool
    is_bare: bool  # One name, which a section's item may supply.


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
        self._nodes = _parse(scan, library.fixed)

    def render(self, values: Any, budget: Budget) -> str:
        pieces: list[str] = []
        self._fill(self._nodes, [values], pieces, budget, 0)
        # Until now the pieces were only references, which the budget of work bounds.
        budget.write(sum(map(len, pieces)))
        return "".join(pieces)

    def plain(self) -> tuple[str, tuple[tuple[str, str], ...]] | None:
        """The opening text, then each name with the text after it, if there is no other kind of tag."""
        names, texts = [], [""]
        for node in self._nodes:
            if isinstance(node, str):
                texts[-1] += node
            elif isinstance(node, _Lookup) and node.children is None and node.name and not node.path:
                names.append(node.name)
                texts.append("")
            else:
                return None
        return texts[0], tuple(zip(names, texts[1:], strict=True))

    def _fill(
        self, nodes: list[_Node], scopes: list[Any], out: list[str], budget: Budget, depth: int
    ) -> None:
        if depth > 4 * MAX_NESTING:
            raise TooLarge(f"Sections and partials nest deeper than {4 * MAX_NESTING} levels.")
        budget.spend(1 + len(nodes) * (1 + len(scopes) // 8))
        nearest = scopes[-1] if type(scopes[-1]) is dict else _NO_FIELDS
        for node in nodes:
            if isinstance(node, str):
                out.append(node)
                continue
            if isinstance(node, _Include):
                included = self.library.include(node.key, node.indent, budget)
                self._fill(included._nodes, scopes, out, budget, depth + 1)
                continue
            value = (
                nearest[node.name] if node.is_bare and node.name in nearest else self._look_up(node, scopes)
            )
            if node.children is None:
                if not isinstance(value, str):
                    value = to_text(value)
                    budget.print(len(value))
                out.append(value)
            elif node.inverted:
                if not value:
                    self._fill(node.children, scopes, out, budget, depth + 1)
            elif value:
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


def _parse(scan: Scan, fixed: frozenset[str]) -> list[_Node]:
    text, reached = scan.text, 0
    open_sections: list[list[_Node]] = [[]]
    for tag in scan.tags:
        nodes = open_sections[-1]
        start, end = _span(text, tag, reached)
        if reached < start:
            nodes.append(text[reached:start])
        reached = end
        name, *path = [""] if tag.name == "." else tag.name.split(".")
        is_bare = bool(name) and not path and name not in fixed
        match tag.sigil:
            case "":
                nodes.append(_Lookup(name, path, None, False, is_bare))
            case "#" | "^":
                open_sections.append([])
                nodes.append(_Lookup(name, path, open_sections[-1], tag.sigil == "^", is_bare))
            case "/":
                open_sections.pop()
            case ">":
                nodes.append(_Include(tag.name, indent=text[start : tag.start]))
    if reached < len(text):
        open_sections[0].append(text[reached:])
    return open_sections[0]


def _span(text: str, tag: Tag, reached: int) -> tuple[int, int]:
    """What a tag replaces. One that prints no value, and stands alone on its line, takes the whole line."""
    start = max(reached, text.rfind("\n", reached, tag.start) + 1)
    first_on_line = text[start - 1 : start] in ("", "\n") and not text[start : tag.start].strip()
    if tag.sigil and first_on_line and (rest := _BLANK_TO_LINE_END.match(text, tag.end)):
        return start, rest.end()
    return tag.start, tag.end
