"""Typed reading of a YAML file's entries. A mistake is recorded at its line, and reading goes on."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from typing import Any, TypeVar

from capsmith.source.diagnostics import Diagnostic, Position, Source, suggest
from capsmith.source.yaml import YamlList, YamlMap, load_yaml

Word = TypeVar("Word", bound=str)

MAX_KEY_LENGTH = 200
# Upper case only: many API keys would pass for a variable's name otherwise, and be shown to every reader.
VARIABLE_NAME = re.compile(r"[A-Z_][A-Z0-9_]{0,99}")

_KEY = re.compile(r"\w[^\s\x00-\x1f\x7f-\x9f{}]*")
# A value that YAML took for a tag, an alias or, with no space after the colon, a part of its key.
_TYPED_TEXT = re.compile(r"(?:'[!*]|(?<=no key )'(\w+[:=\s])).+'", re.DOTALL)
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_COUNT = re.compile(r"[0-9]{1,15}(\.0)?|[0-9]{1,3}([_, \xa0\u202f][0-9]{3}){1,4}")
# Only the spellings that cannot be taken for another day.
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y")


def one_of(word: str, choices: Collection[str]) -> str:
    """The hint for a word that is not among the choices."""
    if len(choices) > 1000:
        return ""  # Searching a long list once for each mistake would take quadratic time.
    return suggest(word, choices) or (f"use one of: {', '.join(choices)}" if 0 < len(choices) <= 20 else "")


def without_excerpts(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """For files in which someone may have typed a secret by mistake."""
    return [
        replace(found, source_line="", message=_TYPED_TEXT.sub(r"'\1…'", found.message))
        for found in diagnostics
    ]


def claim_name(source: Source, lines: dict[str, int], name: str, position: Position, code: str) -> None:
    """Report a name that is declared twice. `lines` holds where each was first seen."""
    if name and name in lines:
        source.error(position, code, f"'{name}' is already declared on line {lines[name]}")
    lines.setdefault(name, position.line)


class Entry:
    """One mapping of a file. A key that is absent, null or wrong reads as empty."""

    def __init__(self, source: Source, value: Any, position: Position, what: str) -> None:
        self.source = source
        self.what = what
        self.is_mapping = isinstance(value, YamlMap)
        self.map: YamlMap = value if self.is_mapping else YamlMap(position)
        if not self.is_mapping:
            source.error(position, "wrong-type", f"{what} must be a mapping of keys to values")

    @classmethod
    def document(cls, source: Source, what: str) -> "Entry":
        value = load_yaml(source)
        return cls(source, YamlMap() if value is None else value, Position(), what)

    @classmethod
    def listing(cls, source: Source, key: str, what: str) -> Iterator["Entry"]:
        """The entries of a file that holds one list."""
        top = cls.document(source, f"the file of {key}").keys(optional=["version", key])
        top.check_version()
        return top.entries(key, what)

    def __contains__(self, key: str) -> bool:
        return self.map.get(key) is not None

    def error(self, key: str, code: str, message: str, hint: str | None = None) -> None:
        self.source.error(self.map.at(key), code, message, hint)

    def keys(self, required: Sequence[str] = (), optional: Sequence[str] = ()) -> "Entry":
        allowed = (*required, *optional)
        for key in self.map:
            if key not in allowed:
                message = f"{self.what} has no key '{key}'"
                self.source.error(self.map.at_key(key), "unknown-key", message, one_of(key, allowed))
        for key in required:
            if key not in self and self.is_mapping:
                self.source.error(self.map.at_key(key), "missing-key", f"{self.what} needs '{key}'")
        return self

    def check_version(self) -> None:
        if self.text("version") not in ("", "1", "1.0"):
            self.error("version", "unknown-version", "this Kairo reads version 1 of the format")

    def text(self, key: str) -> str:
        """Text as it was typed, so that `4.10` stays `4.10`."""
        value = self.map.get(key)
        if isinstance(value, (dict, list)):
            self.error(key, "wrong-type", f"'{key}' must be text", "quote text that starts with { or [")
        elif value is not None:
            text: str = self.map.spellings.get(key, value)
            if "\0" not in text:
                return text
            self.error(key, "wrong-type", f"'{key}' holds a NUL character")
        return ""

    def name(self, key: str) -> str:
        text = self.text(key).strip()
        if isinstance(self.map.get(key), (str, int, float)):
            self.check_name(text, self.map.at(key))
        return text

    def check_name(self, text: str, position: Position) -> None:
        if len(text) > MAX_KEY_LENGTH or not _KEY.fullmatch(text):
            message = "a name starts with a letter or digit, has no spaces or braces"
            self.source.error(position, "bad-name", f"{message}, and is at most {MAX_KEY_LENGTH} long")

    def flag(self, key: str, default: bool = False) -> bool:
        if key not in self:
            return default
        found = _FLAGS.get(str(self.map[key]).strip().lower())
        if found is None:
            self.error(key, "wrong-type", f"'{key}' must be true or false")
        return bool(found)

    def count(self, key: str) -> int | None:
        if key not in self:
            return None
        text = str(self.map[key]).strip()
        if _COUNT.fullmatch(text) and (number := int(re.sub(r"\.0|\D", "", text))):
            return number
        self.error(key, "wrong-type", f"'{key}' must be a whole number above zero", "write it out: 128000")
        return None

    def day(self, key: str) -> date | None:
        if key not in self:
            return None
        text = str(self.map[key]).strip()
        with suppress(ValueError):
            return datetime.fromisoformat(text).date()
        for spelling in _DATES:
            with suppress(ValueError):
                return datetime.strptime(text, spelling).date()
        self.error(key, "wrong-type", f"'{key}' must be a date that exists", "write it as YYYY-MM-DD")
        return None

    def choice(self, key: str, choices: Sequence[Word]) -> Word | None:
        return self._chosen(key, self.text(key), self.map.at(key), choices) if key in self else None

    def choices(self, key: str, choices: Sequence[Word]) -> list[Word]:
        chosen = (self._chosen(key, word, position, choices) for word, position in self.words(key))
        return [word for word in chosen if word]

    def words(self, key: str) -> Iterator[tuple[str, Position]]:
        """A list of words; one word may stand without brackets."""
        value = self.map.get(key)
        if isinstance(value, YamlList):
            for index, item in enumerate(value):
                if item is None or isinstance(item, (dict, list)):
                    self.source.error(value.at(index), "wrong-type", f"each item of '{key}' must be text")
                else:
                    yield value.spellings.get(index, item).strip(), value.at(index)
        elif isinstance(value, YamlMap):
            self.error(key, "wrong-type", f"'{key}' must be a list")
        elif value is not None:
            yield self.text(key).strip(), self.map.at(key)

    def entry(self, key: str, what: str) -> "Entry":
        value = self.map[key] if key in self else YamlMap(self.map.at(key))
        return Entry(self.source, value, self.map.at(key), what)

    def entries(self, key: str, what: str) -> Iterator["Entry"]:
        value = self.map.get(key)
        if isinstance(value, YamlList):
            found = (Entry(self.source, item, value.at(index), what) for index, item in enumerate(value))
            yield from (entry for entry in found if entry.is_mapping)
        elif value is not None:
            self.error(key, "wrong-type", f"'{key}' must be a list", "start each item with '- '")

    def json(self, key: str) -> Any:
        with suppress(ValueError):
            return json.loads(json.dumps(self.map.get(key), allow_nan=False))
        self.error(key, "wrong-type", f"'{key}' holds .inf or .nan, which JSON does not have")
        return None

    def claim(self, lines: dict[str, int], key: str) -> str:
        """Read a name that only one entry may have."""
        name = self.name(key)
        claim_name(self.source, lines, name, self.map.at(key), "duplicate-key")
        return name

    def _chosen(self, key: str, word: str, position: Position, choices: Sequence[Word]) -> Word | None:
        folded = re.sub("[- ]", "_", word.strip().lower())
        if folded in choices:
            return choices[choices.index(folded)]
        self.source.error(position, "unknown-word", f"'{key}' cannot be '{word}'", one_of(word, choices))
        return None
