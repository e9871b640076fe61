"""The capabilities to search among. The list is generated, so searching loads no models."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json

from capsmith.runtime.search.entry import Entry
from capsmith.runtime.service import Service

if TYPE_CHECKING:
    from capsmith.runtime.search.ranking import Index

CATALOGUE_FILE = "catalogue.json"


class Catalogue:
    def __init__(self, document: dict[str, Any]) -> None:
        self.entries = [Entry(**entry) for entry in document["capabilities"]]
        self.served: bool = document["served"]  # The API is the spec's own, so its server has `/mcp`.
        self._summaries: dict[str, str] = document["groups"]

    @classmethod
    def load(cls, service: Service) -> "Catalogue":
        return cls(from_json(service.file(CATALOGUE_FILE).read_bytes()))

    @cached_property
    def _index(self) -> "Index":
        from capsmith.runtime.search.ranking import Index

        return Index(self.entries)

    def search(self, query: str, offered: Callable[[Entry], bool]) -> list[Entry]:
        """Best first. Without a query, all in the spec's order."""
        found: Sequence[Entry] = self._index.search(query) if query.strip() else self.entries
        return list(filter(offered, found))

    def groups(self, entries: Sequence[Entry]) -> list[dict[str, Any]]:
        groups: dict[str, dict[str, Any]] = {}
        for entry in entries:
            summary = {"summary": self._summaries[entry.group]} if entry.group in self._summaries else {}
            groups.setdefault(entry.group, {"name": entry.group, **summary, "count": 0})["count"] += 1
        return list(groups.values())
