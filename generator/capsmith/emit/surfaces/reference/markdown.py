"""The spec's text in Markdown, where it can bring no HTML and cannot disturb the page around it."""

import json
import re
from functools import lru_cache
from typing import Any

_SPAN = r"(?P<ticks>(?<!`)`+(?!`))[^`\n]+(?P=ticks)(?!`)"
_FENCED = r"^(?P<fence>`{3,})[^`\n]*\n(?:(?! {0,3}```).*\n)*(?P=fence)$"
_IN_TEXT = re.compile(rf"(?P<kept>{_SPAN})|[\\`*\[\]<&~#]|(?<![^\W_])_|_(?![^\W_])|^[-+>=]")
_IN_DOC = re.compile(
    rf"(?P<kept>{_FENCED}|\\[^\n]|{_SPAN})|[`<]|~(?=~~)|!(?=\[)|#(?=#* )(?<!\S#)|^[-=](?=[-=]* *$)",
    re.MULTILINE,
)
_JSON = json.JSONEncoder(ensure_ascii=False)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@lru_cache(maxsize=4096)
def text(value: str) -> str:
    """One line that reads as it was typed, but for its code spans."""
    return _IN_TEXT.sub(_escape, _CONTROLS.sub("", " ".join(value.split())))


def doc(value: str) -> str:
    """Markdown without its HTML, images, headings and unclosed code."""
    return _IN_DOC.sub(_escape, _CONTROLS.sub("", value.strip()))


def cell(markdown: str) -> str:
    return markdown.replace("|", r"\|")


@lru_cache(maxsize=4096)
def code(value: str) -> str:
    value = _CONTROLS.sub("", value.replace("\n", " "))
    if value and "`" not in value:
        return f"`{value}`"
    ticks = "`" * (1 + max(map(len, re.findall("`+", value)), default=0))
    return f"{ticks} {value} {ticks}"


def json_code(value: Any) -> str:
    return code(_JSON.encode(value))


def _escape(match: re.Match[str]) -> str:
    return match["kept"] or "\\" + match[0]
