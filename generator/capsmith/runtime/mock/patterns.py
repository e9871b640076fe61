"""A text that a regular expression matches."""

import re
import string
from collections.abc import Sequence
from re import _parser  # type: ignore[attr-defined]  # The standard library has no public parser.
from typing import Any, TypeVar

from pydantic_core import SchemaValidator

from capsmith.runtime.portable.patterns import python_reads

_T = TypeVar("_T")
_ALPHABET = string.ascii_lowercase + "1234567890" + string.ascii_uppercase + string.punctuation + " "
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}
_OTHER_SCRIPTS = "éÉαЖאع中あア한ก€\u0301"
# Where Python's parser may fail: a set, `\p`, `(?<name>` and `\z`.
_FOREIGN = re.compile(r"\[(?:\\.|[^\]\\])*+\]|\\[pP](?:\{[^}]*\}|.)|\(\?<\w+>|\\.")
_USUAL_REPEATS = 3


def text_matching(pattern: str, shortest: int, longest: int | None, number: int = 1) -> str:
    """A few repeats of each part, or if that misses the bounds on length, as few as will do.

    Where the pattern leaves a choice, each `number` takes another.
    """
    if not python_reads(pattern):
        pattern = _FOREIGN.sub(_for_python, pattern)
    parsed = _parser.parse(pattern)
    for choice in range(number - 1, number + pattern.count("|")):
        usual = _Writer(choice, _USUAL_REPEATS, _USUAL_REPEATS * len(pattern)).sequence(parsed)
        missing = shortest - len(_Writer(choice, 0, 0).sequence(parsed))
        short = _Writer(choice, shortest, missing).sequence(parsed).ljust(shortest, "x")
        for text in (usual, short):
            if shortest <= len(text) <= (len(text) if longest is None else longest) and re.search(
                pattern, text
            ):
                return text
    return usual


def _for_python(found: re.Match[str]) -> str:
    part = found[0]
    if part.startswith("(") or part == r"\z":
        return "(" if part.startswith("(") else "$"
    if part.startswith(("[", r"\p", r"\P")):
        holds = SchemaValidator({"type": "str", "pattern": part}).isinstance_python
        if members := "".join(filter(holds, dict.fromkeys(_ALPHABET + part + _OTHER_SCRIPTS))):
            return f"[{re.escape(members)}]"
    return part


class _Writer:
    def __init__(self, choice: int, repeats: int, spare: int) -> None:
        self._choice = choice
        self._repeats = repeats
        self._spare = spare  # How many optional repeats are left.

    def sequence(self, parsed: Any) -> str:
        return "".join(self._part(str(kind), argument) for kind, argument in parsed)

    def _one_of(self, options: Sequence[_T]) -> _T:
        return options[self._choice % len(options)]

    def _part(self, kind: str, argument: Any) -> str:
        match kind:
            case "LITERAL":
                return chr(argument)
            case "ANY":
                return "a"
            case "NOT_LITERAL":
                return "b" if argument == ord("a") else "a"
            case "IN":
                return self._one_of(_members(argument))
            case "BRANCH":
                return self.sequence(self._one_of(argument[1]))
            case "SUBPATTERN":
                return self.sequence(argument[-1])
            case "MAX_REPEAT" | "MIN_REPEAT":
                fewest, most, inner = argument
                more = max(0, min(self._repeats - fewest, most - fewest, self._spare))
                self._spare -= more
                return "".join(self.sequence(inner) for _ in range(fewest + more))
        return ""


def _members(members: list[tuple[Any, Any]]) -> list[str]:
    """Some characters of a set in square brackets."""
    negated = str(members[0][0]) == "NEGATE"
    listed = [
        chr(one[0] if isinstance(one, tuple) else one)
        for kind, one in members
        if str(kind) in ("LITERAL", "RANGE")
    ]
    return [
        character
        for character in dict.fromkeys((*_ALPHABET, *listed, "é"))
        if any(_holds(str(kind), argument, character) for kind, argument in members) != negated
    ] or [""]


def _holds(kind: str, argument: Any, character: str) -> bool:
    if kind == "CATEGORY":
        name = str(argument)
        return bool(re.match(_CATEGORIES[name.rpartition("_")[2]], character)) != ("_NOT_" in name)
    if kind == "RANGE":
        return bool(argument[0] <= ord(character) <= argument[1])
    return kind == "LITERAL" and argument == ord(character)
