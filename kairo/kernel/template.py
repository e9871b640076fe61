"""Mustache, parsed once by mystace.

Its tree is filled in here and not by its renderer, which has no bound on work or size.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from mystace import create_mustache_tree
from mystace.mustache_tree import MustacheTreeNode, TagType

from kairo.kernel.limits import MAX_NESTING, Budget, TooLarge
from kairo.kernel.syntax import Scan, Tag
from kairo.kernel.values import descend, to_text

_PASSAGE = "\0"  # No name in a template starts with it.
_COMPILE_COST = 500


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
        self.scan = Scan(text)
        if self.scan.faults:  # Only a partial's indentation can bring one here.
            raise TooLarge(f"A partial cannot be included: {self.scan.faults[0].message}.")
        self._passages: dict[str, str] = {}
        includes = (tag for tag in self.scan.tags if tag.sigil == ">")
        self._nodes = self._compile(create_mustache_tree("".join(self._pieces())), includes)

    def render(self, values: Any, budget: Budget) -> str:
        pieces: list[str] = []
        self._fill(self._nodes, [values], pieces, budget, 0)
        return "".join(pieces)

    def _pieces(self) -> Iterator[str]:
        # mystace is slow on each line. Only those beside a tag matter to it, so a tag stands for the rest.
        text, reached = self.scan.text, 0
        for start, end, (opener, closer) in self.scan.stretches():
            first, last = text.find("\n", start, end), text.rfind("\n", start, end)
            if first < last:
                self._passages[name := f"{_PASSAGE}{first}"] = text[first + 1 : last]
                yield f"{text[reached : first + 1]}{opener} {name} {closer}"
                reached = last
        yield text[reached:]

    def _compile(self, parent: MustacheTreeNode, includes: Iterator[Tag]) -> list[_Node]:
        nodes: list[_Node] = []
        text: list[str] = []
        for node in parent.children or ():
            if node.tag_type is TagType.LITERAL:
                text.append(node.data)
                continue
            if node.data in self._passages:
                text.append(self._passages.pop(node.data))
                continue
            nodes.append("".join(text))
            text.clear()
            if node.tag_type is TagType.PARTIAL:
                nodes.append(_Include(node.data, self.scan.indent_of(next(includes))))
            else:
                name, *path = [""] if node.data == "." else node.data.split(".")
                children = None if node.children is None else self._compile(node, includes)
                nodes.append(_Lookup(name, path, children, node.tag_type is TagType.INVERTED_SECTION))
        return [node for node in (*nodes, "".join(text)) if node]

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
