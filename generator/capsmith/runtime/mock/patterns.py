"""A text that a regular expression matches."""

import re
import string
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias, TypeVar

from capsmith.runtime.portable.patterns import ESCAPE, SET_MEMBER, matcher

_T = TypeVar("_T")
_ALPHABET = string.ascii_lowercase + "1234567890" + string.ascii_uppercase + string.punctuation + " "
_RARE = "éÉαЖאع中あア한ก€\u0301\t\n\r\f\v"
_CODE_POINT = re.compile(r"\\[xuU]\{?([0-9a-fA-F]{2,8})")
_TOKEN = re.compile(
    r"(?P<empty>\(\?[a-zA-Z-]+\)|[$^]|\\[AbBz])|(?P<open>\((?:\?P?<[^>]*>|\?[a-zA-Z-]*:)?)"
    r"|(?P<repeat>[?*+]|\{[0-9]+,?[0-9]*\})\??"
    rf"|\[\^?\]?(?:{SET_MEMBER})*+\]|{ESCAPE}|.",
    re.DOTALL,
)
_SHORT_REPEATS = {"?": "{0,1}", "*": "{0,}", "+": "{1,}"}
_USUAL_REPEATS = 3


class _Part(NamedTuple):
    options: "str | _Branches"  # The characters that it matches, or a group.
    fewest: int = 1
    most: int | None = 1


_Branches: TypeAlias = list[list[_Part]]


def text_matching(pattern: str, shortest: int, longest: int | None, number: int = 1) -> str:
    """A few repeats of each part, or if that misses the bounds on length, as few as will do.

    Where the pattern leaves a choice, each `number` takes another.
    """
    parsed = _parse(_TOKEN.finditer(pattern))
    for choice in range(number - 1, number + pattern.count("|")):
        usual = _Writer(choice, _USUAL_REPEATS, _USUAL_REPEATS * len(pattern)).write(parsed)
        missing = shortest - len(_Writer(choice, 0, 0).write(parsed))
        short = _Writer(choice, shortest, missing).write(parsed).ljust(shortest, "x")
        for text in (usual, short):
            if shortest <= len(text) and (longest is None or len(text) <= longest) and matcher(pattern)(text):
                return text
    return usual


def _parse(tokens: Iterator[re.Match[str]]) -> _Branches:
    """Up to the end of the group."""
    branches: _Branches = [[]]
    for token in tokens:
        parts = branches[-1]
        if token[0] == ")":
            break
        if token[0] == "|":
            branches.append([])
        elif repeat := token["repeat"]:
            counts = _SHORT_REPEATS.get(repeat, repeat).strip("{}").split(",")
            parts.append(_Part([[parts.pop()]], int(counts[0]), int(counts[-1]) if counts[-1] else None))
        elif token["open"]:
            parts.append(_Part(_parse(tokens)))
        else:
            parts.append(_Part("" if token["empty"] else _characters(token[0])))
    return branches


@lru_cache(maxsize=4096)
def _characters(atom: str) -> str:
    """Some of those that a set, an escape or a single character matches."""
    if len(atom) == 1:
        return "a" if atom == "." else atom
    coded = (chr(min(int(digits, 16), 0x10FFFF)) for digits in _CODE_POINT.findall(atom))
    matches = matcher(atom)
    return "".join(filter(matches, _ALPHABET)) or "".join(filter(matches, (*atom, *coded, *_RARE)))


class _Writer:
    def __init__(self, choice: int, repeats: int, spare: int) -> None:
        self._choice = choice
        self._repeats = repeats
        self._spare = spare  # How many optional repeats are left.

    def write(self, options: str | _Branches) -> str:
        if isinstance(options, str):
            return options and self._one_of(options)
        return "".join(map(self._repeated, self._one_of(options)))

    def _one_of(self, options: Sequence[_T]) -> _T:
        return options[self._choice % len(options)]

    def _repeated(self, part: _Part) -> str:
        wanted = self._repeats if part.most is None else min(self._repeats, part.most)
        more = max(0, min(wanted - part.fewest, self._spare))
        self._spare -= more
        return "".join(self.write(part.options) for _ in range(part.fewest + more))
