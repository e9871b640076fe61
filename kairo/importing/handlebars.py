"""Reads Handlebars with Dotprompt's helpers, or plain Mustache."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kairo.importing.mustache import TooManyTags
from kairo.importing.nodes import NEAREST, Foreign, History, If, Include, Loop, Media, Node, Ref, Role, Value
from kairo.kernel.limits import MAX_TAGS

_OPENING = re.compile(r"(\\{0,2})\{\{(~?)(!--|[!{#^/>&]?)")
_CLOSINGS = {"!--": re.compile(r"--(~?)\}\}"), "{": re.compile(r"\}(~?)\}\}"), "": re.compile(r"(~?)\}\}")}
_WORD = re.compile(r"""(?:([\w-]+)\s*=\s*)?("[^"]*"|'[^']*'|(?:\[[^\]]*\]|\S)+)""")
_SEGMENT = re.compile(r"\[([^\]]*)\]|([^./]+)")
_BLOCK_PARAMETERS = re.compile(r"\sas \|([^|]*)\|$")
_COMPUTE = "work it out in your application, and send it as a value"


class Partial(NamedTuple):
    prompt: Foreign
    text: str


@dataclass
class _Tag:
    sigil: str  # Or `else`.
    content: str
    line: int
    indent: str = ""

    def __str__(self) -> str:
        return "{{" + f"{self.sigil.replace('else', 'else ')}{' '.join(self.content.split())[:60]}" + "}}"


@dataclass(frozen=True)
class _Context:
    frames: tuple[Ref, ...]  # What `this`, `../` and so on mean, innermost last.
    loops: int = 0
    names: dict[str, Ref | str] = field(default_factory=dict)  # Block parameters, and a partial's arguments.
    including: tuple[str, ...] = ()


class _Untranslatable(Exception):
    """The argument, if any, is a hint."""


class Handlebars:
    def __init__(
        self, prompt: Foreign, find_partial: Callable[[str], Partial | None], *, mustache: bool = False
    ) -> None:
        self._prompt = prompt
        self._find_partial = find_partial
        self._mustache = mustache
        self._tags = 0

    def read(self, text: str, line: int, *, one_line: bool = False) -> list[Node]:
        """`one_line` is for a text that stands in its file with its line breaks escaped."""
        context = _Context((Ref(NEAREST if self._mustache else 0),), including=(self._prompt.key,))
        return self._whole(self._tokens(text, line, one_line), context)

    def _tokens(self, text: str, line: int, one_line: bool) -> Iterator[str | _Tag]:
        reached = counted = 0
        while opening := _OPENING.search(text, reached):
            escapes, strips, sigil = opening.groups()
            line += 0 if one_line else text.count("\n", counted, opening.start())
            counted, start = opening.start(), opening.end(1)
            before = text[reached : start - (bool(escapes) and not self._mustache)]
            if escapes == "\\" and not self._mustache:
                yield before + "{{"
                reached = start + 2
                continue
            if not (closing := _CLOSINGS.get(sigil, _CLOSINGS[""]).search(text, opening.end())):
                self._prompt.refuse(line, "this tag is never closed")
                return
            self._tags += 1
            if self._tags > MAX_TAGS:
                raise TooManyTags
            tag = _Tag(sigil[:1].strip("{&"), text[opening.end() : closing.start()].strip(), line)
            says_else = not tag.sigil and re.match(r"else\b(?![.-])", tag.content)
            if says_else or (tag.sigil, tag.content) == ("^", ""):
                tag = _Tag("else", tag.content.removeprefix("else").strip(), line)
            line_start = text.rfind("\n", reached, start) + 1 or reached
            first = text[line_start - 1 : line_start] in ("", "\n") and not text[line_start:start].strip()
            reached = closing.end()
            if tag.sigil and first and (rest := re.compile(r"[^\S\n]*(\n|\Z)").match(text, reached)):
                tag.indent = "" if strips else text[line_start:start]
                before, reached = before.rstrip(" \t"), rest.end()
            if closing[1] and (space := re.compile(r"\s*").match(text, reached)):
                reached = space.end()
            yield from (before.rstrip() if strips else before, tag)
        yield text[reached:]

    def _whole(self, tokens: Iterator[str | _Tag], context: _Context) -> list[Node]:
        nodes, stray = self._until_end(tokens, context)
        if stray:
            self._prompt.refuse(stray.line, f"{stray} belongs to no block")
        return nodes

    def _until_end(self, tokens: Iterator[str | _Tag], context: _Context) -> tuple[list[Node], _Tag | None]:
        nodes: list[Node] = []
        for token in tokens:
            if isinstance(token, str):
                nodes.append(token)
            elif token.sigil in ("/", "else"):
                return nodes, token
            elif token.sigil == "!":
                self._prompt.comments.append(token.content)
            elif token.sigil in ("#", "^"):
                block, end = self._block(token, tokens, context)
                nodes += block
                if end is None or end.sigil != "/" or end.content.split() != token.content.split()[:1]:
                    self._prompt.refuse(token.line, f"{token} is never closed")
            else:
                try:
                    nodes += self._partial(token, context) if token.sigil else self._inline(token, context)
                except _Untranslatable as error:
                    self._refuse(token, error)
        return nodes, None

    def _refuse(self, tag: _Tag, error: _Untranslatable) -> None:
        self._prompt.refuse(tag.line, f"Mustache cannot say {tag}", str(error) or _COMPUTE)

    def _block(
        self, tag: _Tag, tokens: Iterator[str | _Tag], context: _Context
    ) -> tuple[list[Node], _Tag | None]:
        parameters = _BLOCK_PARAMETERS.search(tag.content)
        words, options = _words(tag.content[: parameters.start()] if parameters else tag.content)
        subject: Ref | str = ""
        helper, inner = "if", context
        try:
            helper, subject = self._subject(words, options, context)
        except _Untranslatable as error:
            self._refuse(tag, error)
        if helper in ("each", "with", "section") and isinstance(subject, Ref):
            loops = context.loops + (helper == "each")
            this = {"each": Ref(loops), "with": subject, "section": Ref(NEAREST)}[helper]
            names: dict[str, Ref | str] = {}
            if parameters:  # The second is the index.
                names = dict(zip(parameters[1].split(), (this, Ref(loops, ("@index",))), strict=False))
            inner = _Context((*context.frames, this), loops, context.names | names, context.including)
        inverted = tag.sigil == "^"
        body, end = self._until_end(tokens, context if inverted else inner)
        other: list[Node] = []
        if end and end.sigil == "else":
            other, end = (
                self._block(end, tokens, context) if end.content else self._until_end(tokens, context)
            )
        if inverted != (helper == "unless"):
            body, other = other, body
        if isinstance(subject, str):
            return body if subject else other, end
        if helper == "each":
            return [Loop(subject, tag.line, body), If(subject, tag.line, [], other)], end
        return [If(subject, tag.line, body, other, tag.content.endswith(".length"))], end

    def _subject(self, words: list[str], options: dict[str, str], context: _Context) -> tuple[str, Ref | str]:
        match words:
            case ["if" | "unless" as helper, word] if not options:
                return helper, self._operand(word.removesuffix(".length"), context)
            case ["each" | "with" as helper, word] if not options:
                return helper, self._operand(word, context)
            case [word] if not options and isinstance(ref := self._operand(word, context), Ref):
                return "section", Ref(NEAREST, ref.path)
        raise _Untranslatable

    def _inline(self, tag: _Tag, context: _Context) -> list[Node]:
        words, options = _words(tag.content)
        match words if not self._mustache or len(words) == 1 else []:
            case ["role", role] if isinstance(name := self._operand(role, context), str):
                return [Role("assistant" if name == "model" else name, tag.line)]
            case ["history"] if not self._mustache and context.frames == (Ref(0),):
                return [History("history", tag.line), Role("assistant", tag.line)]
            case ["media"] if "url" in options:
                return [self._media(tag, options, context)]
            case ["section", _]:
                self._prompt.leave_out(
                    tag.line, f"{tag} marks a place for Genkit's own text, and is left out"
                )
                return []
            case ["json", word] if isinstance(ref := self._operand(word, context), Ref):
                if options:
                    self._prompt.differs(tag.line, f"{tag} is printed without indentation")
                return [Value(ref, tag.line, as_json=True)]
            case [word] if not options and not word.endswith(".length"):
                return [self._printed(word, tag, context)]
        raise _Untranslatable

    def _printed(self, word: str, tag: _Tag, context: _Context) -> Node:
        found = self._operand(word, context)
        return found if isinstance(found, str) else Value(found, tag.line)

    def _media(self, tag: _Tag, options: dict[str, str], context: _Context) -> Media:
        stated = self._operand(options.get("contentType", "'image/'"), context)
        if "contentType" in options:
            self._prompt.differs(
                tag.line, "a part has no content type: send a URL, or a data: URL that states it"
            )
        kind = "image" if isinstance(stated, Ref) or stated.startswith("image/") else "file"
        return Media(kind, tag.line, [self._printed(options["url"], tag, context)])

    def _partial(self, tag: _Tag, context: _Context) -> list[Node]:
        words, options = _words(tag.content)
        partial = self._find_partial(words[0].strip("'\"")) if words else None
        if partial is None:
            raise _Untranslatable("its file is not among those imported: import the folder that holds both")
        if partial.prompt.key in context.including:
            raise _Untranslatable("a partial cannot include itself")
        this = self._operand(words[1], context) if words[1:] else context.frames[-1]
        if isinstance(this, str) or words[2:]:
            raise _Untranslatable
        names = {name: self._operand(word, context) for name, word in options.items()}
        inner = _Context((this,), context.loops, names, (*context.including, partial.prompt.key))
        text = re.sub(r"(?m)^(?!\Z)", tag.indent, partial.text)
        copy = self._whole(self._tokens(text, tag.line, one_line=True), inner)
        same = this in (Ref(0), Ref(NEAREST)) and all(ref == Ref(0, (name,)) for name, ref in names.items())
        return [Include(partial.prompt, tag.line, tag.indent, copy, same)]

    def _operand(self, word: str, context: _Context) -> Ref | str:
        if word[0] in "'\"":
            return word[1:-1]
        frames, rest = context.frames, word
        while rest.startswith("../") and frames[1:]:
            frames, rest = frames[:-1], rest[3:]
        path = [bracketed or plain for bracketed, plain in _SEGMENT.findall(rest)]
        start: Ref | str = frames[-1]
        if path[:1] == ["@root"]:
            start, path = Ref(0), path[1:]
        elif path[:1] == ["this"]:
            path = path[1:]
        elif path and path[0] in context.names and word.startswith(path[0]):
            start, path = context.names[path[0]], path[1:]
        if isinstance(start, str):
            return "" if path else start
        ref = start.down(*path)
        if (
            rest.startswith(("..", "("))
            or word in ("true", "false")
            or word.isdecimal()
            or "".join(ref.path[:1]).startswith("@")
        ):
            raise _Untranslatable
        return ref


def _words(content: str) -> tuple[list[str], dict[str, str]]:
    found = _WORD.findall(content)
    return [word for name, word in found if not name], {name: word for name, word in found if name}
