"""How large and how deep an input may be, on every surface."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

from capsmith.runtime.portable.errors import InvalidInput, TooLarge
from capsmith.runtime.service import Service, SetupError

# The JSON parser's own limit.
DEEPEST = 200

_ONE_KIND_OF_BRACKET = bytes.maketrans(b"{}", b"[]")
_ALL_BUT_MARKS = bytes(set(range(256)) - set(b'[]{}",'))
_SLICE = 2**18
# Parsed, an array or an object takes about this many times the memory of a number.
CONTAINER_WEIGHT = 4


@dataclass(frozen=True)
class Limits:
    body: int = 10 * 2**20
    depth: int = 100
    values: int = 2_000_000
    # What one process holds at once: bytes of large bodies, plain handlers at work, and calls that wait.
    buffered: int = 100 * 2**20
    threads: int = 100
    queue: int = 1_000
    uploads: int = 100  # Those that go to disk.
    streams: int = 1_000  # Those that have a thread.
    # MCP has no streams, so a tool gathers one for this long.
    stream_items: int = 1_000
    stream_seconds: int = 25

    @classmethod
    def of(cls, service: Service) -> "Limits":
        given = {}
        for name in cls.__dataclass_fields__:
            variable = f"MAX_{name.upper()}"
            if text := service.setting(variable):
                if not text.isdecimal() or int(text) < 1:
                    raise SetupError(f"{service.env_prefix}_{variable} must be a whole number above 0")
                given[name] = int(text)
        if given.get("depth", 0) > DEEPEST:
            raise SetupError(f"{service.env_prefix}_MAX_DEPTH can be {DEEPEST} at most")
        # Whoever allows larger bodies means to allow what they hold.
        growth = max(1, given.get("body", 0) / cls.body)
        limits = cls(**{"values": int(cls.values * growth), "buffered": int(cls.buffered * growth)} | given)
        if limits.buffered < limits.body:
            prefix = service.env_prefix
            raise SetupError(f"{prefix}_MAX_BUFFERED must be at least {prefix}_MAX_BODY, {limits.body}")
        return limits

    def too_large(self) -> TooLarge:
        return TooLarge(f"The request is larger than {self.body:,} bytes.")

    def too_many_values(self) -> TooLarge:
        return TooLarge(
            f"The input holds more than {self.values:,} values, "
            f"where an array or an object counts as {CONTAINER_WEIGHT} more."
        )

    def parse(self, content: bytes) -> Any:
        self._check_outline(content)
        try:
            return from_json(content.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
        except ValueError as error:
            if "recursion limit" in str(error):
                raise self._too_deep() from None
            raise InvalidInput.at("", f"The input is not JSON: {error}") from None

    def check_parsed(self, document: Any) -> None:
        """Hold what another parser read to the same rules, without a second copy of it."""
        text = to_json(document)
        if b"NaN" in text or b"Infinity" in text:
            self.parse(text)
        else:
            self._check_outline(text)

    def check_depth(self, document: Any) -> None:
        try:
            self._check_outline(to_json(document, bytes_mode="base64", fallback=str))
        except PydanticSerializationError as error:
            if "depth exceeded" not in str(error):
                raise InvalidInput.at("", "The input holds text that is not Unicode") from None
            raise self._too_deep() from None

    def _check_outline(self, json: bytes) -> None:
        if len(json) <= 2 * self.depth:
            return
        outline = _outline(json)
        if _weight(outline) > self.values:
            raise self.too_many_values()
        brackets = outline.replace(b",", b"")
        for _ in range(self.depth):
            # What is left of text that is not JSON is for the parser to name.
            if b"[]" not in brackets:
                return
            brackets = brackets.replace(b"[]", b"")
        if b"[]" in brackets:
            raise self._too_deep()

    def _too_deep(self) -> TooLarge:
        return TooLarge(f"The input is nested deeper than {self.depth} levels.")


def count_values(json: bytes) -> int:
    """As `Limits.values` counts them, without parsing."""
    return _weight(_outline(json))


def _weight(outline: bytes) -> int:
    return outline.count(b",") + CONTAINER_WEIGHT * outline.count(b"[")


def _outline(json: bytes) -> bytes:
    """The brackets and commas outside strings. Walking a document would cost more than parsing it."""
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in json else json
    kept, in_string = [], 0
    # In slices, since splitting holds a hundred bytes for each string.
    for start in range(0, len(unescaped), _SLICE):
        marks = unescaped[start : start + _SLICE].translate(_ONE_KIND_OF_BRACKET, _ALL_BUT_MARKS)
        pieces = marks.replace(b'""', b"").split(b'"')
        kept.append(b"".join(pieces[in_string::2]))
        in_string = (in_string + len(pieces) - 1) % 2
    return b"".join(kept)
