"""Path parameters that span segments, in each spelling that routers and API documents have for them."""

import re

ANY_SEGMENTS = "**"
# With any pattern, which may hold slashes and braces.
WRITTEN_PLACEHOLDER = re.compile(r"\{((?:[^{}]|\{[0-9,]+\})+)\}")

_GREEDY = re.compile(r"(?:\+|\*\*?)([^:]+)|([^:]+?)(?:\+|\*\*?|\.\.\.|: ?(?:path|\*|\.[*+]\??))")
_TEMPLATE = re.compile(r"([^=:]+)=((?:(?:\*\*?|[A-Za-z0-9._~-]+)/)*(?:\*\*?|[A-Za-z0-9._~-]+))")


def read_placeholder(written: str) -> tuple[str, str]:
    """The parameter's name, and the pattern of its segments if it spans several."""
    if found := _TEMPLATE.fullmatch(written):
        return found[1], "" if found[2] == "*" else found[2]
    if found := _GREEDY.fullmatch(written):
        return found[1] or found[2], ANY_SEGMENTS
    return written, ""


def without_patterns(path: str) -> tuple[str, dict[str, str]]:
    """The path with plain placeholders, and the pattern of each that spans segments."""
    patterns = {}

    def plain(found: re.Match[str]) -> str:
        name, segments = read_placeholder(found[1])
        if segments:
            patterns[name] = segments
        return f"{{{name}}}"

    return WRITTEN_PLACEHOLDER.sub(plain, path), patterns


def outline(route: str) -> str:
    """A route without the names of its parameters."""
    return WRITTEN_PLACEHOLDER.sub(lambda found: f"{{{read_placeholder(found[1])[1]}}}", route)
