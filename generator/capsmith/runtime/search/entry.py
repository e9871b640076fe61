"""What the search knows of one capability."""

from dataclasses import dataclass
from typing import Any

from capsmith.runtime.context import Caller


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    name: str
    summary: str
    effect: str
    access: str
    tenant: bool = False  # The caller must act for one.
    http: str | None = None  # `GET /books/{isbn}`
    command: str | None = None  # `books get`
    tool: str | None = None  # `books_get`
    many: bool = False  # It answers with a list.
    deprecated: bool = False
    doc: str = ""  # Its start, and its group's summary.
    fields: str = ""  # Their names, and the values of small enums.

    @property
    def group(self) -> str:
        return self.name.partition(".")[0]

    def admits(self, caller: Caller) -> bool:
        return caller.could(self.access) and (not self.tenant or bool(caller.tenant))

    def result(self, name: str | None) -> dict[str, Any]:
        """Under the name that the surface knows it by."""
        return {"name": name, "summary": self.summary, "effect": self.effect, "http": self.http}
