"""How large and how deep an input may be, on every surface."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

from capsmith.runtime.portable.errors import InvalidInput, TooLarge
from capsmith.runtime.service import Service, SetupError

# The JSON parser's own limit.
DEEPEST = 200

_ONE_KIND_OF_BRACKET = bytes.maketrans(b"{}", b"[]")
_ALL_BUT_MARKS = bytes(set(range(256)) - set(b'[]{}"'))


@dataclass(frozen=True)
class Limits:
    body: int = 10 * 2**20
    depth: int = 100
    threads: int = 100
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
        return cls(**given)

    def too_large(self) -> TooLarge:
        return TooLarge(f"The request is larger than {self.body:,} bytes.")

    def parse(self, content: bytes) -> Any:
        try:
            document = from_json(content.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
        except ValueError as error:
            if "recursion limit" in str(error):
                raise self._too_deep() from None
            raise InvalidInput.at("", f"The input is not JSON: {error}") from None
        self._check_nesting(content)
        return document

    def check_depth(self, document: Any) -> None:
        try:
            self._check_nesting(to_json(document, bytes_mode="base64", fallback=str))
        except PydanticSerializationError as error:
            if "depth exceeded" not in str(error):
                raise InvalidInput.at("", "The input holds text that is not Unicode") from None
            raise self._too_deep() from None

    def _check_nesting(self, json: bytes) -> None:
        """Works on the text, since walking a large document in Python would cost more than parsing it."""
        if len(json) <= 2 * self.depth:
            return
        unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in json else json
        marks = unescaped.translate(_ONE_KIND_OF_BRACKET, _ALL_BUT_MARKS).replace(b'""', b"")
        brackets = b"".join(marks.split(b'"')[::2])
        for _ in range(self.depth):
            if not (brackets := brackets.replace(b"[]", b"")):
                return
        raise self._too_deep()

    def _too_deep(self) -> TooLarge:
        return TooLarge(f"The input is nested deeper than {self.depth} levels.")
