"""Which tools a client asks to be offered: by the options of `mcp`, or by the query of `/mcp`."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

if TYPE_CHECKING:
    from capsmith.runtime.mcp.table import Table, Tool

MODES = ("all", "search")
# Above this many, search is the default. Copilot takes 128 tools, from all of its servers together.
MOST_LISTED = 100
_TRUTH = {**dict.fromkeys(("", "true", "1", "yes"), True), **dict.fromkeys(("false", "0", "no"), False)}


class WrongSelection(ValueError):
    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


@dataclass(frozen=True, slots=True)
class Selection:
    mode: str | None = None  # None leaves it to the number of tools.
    withheld: Collection[str] = ()

    @classmethod
    def of(cls, table: "Table", mode: str | None, only: Iterable[str], read_only: bool) -> "Selection":
        groups = {name.strip().lower().replace("-", "_") for names in only for name in names.split(",")}
        for group in sorted(groups):
            if not any(tool.within(group) for tool in table.entries):
                raise WrongSelection("only", f"no tool is in {group[:100]!r}.")
        withheld = {
            tool.name
            for tool in table.entries
            if (read_only and not tool.reads) or (groups and not any(map(tool.within, groups)))
        }
        return cls(mode, withheld)

    @classmethod
    def from_query(cls, table: "Table", query: bytes) -> "Selection":
        """`read-only` and `readOnly` count too: taken for a gateway's parameter, they would allow writes."""
        given: dict[str, list[str]] = {"tools": [], "only": [], "readonly": []}
        for key, value in parse_qsl(query.decode("latin-1"), keep_blank_values=True):
            given.get(key.lower().replace("_", "").replace("-", ""), []).append(value.lower())
        if not set(given["tools"]) <= set(MODES):
            raise WrongSelection("tools", f"it must be {' or '.join(MODES)}.")
        if not set(given["readonly"]) <= _TRUTH.keys():
            raise WrongSelection("read_only", "it must be true or false.")
        mode = given["tools"][-1] if given["tools"] else None
        return cls.of(table, mode, given["only"], any(_TRUTH[text] for text in given["readonly"]))

    def without(self, tools: Iterable["Tool"]) -> "Selection":
        return Selection(self.mode, {*self.withheld, *(tool.name for tool in tools)})

    def searches(self, offered: int) -> bool:
        return self.mode == "search" or (self.mode is None and offered > MOST_LISTED)
