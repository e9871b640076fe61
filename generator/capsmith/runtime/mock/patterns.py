"""A text that a regular expression matches."""

import re
import string
from re import _parser  # type: ignore[attr-defined]  # The standard library has no public parser.
from typing import Any

_ALPHABET = string.ascii_lowercase + "1234567890" + string.ascii_uppercase + string.punctuation + " "
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}
_USUAL_REPEATS = 3


def text_matching(pattern: str, shortest: int, longest: int | None) -> str:
    """A few repeats of each part, or if that misses the bounds on length, as few as will do."""
    # Python lacks Unicode classes, and these letters are in the usual ones.
    parsed = _parser.parse(re.sub(r"\\p\{(\w+)\}", lambda found: _stand_in(found[1]), pattern))
    text = _Writer(_USUAL_REPEATS, _USUAL_REPEATS * len(pattern)).sequence(parsed)
    if shortest <= len(text) and (longest is None or len(text) <= longest):
        return text
    missing = shortest - len(_Writer(0, 0).sequence(parsed))
    return _Writer(shortest, missing).sequence(parsed).ljust(shortest, "x")


def _stand_in(category: str) -> str:
    return "A" if category == "Lu" else "1" if category.startswith("N") else "a"


class _Writer:
    def __init__(self, repeats: int, spare: int) -> None:
        self._repeats = repeats
        self._spare = spare  # How many optional repeats are left.

    def sequence(self, parsed: Any) -> str:
        return "".join(self._part(str(kind), argument) for kind, argument in parsed)

    def _part(self, kind: str, argument: Any) -> str:
        match kind:
            case "LITERAL":
                return chr(argument)
            case "ANY":
                return "a"
            case "NOT_LITERAL":
                return "b" if argument == ord("a") else "a"
            case "IN":
                return _member(argument)
            case "BRANCH":
                return self.sequence(argument[1][0])
            case "SUBPATTERN":
                return self.sequence(argument[-1])
            case "MAX_REPEAT" | "MIN_REPEAT":
                fewest, most, inner = argument
                more = max(0, min(self._repeats - fewest, most - fewest, self._spare))
                self._spare -= more
                return "".join(self.sequence(inner) for _ in range(fewest + more))
        return ""


def _member(members: list[tuple[Any, Any]]) -> str:
    """A character of a set in square brackets."""
    negated = str(members[0][0]) == "NEGATE"
    listed = [
        chr(one[0] if isinstance(one, tuple) else one)
        for kind, one in members
        if str(kind) in ("LITERAL", "RANGE")
    ]
    for character in (*_ALPHABET, *listed, "é"):
        if any(_holds(str(kind), argument, character) for kind, argument in members) != negated:
            return character
    return ""


def _holds(kind: str, argument: Any, character: str) -> bool:
    if kind == "CATEGORY":
        name = str(argument)
        return bool(re.match(_CATEGORIES[name.rpartition("_")[2]], character)) != ("_NOT_" in name)
    if kind == "RANGE":
        return bool(argument[0] <= ord(character) <= argument[1])
    return kind == "LITERAL" and argument == ord(character)
