"""JSON read into mappings that remember where they start.

The YAML parser cannot stand in: it refuses escaped surrogate pairs, long keys and some characters.
"""

import json
import re
from typing import Any

from capsmith.source.diagnostics import Position, Source
from capsmith.source.yaml import MAX_COLLECTIONS, MAX_VALUES, YamlMap, check_collection, check_values

_UP_TO_A_MARK = re.compile(r'(?:[^"{}\[\]]++|"(?:[^"\\]++|\\.)*+"?)*+(.?)', re.DOTALL)

# Half of a surrogate pair, which no file can hold, is what this matches outside its group.
_ESCAPES = re.compile(r"\\(?i:(\\|ud[89ab]..\\ud[c-f]..)|ud[89a-f][0-9a-f]{2})")


def load_json(source: Source) -> Any:
    _check_size(source)
    starts = iter(_object_starts(source))

    def positioned(members: list[tuple[str, Any]]) -> YamlMap:
        found = YamlMap(next(starts))
        found.update(members)
        return found

    try:
        return json.loads(
            _ESCAPES.sub(lambda found: found[0] if found[1] else r"\ufffd", source.text),
            object_pairs_hook=positioned,
            strict=False,
        )
    except json.JSONDecodeError as error:
        raise source.fatal(Position(error.lineno, error.colno), "json", error.msg.lower()) from None
    except ValueError:
        raise source.fatal(Position(), "too-large", "a number has thousands of digits") from None


def _check_size(source: Source) -> None:
    """Before anything is built. Each key and each value but the first follows one mark of punctuation."""

    def has(count: int, marks: str) -> bool:
        others = rf'[^"{re.escape(marks)}]++|"(?:[^"\\]++|\\.)*+"'
        enough = sum(map(source.text.count, marks)) >= count
        return enough and bool(
            re.match(rf"(?s)(?:(?:{others})*+[{re.escape(marks)}]){{{count}}}+", source.text)
        )

    whole_file = Source("", source.path)  # An excerpt would split all of the text into lines.
    if has(MAX_COLLECTIONS + 1, "[{"):
        check_collection(whole_file, Position(), 0, MAX_COLLECTIONS + 1)
    if has(MAX_VALUES, ",:[{"):
        check_values(whole_file, Position(), MAX_VALUES + 1)


def _object_starts(source: Source) -> list[Position]:
    """In the order in which the objects end, which is the order in which the parser builds them."""
    starts: list[Position] = []
    unclosed: list[Position] = []
    text, line, line_start, read, count = source.text, 1, 0, 0, 0
    for found in _UP_TO_A_MARK.finditer(text):
        mark = found[1]
        if mark in ("{", "["):
            before, read = read, found.end()
            if breaks := text.count("\n", before, read):
                line, line_start = line + breaks, text.rindex("\n", before, read) + 1
            unclosed.append(Position(line, read - line_start))
            count += 1
            check_collection(source, unclosed[-1], len(unclosed), count)
        elif mark and unclosed:
            start = unclosed.pop()
            if mark == "}":
                starts.append(start)
    return starts
