"""How large and how deep an input may be, on every surface."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from capsmith.runtime.portable.errors import InvalidInput, TooLarge
from capsmith.runtime.service import Service, SetupError

# The JSON parser's own limit.
DEEPEST = 200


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
        if len(content) > self.depth and content.count(b"{") + content.count(b"[") > self.depth:
            self.check_depth(document)
        return document

    def check_depth(self, document: Any) -> None:
        level = [document] if isinstance(document, dict | list) else []
        for _ in range(self.depth):
            if not level:
                return
            level = [
                child
                for parent in level
                for child in (parent.values() if isinstance(parent, dict) else parent)
                if isinstance(child, (dict, list))
            ]
        if level:
            raise self._too_deep()

    def _too_deep(self) -> TooLarge:
        return TooLarge(f"The input is nested deeper than {self.depth} levels.")
