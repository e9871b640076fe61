"""A length of time, as a spec writes it: `500ms`, `30s`, `5m`, `1h`, or a number of seconds."""

import re
from decimal import Decimal

from capsmith.source.yaml import YamlMap
from capsmith.spec.reader import Reader

_SECONDS: dict[str, Decimal | int] = {"ms": Decimal("0.001"), "": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([a-z]*)")
_SHORTEST, _LONGEST = 0.001, 24 * 3600


def read_seconds(reader: Reader, node: YamlMap, key: str) -> float | None:
    if key not in node:
        return None
    found = _DURATION.fullmatch(str(node[key]).strip().lower())
    if found and found[2] in _SECONDS:
        seconds = float(Decimal(found[1]) * _SECONDS[found[2]])
        if _SHORTEST <= seconds <= _LONGEST:
            return int(seconds) if seconds.is_integer() else seconds
    hint = "write it like 500ms, 30s, 5m or 1h"
    reader.error(node.at(key), "bad-value", f"'{key}' must be a time from 1ms to 24h", hint)
    return None
