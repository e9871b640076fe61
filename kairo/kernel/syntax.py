"""Where a template's tags are, and which of them are not Mustache."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kairo.kernel.limits import MAX_NESTING, MAX_TAGS, MAX_TEMPLATE_CHARACTERS

# Any script's letters and marks, digits, and _ - /.
NAME = r"(?![-/])[^\s\x00-,.:-@\[-^`{-\x9f]+"
PATH = re.compile(rf"{NAME}(?:\.{NAME})*")

_DEFAULT = ("{{", "}}")
_LITERAL = "to keep it as text, change the delimiters above it with {{=<% %>=}}"
_JINJA = re.compile(r"\{%[-+]?\s*[a-z]+\b[^{}]{0,500}?%\}|\{#\s[^{}]{0,500}?#\}")
_CURES = (
    (r"#\s*if\b", "write {{#name}}...{{/name}}"),
    (r"#\s*unless\b", "write {{^name}}...{{/name}}"),
    (r"#\s*(each|with)\b", "write {{#name}}...{{/name}}, with {{.}} for the item"),
    (r"else\b|\^$", "close the section, then open {{^name}}"),
    (r"this\b", "write {{.}} for the item, or a field's name alone"),
    (r"""\{?\s*["']""", "braces need no doubling: write JSON as it is"),
    (r"\{", "put a space between a literal { and the tag"),
    (r".*\|", "Mustache has no filters: send the value as it should be printed"),
    (r".*\[", "write {{items.0}} for a list's item"),
)


class Tag(NamedTuple):
    sigil: str  # One of ! # ^ / > =, or empty for a value.
    name: str
    start: int
    end: int
    delimiters: tuple[str, str]  # Those in force after it.


class Fault(NamedTuple):
    offset: int
    code: str
    message: str
    hint: str = ""


class Scan:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tags: list[Tag] = []
        self.faults: list[Fault] = []
        if len(text) > MAX_TEMPLATE_CHARACTERS:
            self._fault(0, "too-large", f"the template is longer than {MAX_TEMPLATE_CHARACTERS:,} characters")
            return
        self._find_tags()
        self._check_names()
        # A foreign block is reported once, not again for the closing tag that it leaves over.
        if not self.faults:
            self._check_sections()
        self._check_text()

    def stretches(self) -> Iterator[tuple[int, int, tuple[str, str]]]:
        """The start, end and delimiters of the plain text before each tag, and after the last."""
        start, delimiters = 0, _DEFAULT
        for tag in self.tags:
            yield start, tag.start, delimiters
            start, delimiters = tag.end, tag.delimiters
        yield start, len(self.text), delimiters

    def _fault(self, offset: int, code: str, message: str, hint: str = "") -> None:
        self.faults.append(Fault(offset, code, message, hint))

    def _find_tags(self) -> None:
        text, end, (opener, closer) = self.text, 0, _DEFAULT
        while (start := text.find(opener, end)) >= 0:
            if len(self.tags) == MAX_TAGS:
                return self._fault(start, "too-large", f"the template has more than {MAX_TAGS:,} tags")
            inside = start + len(opener)
            sigil = text[inside : inside + 1]
            sigil = sigil if sigil in "!#^/>={&" else ""
            ending = {"{": "}", "=": "="}.get(sigil, "") + closer
            stop = text.find(ending, inside + len(sigil))
            if stop < 0:
                hint = "put a space between a literal { and the tag" if sigil == "{" else _LITERAL
                return self._fault(start, "template-syntax", f"this tag is never closed by '{ending}'", hint)
            name, end = text[inside + len(sigil) : stop].strip(), stop + len(ending)
            if sigil == "=":
                if len(name.split()) != 2 or "=" in name or len(name) > 40:
                    return self._fault(start, "template-syntax", "give two delimiters, as in {{=<% %>=}}")
                opener, closer = name.split()
            self.tags.append(Tag(sigil.strip("{&"), name, start, end, (opener, closer)))

    def _check_names(self) -> None:
        for tag in self.tags:
            if (
                tag.sigil in ("!", "=")
                or tag.name == "."
                or (tag.sigil == ">" and len(tag.name.split()) == 1)
            ):
                continue
            if not PATH.fullmatch(tag.name) or tag.name.partition(".")[0] in ("else", "this"):
                written = self.text[tag.start : tag.end]
                inside = written[len(tag.delimiters[0]) : -len(tag.delimiters[1])].strip()
                hint = next((cure for sign, cure in _CURES if re.match(sign, inside)), _LITERAL)
                self._fault(tag.start, "foreign-syntax", f"{_short(written)} is not Mustache", hint)

    def _check_sections(self) -> None:
        open_tags: list[Tag] = []
        for tag in self.tags:
            if tag.sigil in ("#", "^"):
                open_tags.append(tag)
                if len(open_tags) > MAX_NESTING:
                    return self._fault(tag.start, "too-deep", f"sections nest deeper than {MAX_NESTING}")
            elif tag.sigil == "/":
                if not open_tags or open_tags[-1].name != tag.name:
                    hint = f"'{open_tags[-1].name}' is the open section" if open_tags else ""
                    return self._fault(tag.start, "template-syntax", f"'{tag.name}' is not open here", hint)
                open_tags.pop()
        for tag in open_tags:
            self._fault(tag.start, "template-syntax", f"the section '{tag.name}' is never closed")

    def _check_text(self) -> None:
        # Blanking the tags finds a Jinja comment round one too. Changed delimiters mean "this is all text".
        kept = [(start, end) for start, end, delimiters in self.stretches() if delimiters == _DEFAULT]
        pieces, reached = [], 0
        for start, end in kept:
            pieces += [" " * (start - reached), self.text[start:end]]
            reached = end
        for match in _JINJA.finditer("".join(pieces)):
            hint = f"write a loop or condition as {{{{#name}}}}...{{{{/name}}}}; {_LITERAL}"
            self._fault(match.start(), "foreign-syntax", f"{_short(match[0])} is Jinja, not Mustache", hint)


def _short(written: str) -> str:
    line = " ".join(written[:200].split())
    return line if len(line) <= 60 else f"{line[:60]}…"
