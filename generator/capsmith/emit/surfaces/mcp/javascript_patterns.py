"""Patterns for JavaScript's `u` flag, under which one needless escape makes a host refuse the schema."""

import re

from capsmith.runtime.portable.patterns import ESCAPE, SET_MEMBER, python_reads

_QUANTIFIER = r"(?:[*+?]|\{[0-9]+(?:,[0-9]*)?\})\??"
_TOKEN = re.compile(
    rf"(?P<open>\[\^?)(?P<members>\]?(?:{SET_MEMBER})*+)\]|(?P<quantifier>{_QUANTIFIER})"
    rf"|\(\?P<\w+>|\(\?.|\{{,[0-9]*\}}|{ESCAPE}|.",
    re.DOTALL,
)
_SAME_ESCAPE = re.compile(r"\\(?:[dDwWsSfnrtv^$\\.*+?()\[\]{}|/]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})")
_CLASS = re.compile(r"\\[dDwWsS]")
_OUTSIDE = {
    **{same: same for same in ("(?:", r"\b", r"\B")},
    **{bracket: f"\\{bracket}" for bracket in "{}]"},
    r"\A": "^",
    r"\Z": "$",
}
_NOT_REPEATABLE = ("^", "$", r"\b", r"\B")


class _NoEquivalent(Exception):
    pass


def for_javascript(pattern: str) -> str | None:
    """None where JavaScript has no such syntax, or where Python's validators would refuse the pattern."""
    written, repeatable = [], False
    try:
        for token in _TOKEN.finditer(pattern):
            if token["quantifier"] and not repeatable:
                return None
            written.append(_set(token["open"], token["members"]) if token["open"] else _outside(token[0]))
            repeatable = not token["quantifier"] and written[-1] not in _NOT_REPEATABLE
    except _NoEquivalent:
        return None
    portable = "".join(written)
    return portable if python_reads(portable) else None


def _outside(token: str) -> str:
    if token in _OUTSIDE:
        return _OUTSIDE[token]
    if token.startswith("(?P<"):
        return "("
    if token.startswith(("(?", "{,")):
        raise _NoEquivalent
    return _character(token) if token.startswith("\\") else token


def _set(opening: str, text: str) -> str:
    members = re.findall(rf"{SET_MEMBER}|\]", text, re.DOTALL)
    written = []
    for at, member in enumerate(members):
        beside_a_class = 0 < at < len(members) - 1 and any(map(_CLASS.match, members[at - 1 : at + 2]))
        if member == r"\-" or (member == "-" and beside_a_class):
            written.append(r"\-")
        else:
            written.append(r"\]" if member == "]" else _character(member))
    return f"{opening}{''.join(written)}]"


def _character(token: str) -> str:
    if len(token) == 1 or _SAME_ESCAPE.fullmatch(token):
        return token
    if len(token) == 2 and not token[1].isalnum():
        return token[1]
    raise _NoEquivalent
