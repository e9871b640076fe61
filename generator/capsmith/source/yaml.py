"""YAML read with 1.2 scalars into dicts and lists that remember their positions.

Values are built from the parser's events, without recursion, so the limits below hold before any
deep or exploding structure exists. Keys are always strings, as in JSON.
"""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from capsmith.source.diagnostics import FALSE_SPACE, Position, Source
from capsmith.source.gc_pause import gc_paused

MAX_DEPTH = 100
MAX_COLLECTIONS = 1_000_000
MAX_VALUES = 4_000_000
# Building all that the limits allow takes seconds and hundreds of megabytes, so past this many of the
# parser's events a file is first sized up by its punctuation.
_EVENTS_BEFORE_ESTIMATE = 100_000
_KEY = r"""(?:"[^"\n]{0,200}+"|[^\s,:]{1,200}+):"""
# Counted with every alias expanded, since that is what a reader of the result walks. A small file gets less.
MAX_ALIASED_VALUES = 1_000_000
_ALIASED_IN_ANY_FILE = 20_000
_ALIASED_PER_CHARACTER = 10
_CHARACTERS_PER_VALUE = 64

_WORDS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,4000})|(?P<based>0o[0-7]{1,3000}|0x[0-9a-fA-F]{1,3000})"
    r"|(?P<float>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_NUMERIC = frozenset("+-.0123456789")
_new_tuple = tuple.__new__  # A named tuple's own constructor takes three times as long.
_STANDARD_TAG = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", *(_STANDARD_TAG + name for name in ("str", "timestamp", "binary"))}
_KNOWN_TAGS = _TEXT_TAGS | {_STANDARD_TAG + name for name in ("int", "float", "bool", "null", "map", "seq")}
_QUOTE = "quote this text: YAML gives a meaning to ': ', ' #' and a leading { [ * & ! % @ ` | >"


class YamlMap(dict[str, Any]):
    """A mapping. `spellings` has the source text of numbers and booleans, so `1.10` is not lost."""

    __slots__ = ("key_positions", "position", "spellings", "value_positions")

    def __init__(self, position: Position = Position()) -> None:  # noqa: B008
        self.position = position
        self.key_positions: dict[str, Position] = {}
        self.value_positions: dict[str, Position] = {}
        self.spellings: dict[str, str] = {}

    def at(self, key: str) -> Position:
        """Where the key's value starts, or where the mapping does if it lacks the key."""
        return self.value_positions.get(key, self.position)

    def at_key(self, key: str) -> Position:
        return self.key_positions.get(key, self.position)


class YamlList(list[Any]):
    __slots__ = ("position", "positions", "spellings")

    def __init__(self, position: Position = Position()) -> None:  # noqa: B008
        self.position = position
        self.positions: list[Position] = []
        self.spellings: dict[int, str] = {}

    def at(self, index: int) -> Position:
        return self.positions[index]


@gc_paused()
def load_yaml(source: Source) -> Any:
    """Return the file's one document, or None if it is empty.

    A syntax error or a passed limit raises `InvalidSource`. Duplicate keys are recorded on the
    source and reading goes on, so the caller must end with `source.raise_if_failed()`.
    """
    try:
        return _Builder(source).build()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        position = Position(mark.line + 1, mark.column + 1) if mark else Position()
        if error.context_mark and "end of stream" in str(error.problem):
            position = Position(error.context_mark.line + 1, error.context_mark.column + 1)
        message = " ".join(filter(None, (error.problem, error.context)))
        position = _false_space(source, position, error.context_mark) or position
        raise source.fatal(position, "yaml", message, _hint(source, position, message)) from None
    except yaml.reader.ReaderError as error:
        line = source.text.encode()[: error.position].count(b"\n") + 1
        raise source.fatal(Position(line), "yaml", str(error.reason), "remove that character") from None


def check_collection(source: Source, position: Position, depth: int, count: int) -> None:
    """Refuse a mapping or a list that lies too deep, or is one too many for the file."""
    if depth > MAX_DEPTH:
        raise source.fatal(position, "too-deep", f"nesting is deeper than {MAX_DEPTH} levels")
    if count > MAX_COLLECTIONS:
        message = f"the file holds more than {MAX_COLLECTIONS:,} mappings and lists"
        raise source.fatal(position, "too-large", message)


def check_values(source: Source, position: Position, count: int) -> None:
    if count > MAX_VALUES:
        raise source.fatal(position, "too-large", f"the file holds more than {MAX_VALUES:,} keys and values")


def _check_estimate(source: Source) -> None:
    """Exact but for punctuation inside text, of which no real file has millions beside so many values."""
    count = source.text.count
    whole_file = Source("", source.path)  # An excerpt would split all of the text into lines.

    def matches(pattern: str) -> int:
        return sum(1 for _ in re.finditer(pattern, source.text))

    nested = count(":\n") + count(":\r")
    pairs = nested + count(": ") + count('":') - count('": ') - count('":\n') - count('":\r')
    values = 2 * pairs + count("- ") + count("-\n") + count("[") - count("[]")
    commas = count(",")
    # A comma before a key adds nothing. Finding those is the slow part, so first take the most there can be.
    check_values(whole_file, Position(), values + max(0, commas - pairs))
    if values + commas > MAX_VALUES:
        check_values(whole_file, Position(), values + commas - matches(rf",\s*+{_KEY}"))
    check_collection(whole_file, Position(), 0, nested + count("[") + count("{") + matches(f"- {_KEY}"))


def plain(value: Any) -> Any:
    """Copy a loaded value into ordinary dicts and lists."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value


def _false_space(source: Source, problem: Position, context: Any) -> Position | None:
    """Such a space makes its line run on, so the parser stops only at the next one."""
    filled = [number for number, line in enumerate(source.lines[: problem.line], 1) if _is_filled(line)]
    for number in (*([context.line + 1] if context else []), *filled[-2:]):
        line = source.lines[min(number, len(source.lines)) - 1]
        start = len(line) - len(line.lstrip(" -"))
        if FALSE_SPACE.match(line, start):
            return Position(number, start + 1)
    return None


def _is_filled(line: str) -> bool:
    return line.lstrip(" ")[:1] not in ("", "#")


def _hint(source: Source, position: Position, message: str) -> str | None:
    line = source.lines[min(position.line, len(source.lines)) - 1]
    indent = line[: len(line) - len(line.lstrip())]
    if "\t" in indent:
        return "indent with spaces, not tabs"
    if line.startswith("```"):
        return "remove the lines of the Markdown code fence"
    if "escape" in message or "hexdecimal" in message:
        return "quote this with single quotes, where a backslash is plain text"
    if "end of stream" in message:
        return "close the quote or bracket that opens here"
    if position.column <= len(indent) + 1:
        return "check this line's indentation, and that the brackets and quotes above it are closed"
    return _QUOTE


def _scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if number is None:
        return text
    if number.lastgroup == "decimal":
        return int(text)
    if number.lastgroup == "based":
        return int(text, 0)
    return float(text if number.lastgroup == "float" else text.replace(".", ""))


@dataclass(slots=True)
class _Open:
    """A collection whose end has not been read yet."""

    value: YamlMap | YamlList
    anchor: str | None
    size_before: int
    height: int = 1
    key: str | None = None
    key_position: Position = Position()
    merging: bool = False


@dataclass(slots=True)
class _Anchored:
    value: Any
    spelling: str | None
    size: int
    height: int


class _Builder:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.documents = YamlList()
        self.stack = [_Open(self.documents, None, 0)]
        self.anchors: dict[str, _Anchored] = {}
        self.merged: set[tuple[int, str]] = set()
        self.size = 0
        self.aliased = 0
        self.most_aliased = min(
            _ALIASED_IN_ANY_FILE + _ALIASED_PER_CHARACTER * len(source.text), MAX_ALIASED_VALUES
        )
        self.collections = 0

    def build(self) -> Any:
        next_event = yaml.CSafeLoader(self.source.text).get_event
        for number, event in enumerate(iter(next_event, None)):
            if number == _EVENTS_BEFORE_ESTIMATE:
                _check_estimate(self.source)
            if self.size > MAX_VALUES:
                check_values(self.source, self._position(event), self.size)
            kind = type(event)
            if kind is yaml.ScalarEvent:
                if not self._read_ordinary(event):
                    self._read_scalar(event)
            elif kind is yaml.MappingStartEvent:
                self._open(event, YamlMap(self._position(event)))
            elif kind is yaml.SequenceStartEvent:
                self._open(event, YamlList(self._position(event)))
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                self._close()
            elif kind is yaml.AliasEvent:
                self._read_alias(event)
        filled = [index for index, document in enumerate(self.documents) if document is not None]
        if len(filled) > 1:
            message = "a second document starts here"
            raise self.source.fatal(self.documents.at(filled[1]), "yaml", message, "remove the '---' line")
        return self.documents[filled[0]] if filled else None

    def _position(self, event: Any) -> Position:
        mark = event.start_mark
        position = _new_tuple(Position, (mark.line + 1, mark.column + 1, self.source.file))
        tag = getattr(event, "tag", None)
        if tag is not None and tag not in _KNOWN_TAGS:
            self.source.error(position, "yaml", f"the tag '{tag}' is not supported", _QUOTE)
        return position

    def _read_ordinary(self, event: Any) -> bool:
        """The short way for most scalars: a mapping's key or its new text value, with nothing special."""
        parent, text = self.stack[-1], event.value
        container, key = parent.value, parent.key
        if type(container) is not YamlMap or event.tag or event.anchor or text == "<<":
            return False
        if key is not None and (parent.merging or key in container or text in _WORDS or text[0] in _NUMERIC):
            return False
        mark = event.start_mark
        position = _new_tuple(Position, (mark.line + 1, mark.column + 1, self.source.file))
        self.size += 1 + len(text) // _CHARACTERS_PER_VALUE
        if key is None:
            parent.key, parent.key_position, parent.merging = text, position, False
        else:
            parent.key = None
            container[key] = text
            container.key_positions[key] = parent.key_position
            container.value_positions[key] = position
        return True

    def _read_scalar(self, event: Any) -> None:
        text = event.value
        is_text = event.tag in _TEXT_TAGS if event.tag else bool(event.style)
        value = text if is_text else _scalar(text)
        size = 1 + len(text) // _CHARACTERS_PER_VALUE
        self.size += size
        if event.anchor:
            self.anchors[event.anchor] = _Anchored(value, text, size, 0)
        self._place(value, text, self._position(event), is_merge=text == "<<" and not is_text)

    def _read_alias(self, event: Any) -> None:
        position = self._position(event)
        anchored = self.anchors.get(event.anchor)
        if anchored is None:
            message = f"'*{event.anchor}' names no anchor that is complete before it"
            raise self.source.fatal(position, "yaml", message, _QUOTE)
        self.size += anchored.size
        self.aliased += anchored.size
        if self.aliased > self.most_aliased:
            message = f"aliases expand to more than {self.most_aliased:,} values, the limit at this file size"
            raise self.source.fatal(position, "too-large", message)
        check_collection(self.source, position, len(self.stack) - 1 + anchored.height, self.collections)
        self.stack[-1].height = max(self.stack[-1].height, anchored.height + 1)
        self._place(anchored.value, anchored.spelling, position)

    def _open(self, event: Any, value: YamlMap | YamlList) -> None:
        self.collections += 1
        check_collection(self.source, value.position, len(self.stack), self.collections)
        self.stack.append(_Open(value, event.anchor, self.size))
        self.size += 1

    def _close(self) -> None:
        closed = self.stack.pop()
        self.stack[-1].height = max(self.stack[-1].height, closed.height + 1)
        if closed.anchor:
            size = self.size - closed.size_before
            self.anchors[closed.anchor] = _Anchored(closed.value, None, size, closed.height)
        self._place(closed.value, None, closed.value.position)

    def _place(self, value: Any, spelling: str | None, position: Position, is_merge: bool = False) -> None:
        parent = self.stack[-1]
        container = parent.value
        if isinstance(container, YamlList):
            if spelling is not None and value is not spelling:
                container.spellings[len(container)] = spelling
            container.append(value)
            container.positions.append(position)
        elif parent.key is None:
            if spelling is None:
                raise self.source.fatal(position, "yaml", "a key must be plain text", _QUOTE)
            parent.key, parent.key_position, parent.merging = spelling, position, is_merge
        else:
            key, parent.key = parent.key, None
            if parent.merging:
                self._merge(container, value, position)
            elif key not in container or self._overrides_merged(container, key, parent.key_position):
                container[key] = value
                container.key_positions[key] = parent.key_position
                container.value_positions[key] = position
                if spelling is not None and value is not spelling:
                    container.spellings[key] = spelling

    def _overrides_merged(self, container: YamlMap, key: str, position: Position) -> bool:
        if (id(container), key) in self.merged:
            self.merged.remove((id(container), key))
            container.spellings.pop(key, None)
            return True
        message = f"'{key}' is already set on line {container.at_key(key).line}"
        self.source.error(position, "duplicate-key", message, "remove or rename one of them")
        return False

    def _merge(self, container: YamlMap, value: Any, position: Position) -> None:
        for other in value if isinstance(value, list) else [value]:
            if not isinstance(other, YamlMap):
                self.source.error(position, "yaml", "'<<' takes a mapping, or a list of mappings")
                continue
            for key in [key for key in other if key not in container]:
                container[key] = other[key]
                container.key_positions[key] = other.key_positions[key]
                container.value_positions[key] = other.value_positions[key]
                if key in other.spellings:
                    container.spellings[key] = other.spellings[key]
                self.merged.add((id(container), key))
