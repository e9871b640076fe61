"""A spec's patterns, which are JSON Schema's, for the engines that read them differently."""

import re
import warnings

_ESCAPE = r"\\[pPux]\{[^{}]*\}|\\[pP].|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|\\."
_MEMBER = rf"{_ESCAPE}|\[:\^?[a-z]+:\]|[^\]]"
_TOKEN = re.compile(
    rf"(?P<open>\[\^?)(?P<members>\]?(?:{_MEMBER})*+)|{_ESCAPE}|\{{[0-9,]+\}}|[{{}}]", re.DOTALL
)
_CLASS = r"\\[dDwWsS]|\\[pP](?:\{[^{}]*\}|.)"
_RANGE = re.compile(
    rf"(?P<class>{_CLASS})|(?P<low>{_MEMBER}|\])(?:-(?!{_CLASS})(?P<high>{_MEMBER}))?", re.DOTALL
)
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
    return _TOKEN.sub(_token, pattern)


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
    return token["open"] + _RANGE.sub(_member, token["members"])


def _member(member: re.Match[str]) -> str:
    def written(group: str) -> str:
        text, rest = member[group], member.string[member.end(group) :]
        # Rust reads `&&`, `~~` and `--` as operators, and would make a range of `\w-.`.
        if text in ("&", "~", "-") and (rest.startswith(text) or (text == "-" and member.start(group) > 0)):
            return text if text == "-" and not rest and group != "high" else f"\\{text}"
        return _IN_A_SET.get(text, text)

    return "-".join(written(group) for group in ("class", "low", "high") if member[group])
