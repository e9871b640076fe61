"""One value as a run of styled text."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from capsmith.runtime.cli.descriptors import Record
from capsmith.runtime.cli.styled_text import Text, file_size
from capsmith.source.diagnostics import printable

TONES = {"good": "green", "info": "cyan", "warning": "yellow", "bad": "red", "muted": "dim"}
NOTHING = "-"

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_ACRONYMS = {"api", "http", "id", "ip", "isbn", "json", "mcp", "uri", "url", "uuid"}
# Numbers that name something are copied, and must not gain separators.
_NAMING_WORDS = {"id", "ids", "key", "code", "number", "port", "pid", "zip", "version", "line", "seed"}
GROUPED_FROM = 10_000
_UNITS = (("year", 31_557_600), ("month", 2_629_800), ("day", 86_400), ("hour", 3600), ("minute", 60))


def safe(value: str, style: str = "") -> Text:
    return Text(printable(value.replace("\r\n", "\n")).expandtabs(4), style)


@lru_cache(maxsize=1024)  # Each row has the same keys.
def words_of(name: str) -> tuple[str, ...]:
    return tuple(re.split(r"[-_ ]+", _HUMP.sub(" ", name).lower().strip("-_ ")))


def heading_of(name: str) -> str:
    """`native_id` and `nativeId` read as `Native ID`."""
    heading = " ".join(word.upper() if word in _ACRONYMS else word for word in words_of(name))
    return heading[:1].upper() + heading[1:] or name


class Looks:
    """The generated view hints."""

    def __init__(self, records: Mapping[str, Record], tones: Mapping[str, Mapping[str, str]]) -> None:
        self._records = records
        self._tones = tones

    def record(self, look: str) -> Record | None:
        """None for a map or free JSON, whose keys are data and are shown as they are."""
        return self._records.get(look)

    def inside(self, look: str, key: str) -> str:
        """The look of one member of an object."""
        if look.startswith("*"):
            return look[1:]
        record = self.record(look)
        if record is None:
            return "json"
        if key in record.looks:
            return record.looks[key]
        return "name" if key == record.key or words_of(key)[-1] in _NAMING_WORDS else ""

    def label(self, look: str, key: str) -> str:
        return printable(heading_of(key) if self.record(look) else key).replace("\n", " ").replace("\t", " ")

    def cell(self, value: Any, look: str, *, brief: bool = False) -> Text:
        """`brief` is for a table, where a time is its age alone and a record its name."""
        if value is None or (value in ([], {}) and look != "json"):
            return Text(NOTHING if brief else "null" if look == "json" else "none", "dim")
        if brief and (record := self.record(look)) and (name := record.key or next(iter(record.columns), "")):
            items = value if isinstance(value, list) else [value]
            if all(isinstance(item, dict) and name in item for item in items):
                return self.cell([item[name] for item in items], self.inside(look, name))
        if isinstance(value, list) and look != "json":
            return Text(", ").join(self._item(item, look) for item in value)
        if isinstance(value, dict) and look == "file" and isinstance(value.get("data"), str):
            return safe(f"{value.get('name', 'file')} ({_size(value['data'])})")
        if isinstance(value, dict) and look != "json":
            return self.pairs(value, look)
        if isinstance(value, str):
            return self._text(value, look, brief)
        if isinstance(value, bool) and look != "json":
            return Text("yes", "green") if value else Text("no", "dim")
        if isinstance(value, int) and (look == "amount" or (not look and abs(value) >= GROUPED_FROM)):
            return Text(f"{value:,}")
        return self._text(json.dumps(value, ensure_ascii=False), look, brief)

    def pairs(self, value: Mapping[str, Any], look: str, between: str = ", ") -> Text:
        return Text(between).join(
            Text.of(safe(f"{key}: ", "dim"), self._item(item, self.inside(look, key)))
            for key, item in value.items()
        )

    def _item(self, value: Any, look: str) -> Text:
        cell = self.cell(value, look, brief=value is None)
        nested = isinstance(value, dict | list) and value and look not in ("json", "file")
        return Text.of(Text("(", "dim"), cell, Text(")", "dim")) if nested else cell

    def _text(self, value: str, look: str, brief: bool) -> Text:
        if look in self._tones:
            return safe(value, TONES.get(self._tones[look].get(value, ""), ""))
        if look == "bytes":
            return Text(f"({_size(value)})", "dim")
        if look in ("age", "datetime"):
            return _moment(value, look, brief)
        return safe(value, "cyan" if look == "badge" else "")


def _size(base64: str) -> str:
    return file_size(len(base64.rstrip("=")) * 3 // 4)


def _moment(written: str, look: str, brief: bool) -> Text:
    try:
        moment = datetime.fromisoformat(written)
        local = moment.astimezone()
    except (ValueError, OverflowError):
        return safe(written)
    is_date = moment.tzinfo is None
    exact = safe(written if is_date else f"{local:%Y-%m-%d %H:%M:%S %Z}")
    if look != "age":
        return exact
    age = _age((datetime.now(UTC) - local).total_seconds(), is_date)
    return Text(age) if brief else Text.of(exact, Text(f" ({age})", "dim"))


def _age(seconds: float, is_date: bool) -> str:
    if is_date and seconds < 0:
        seconds -= 86_400
    for unit, length in _UNITS[: 3 if is_date else None]:
        # "45 days" says more than "1 month".
        if abs(seconds) >= length * (2 if unit in ("year", "month") else 1):
            count = int(abs(seconds) / length + (0 if is_date else 0.5))
            span = f"{count} {unit}{'s' if count > 1 else ''}"
            return f"{span} ago" if seconds > 0 else f"in {span}"
    return "today" if is_date else "just now"
