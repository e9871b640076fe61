"""JSON Schema's patterns, for the engines that read them differently."""

import re
import warnings
from collections.abc import Callable
from functools import lru_cache

ESCAPE = r"\\[pPuUx]\{[^{}]*\}|\\[pP].|\\U[0-9a-fA-F]{8}|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|\\."
SET_MEMBER = rf"{ESCAPE}|\[:\^?[a-z]+:\]|[^\]]"
# Compiled on first use, since every client imports this module.
_TOKEN = rf"(?s)(?P<open>\[\^?)(?P<members>\]?(?:{SET_MEMBER})*+)|{ESCAPE}|\{{[0-9,]+\}}|[{{}}]"
_CLASS = r"\\[dDwWsS]|\\[pP](?:\{[^{}]*\}|.)"
_RANGE = rf"(?s)(?P<class>{_CLASS})|(?P<low>{SET_MEMBER}|\])(?:-(?!{_CLASS})(?P<high>{SET_MEMBER}))?"
# Over all of Unicode, `\d` would admit any script's digits, and `\w{1,255}` be too large to compile.
_ASCII = {r"\d": "0-9", r"\w": "0-9A-Za-z_"}
_IN_A_SET = {
    **_ASCII,
    r"\D": r"\x00-/:-\U0010ffff",
    r"\W": r"\x00-/:-@\[-\^`\{-\U0010ffff",
    "[": r"\[",
    r"\<": "<",
    r"\>": ">",
}
_OUTSIDE = {
    **{escape: f"[{members}]" for escape, members in _ASCII.items()},
    **{escape.upper(): f"[^{members}]" for escape, members in _ASCII.items()},
    "{": r"\{",
    "}": r"\}",
    r"\<": "<",
    r"\>": ">",
    r"\Z": "$",
}


def for_pydantic(pattern: str) -> str:
    """The same pattern for Rust's engine, which takes linear time."""
    return re.sub(_TOKEN, _token, pattern)


@lru_cache(maxsize=4096)
def matcher(pattern: str) -> Callable[[str], bool]:
    """The server's own matching, which takes linear time. Raises ValueError for a pattern it cannot use."""
    from pydantic_core import SchemaError, SchemaValidator  # Most specs have no pattern.

    try:
        return SchemaValidator({"type": "str", "pattern": for_pydantic(pattern)}).isinstance_python
    except SchemaError as error:
        raise ValueError(str(error).splitlines()[-1].split(": ", 1)[-1]) from None


def python_reads(pattern: str) -> bool:
    """Python's validators of JSON Schema and OpenAPI refuse a whole document for a pattern that it cannot."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError):
        return False
    return True


def _token(token: re.Match[str]) -> str:
    if not token["open"]:
        return _OUTSIDE.get(token[0], token[0])
    return token["open"] + re.sub(_RANGE, _member, token["members"])


def _member(member: re.Match[str]) -> str:
    def written(group: str) -> str:
        text, rest = member[group], member.string[member.end(group) :]
        # Rust reads `&&`, `~~` and `--` as operators, and would make a range of `\w-.`.
        if text in ("&", "~", "-") and (rest.startswith(text) or (text == "-" and member.start(group) > 0)):
            return text if text == "-" and not rest and group != "high" else f"\\{text}"
        return _IN_A_SET.get(text, text)

    return "-".join(written(group) for group in ("class", "low", "high") if member[group])
