"""What the catalogue knows. It has no place for a secret or a price."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeAlias, get_args

from capsmith.source.diagnostics import Diagnostic, Position, Source, nearest

Capability: TypeAlias = Literal[
    "text", "vision", "tools", "reasoning", "structured_output", "audio", "embedding"
]
Status: TypeAlias = Literal["available", "preview", "deprecated", "retired"]
Inference: TypeAlias = Literal["remote", "local"]

CAPABILITIES: tuple[Capability, ...] = get_args(Capability)
STALE_AFTER_DAYS = 180


class UnknownName(LookupError):
    def __init__(self, kind: Literal["model", "vendor"], name: str, meanings: Mapping[str, str]) -> None:
        """`meanings` gives, for each word that might have been meant, the name to suggest."""
        near = nearest(name, meanings)
        self.kind = kind
        self.suggestion = near and meanings[near]
        hint = f" Did you mean '{self.suggestion}'?" if near else ""
        super().__init__(f"The catalogue has no {kind} '{name[:200]}'.{hint}")


@dataclass(frozen=True, slots=True)
class Vendor:
    id: str
    title: str
    inference: Inference
    credential_env: str | None


@dataclass(frozen=True, slots=True)
class FactSource:
    reference: str
    checked: date
    position: Position

    def age(self, today: date) -> int:
        return max(0, (today - self.checked).days)


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    id: str
    vendor: str
    native_id: str
    aliases: tuple[str, ...]
    capabilities: tuple[Capability, ...]
    status: Status
    retires_on: date | None
    context_window: int | None
    max_input: int | None
    max_output: int | None
    source: FactSource | None
    note: str | None


@dataclass(frozen=True, eq=False)
class Catalogue:
    path: str
    vendors: tuple[Vendor, ...]
    models: tuple[Model, ...]  # In order of preference.
    by_name: Mapping[str, list[Model]]  # By id and by alias. More than one is a mistake in the file.
    mistakes: tuple[Diagnostic, ...]

    def named(self, name: str) -> list[Model]:
        if name in self.by_name:
            return self.by_name[name]
        native = {model.native_id: model.id for model in self.models}
        raise UnknownName("model", name, native | {known: known for known in self.by_name})

    def require_vendor(self, name: str) -> None:
        known = {vendor.id for vendor in self.vendors} | {model.vendor for model in self.models}
        if name not in known:
            raise UnknownName("vendor", name, {vendor: vendor for vendor in sorted(known)})

    def diagnostics(self, today: date) -> list[Diagnostic]:
        report = Source("", self.path)
        for source in {model.source for model in self.models if model.source}:
            if source.age(today) > STALE_AFTER_DAYS:
                message = f"these facts were last checked {source.age(today)} days ago"
                hint = "compare them with their reference, then update 'checked'"
                report.warning(source.position, "stale-facts", message, hint)
            elif (source.checked - today).days > 1:  # East of UTC, it may be tomorrow already.
                message = f"{source.checked} is in the future, so these facts would not count as stale"
                report.error(source.position, "future-date", message, "write the day on which you checked")
        return sorted((*self.mistakes, *report.diagnostics))
