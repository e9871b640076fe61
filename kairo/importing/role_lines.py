"""Finds Prompty's messages in a template: lines such as `user:`, conversations and images."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from kairo.importing.mustache import TooManyTags
from kairo.importing.nodes import NEAREST, Foreign, History, If, Loop, Media, Node, Ref, Role, Value
from kairo.kernel.limits import MAX_TAGS

_ROLE_LINE = re.compile(
    r"^[^\S\n]*+#?[^\S\n]*+(system|user|assistant|developer|function|tool)(\[[^\]\n]*\])?[^\S\n]*:[^\S\n]*$",
    re.IGNORECASE | re.MULTILINE,
)
_IMAGE_OPENING = re.compile(r"!\[[^\[\]\n]*\]\($")
_AFTER_ROLE = re.compile(r"[^\S\n]*:[^\S\n]*\n")
# Stands for a printed value beside a text, which then neither starts nor ends a line.
_VALUE = "\0"


class RoleLines:
    def __init__(self, prompt: Foreign, rich: Mapping[str, str], line: int) -> None:
        """`rich` has the kind of each input that is no text."""
        self._prompt = prompt
        self._rich = rich
        self._branches = 0
        self._line = line  # Of the last tag, since text has no line of its own.

    def marked(self, nodes: list[Node]) -> list[Node]:
        # A condition with `and` or `or` repeats its branches, and a few can multiply them past any limit.
        self._branches += 1
        if self._branches > 2 * MAX_TAGS:
            raise TooManyTags
        return list(self._marked(_merged(nodes)))

    def _marked(self, nodes: list[Node]) -> Iterator[Node]:
        for number in range(1, len(nodes) - 1):
            match nodes[number - 1 : number + 2]:
                case [str(before), Value() as value, str(after)] if after[0] == ")" and _IMAGE_OPENING.search(
                    before
                ):
                    image = Media("image", value.line, [value])
                    nodes[number - 1 : number + 2] = [_IMAGE_OPENING.sub("", before), image, after[1:] or " "]
        for previous, node, following in zip(["", *nodes], nodes, [*nodes[1:], ""], strict=False):
            if isinstance(node, str):
                yield from self._text(node, isinstance(previous, Value), isinstance(following, Value))
                continue
            self._line = node.line
            match node:
                case Loop() | If() if name := _conversation(node):
                    yield History(name, node.line)
                case Loop():
                    yield node._replace(body=self.marked(node.body))
                case If():
                    yield node._replace(then=self.marked(node.then), otherwise=self.marked(node.otherwise))
                case Value(Ref(loop, (name,))) if loop in (0, NEAREST) and (kind := self._rich.get(name)):
                    yield History(name, node.line) if kind == "thread" else Media(kind, node.line, [node])
                case Value(Ref(_, (*_, "role"))) if isinstance(following, str) and _AFTER_ROLE.match(
                    following
                ):
                    hint = "send the conversation in a placeholder of type messages"
                    self._prompt.refuse(node.line, "a value cannot choose a message's role", hint)
                case _:
                    yield node

    def _text(self, text: str, after_value: bool, before_value: bool) -> Iterator[Node]:
        text = f"{_VALUE if after_value else ''}{text}{_VALUE if before_value else ''}"
        reached = 0
        for found in _ROLE_LINE.finditer(text):
            self._line += text.count("\n", reached, found.start())
            role = found[1].lower()
            if role in ("function", "tool"):
                self._prompt.refuse(
                    self._line, f"a '{role}' message can come only in a placeholder of type messages"
                )
            if found[2]:
                self._prompt.leave_out(self._line, f"a message has no attributes, so {found[2]} is left out")
            yield from (text[reached : found.start()].strip(_VALUE), Role(role, self._line))
            reached = found.end()
        self._line += text.count("\n", reached)
        yield text[reached:].strip(_VALUE)


def _merged(nodes: list[Node]) -> list[Node]:
    merged: list[Node] = []
    for is_text, run in groupby(filter(None, nodes), lambda node: isinstance(node, str)):
        alike = list(run)
        merged += ["".join(map(str, alike))] if is_text else alike
    return merged


def _conversation(node: Loop | If) -> str | None:
    """The list's name, if this only prints each item's role as a role line, and then its content."""
    body = node.body if isinstance(node, Loop) else node.then
    stripped = (one.strip() if isinstance(one, str) else one for one in _merged(body))
    match node.ref, [one for one in stripped if one != ""]:
        case Ref(loop, (name,)), [Value(Ref(item, ("role",))), ":", Value(Ref(same, ("content",)))]:
            return name if loop in (0, NEAREST) and item == same != 0 else None
    return None
