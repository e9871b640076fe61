"""JSON read into mappings that remember where they start.

The YAML parser cannot stand in: it refuses escaped surrogate pairs, long keys and some characters.
"""

import json
import re
from typing import Any

from capsmith.source.diagnostics import Position, Source
from capsmith.source.yaml import YamlMap, check_collection

_UP_TO_A_MARK = re.compile(r'(?:[^"{}\[\]\n]++|"(?:[^"\\]++|\\.)*+"?)*+(.?)', re.DOTALL)

# Half of a surrogate pair, which no file can hold, is what this matches outside its group.
_ESCAPES = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}")


def load_json(source: Source) -> Any:
    starts = iter(_object_starts(source))

    def positioned(members: list[tuple[str, Any]]) -> YamlMap:
        found = YamlMap(next(starts))
        found.update(members)
        return found

    try:
        return json.loads(
            _ESCAPES.sub(lambda found: found[1] or r"\ufffd", source.text),
            object_pairs_hook=positioned,
            strict=False,
        )
    except json.JSONDecodeError as error:
        raise source.fatal(Position(error.lineno, error.colno), "json", error.msg.lower()) from None
    except ValueError:
        raise source.fatal(Position(), "too-large", "a number has thousands of digits") from None


def _object_starts(source: Source) -> list[Position]:
    """In the order in which the objects end, which is the order in which the parser builds them."""
    starts: list[Position] = []
    unclosed: list[Position] = []
    line, line_start, count = 1, 0, 0
    for found in _UP_TO_A_MARK.finditer(source.text):
        mark = found[1]
        if mark == "\n":
            line, line_start = line + 1, found.end()
        elif mark in ("{", "["):
            unclosed.append(Position(line, found.end() - line_start))
            count += 1
            check_collection(source, unclosed[-1], len(unclosed), count)
        elif mark and unclosed:
            start = unclosed.pop()
            if mark == "}":
                starts.append(start)
    return starts
