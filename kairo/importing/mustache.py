"""Writes a tree as Mustache that prints the same, and reports where it cannot."""

import re
from itertools import count
from typing import NamedTuple

from kairo.importing.inferred_types import Shape
from kairo.importing.nodes import NEAREST, Foreign, If, Include, Loop, Node, Ref, Value
from kairo.kernel.limits import MAX_TAGS
from kairo.kernel.syntax import NAME, Scan

_COMPUTE = "send it as a value of its own"


class TooManyTags(Exception):
    pass


class _Tag(NamedTuple):
    sigil: str
    name: str
    indent: str = ""


class _Scope(NamedTuple):
    """What an open section has put in front of the names outside it."""

    holds: Ref
    shape: Shape
    section: str


class Writer:
    def __init__(self, prompt: Foreign, values: Shape) -> None:
        self._prompt = prompt
        self._values = values
        self._loops = [_Scope(Ref(0), values, "")]
        self._scopes = self._loops.copy()
        self._pieces: list[str | _Tag] = []
        self._tags = 0

    def template(self, nodes: list[Node]) -> str:
        self._pieces = []
        self._write(nodes)
        text = _joined(self._pieces, "{{", "}}")
        literal = "\0".join(piece for piece in self._pieces if isinstance(piece, str))
        if "{{" not in literal and "{{{" not in text and not Scan(text).faults:
            return text
        marks = ("%" * length for length in count(1))
        mark = next(mark for mark in marks if f"<{mark}" not in literal)
        return f"{{{{=<{mark} {mark}>=}}}}\n" + _joined(self._pieces, f"<{mark}", f"{mark}>")

    def _write(self, nodes: list[Node]) -> None:
        for node in nodes:
            match node:
                case str():
                    self._text(node)
                case Value():
                    self._value(node)
                case If():
                    self._if(node)
                case Loop():
                    self._loop(node)
                case Include():
                    self._include(node)
                case _:
                    hint = "send the whole conversation in a placeholder of type messages"
                    self._prompt.refuse(node.line, "a loop cannot make messages, or parts of one", hint)

    def _text(self, text: str) -> None:
        if self._pieces and isinstance(self._pieces[-1], str):
            self._pieces[-1] += text
        elif text:
            self._pieces.append(text)

    def _tag(self, sigil: str, name: str, indent: str = "") -> None:
        self._tags += 1
        if self._tags > MAX_TAGS:
            raise TooManyTags
        self._pieces.append(_Tag(sigil, name, indent))

    def _value(self, node: Value) -> None:
        name, shape = self._resolve(node.ref, node.line)
        shape.printed = True
        if node.as_json and shape.kind == "string":
            self._prompt.refuse(node.line, f"Mustache cannot print the text '{name}' as JSON", _COMPUTE)
        elif node.as_json and shape.kind is None:
            self._prompt.differs(node.line, f"if '{name}' is text, it is printed without JSON's quotes")
        elif not node.as_json and shape.kind in ("array", "object"):
            self._prompt.differs(node.line, f"'{name}' is printed as JSON")
        self._tag("", name)

    def _if(self, node: If) -> None:
        name, shape = self._resolve(node.ref, node.line)
        shape.tested = True
        shape.measured |= node.by_length
        if node.then and shape.kind == "array" and node.ref.loop != NEAREST:
            # A section over the list itself would repeat.
            if name == "." or shape.item.kind == "array":
                self._prompt.refuse(
                    node.line, "Mustache cannot test a list of lists without repeating", _COMPUTE
                )
            elif shape.item.kind != "object":
                self._prompt.differs(
                    node.line, f"'{name}' counts as empty if its first item is empty or zero"
                )
            self._section(_Scope(node.ref.down("0"), shape.item, f"{name}.0"), node.then)
        elif node.then:
            self._section(_Scope(node.ref, shape, name), node.then)
        if node.otherwise:
            self._tag("^", name)
            self._write(node.otherwise)
            self._tag("/", name)

    def _loop(self, node: Loop) -> None:
        name, shape = self._resolve(node.ref, node.line)
        if shape.declared not in (None, "array", "json"):
            self._prompt.refuse(node.line, f"Mustache loops only over lists, and '{name}' is none")
        self._loops.append(_Scope(Ref(len(self._loops)), shape.item, name))
        self._section(self._loops[-1], node.body)
        self._loops.pop()

    def _section(self, scope: _Scope, body: list[Node]) -> None:
        self._tag("#", scope.section)
        self._scopes.append(scope)
        self._write(body)
        self._scopes.pop()
        self._tag("/", scope.section)

    def _include(self, node: Include) -> None:
        theirs = {name: one["type"] for name, one in node.prompt.placeholders.items()}
        ours = {name: self._values.at((name,)) for name in theirs} if node.same_values else {}
        fits = all(shape.kind in (None, theirs[name]) for name, shape in ours.items())
        plain = len(self._scopes) == 1 or not theirs
        if node.same_values and fits and plain and "body" in node.prompt.keys:
            for name, shape in ours.items():
                shape.declared = theirs[name]
                shape.printed |= "required" in node.prompt.placeholders[name]
            return self._tag(">", node.prompt.key, node.indent)
        message = f"'{node.prompt.key}' is copied in, since an include would not get the same values here"
        self._prompt.differs(node.line, message)
        self._write(node.copy)

    def _resolve(self, ref: Ref, line: int) -> tuple[str, Shape]:
        name = ".".join(ref.path) or "."
        if odd := [part for part in ref.path if not re.fullmatch(NAME, part)]:
            self._prompt.refuse(
                line, f"a template cannot refer to '{odd[0]}'", "use letters, digits, _ and -"
            )
            return ".", Shape()
        if ref.loop == NEAREST:
            # Inside a section it may be a field or a value. Only a declared value would reach the template.
            shape = self._values.at(ref.path[:1]) if ref.path else Shape()
            shape.declared = shape.declared or "json"
            return name, shape if len(ref.path) == 1 else Shape()
        owner = self._loops[ref.loop]
        if ref.path:
            self._check_scopes(ref.path[0], owner, line)
        elif self._scopes[-1].holds != ref or not ref.loop:
            self._prompt.refuse(line, "Mustache can name only the item of the innermost section", _COMPUTE)
        return name, owner.shape.at(ref.path)

    def _check_scopes(self, name: str, owner: _Scope, line: int) -> None:
        """Mustache takes a name from the innermost section that has it, whichever was meant."""
        depth = self._scopes.index(owner)
        if name.isdecimal() and owner.holds.loop:
            self._prompt.refuse(line, f"Mustache cannot reach into an item of '{owner.section}' by number")
        for inner in self._scopes[depth + 1 :]:
            if inner.holds == owner.holds:
                continue
            if name in inner.shape.fields:
                self._prompt.refuse(
                    line, f"'{name}' is hidden by the field of '{inner.section}'", "rename one"
                )
            elif (
                inner.shape.kind == "object"
                and not inner.shape.closed
                and name != inner.section.split(".")[0]
            ):
                self._prompt.differs(line, f"if '{inner.section}' has a field '{name}', that is used here")
        is_optional = not owner.shape.at((name,)).required
        if is_optional and any(
            name in one.shape.fields for one in self._scopes[:depth] if one.shape is not owner.shape
        ):
            self._prompt.differs(
                line, f"an item of '{owner.section}' without '{name}' gets the outer '{name}'"
            )


def _joined(pieces: list[str | _Tag], opener: str, closer: str) -> str:
    """A tag that is alone on its line takes the line with it, so it gets a line of its own to take."""
    written, line = [], ""  # The line so far.
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
        if isinstance(piece, str):
            text = piece
        else:
            text = f"{opener}{piece.sigil}{piece.name}{closer}"
            ends_line = isinstance(following, str) and re.match(r"[^\S\n]*\n|\Z", following)
            if piece.sigil and not line:
                text = f"{piece.indent}{text}\n"
            elif piece.sigil and line.isspace() and ends_line:
                text += f"{opener}!{closer}"
        written.append(text)
        line = text.rpartition("\n")[2] if "\n" in text else line + text
    return "".join(written)
