"""Choosing a model: a pure function of the catalogue, a need and a date."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple, TypeAlias

from kairo.catalogue.facts import STALE_AFTER_DAYS, Capability, Catalogue, Model

Check: TypeAlias = Literal["model", "catalogue", "lifecycle", "vendor", "locality", "capability", "context"]

RETIREMENT_NOTICE_DAYS = 60


class AmbiguousName(LookupError):
    def __init__(self, name: str, candidates: list[str]) -> None:
        super().__init__(f"'{name}' names more than one model: {', '.join(candidates)}.")
        self.candidates = candidates


@dataclass(frozen=True)
class Need:
    require: tuple[Capability, ...] = ()
    min_context: int | None = None
    vendor: str | None = None
    local_only: bool = False
    model: str | None = None
    models: tuple[str, ...] = ()  # Only these, and in this order rather than the catalogue's.


class Exclusion(NamedTuple):
    model: str
    check: Check
    reason: str


@dataclass(frozen=True)
class Routing:
    selected: Model | None
    reason: str
    fallbacks: list[Model]
    excluded: list[Exclusion]
    warnings: list[str]


def route(catalogue: Catalogue, need: Need, as_of: date) -> Routing:
    """Raises `UnknownName` or `AmbiguousName`. That nothing qualifies is an answer."""
    checks = _Checks(catalogue, need, as_of)
    passed, excluded = [], []
    for model in catalogue.models:
        if failure := checks.first_failure(model):
            excluded.append(Exclusion(model.id, *failure))
        else:
            passed.append(model)
    if not passed:
        return Routing(None, checks.why_none(), [], excluded, [])
    selected, *fallbacks = sorted(passed, key=checks.named.__getitem__) if checks.named else passed
    warnings = [*checks.passed_over(selected), *_warnings(selected, as_of)]
    return Routing(selected, checks.why(selected), fallbacks, excluded, warnings)


def retirement_notice(model: Model, as_of: date) -> str | None:
    if model.retires_on and (days := (model.retires_on - as_of).days) <= RETIREMENT_NOTICE_DAYS:
        return f"{model.id} retires on {model.retires_on}, in {days} {'day' if days == 1 else 'days'}"
    return None


class _Checks:
    def __init__(self, catalogue: Catalogue, need: Need, as_of: date) -> None:
        self.need = need
        self.as_of = as_of
        self.required = tuple(dict.fromkeys(need.require))
        self.declared = {vendor.id for vendor in catalogue.vendors}
        # A vendor declared twice is local only if both entries say so.
        self.remote = {vendor.id for vendor in catalogue.vendors if vendor.inference == "remote"}
        self.named: dict[Model, int] = {}  # Each with its place.
        if need.vendor is not None:
            catalogue.require_vendor(need.vendor)
        for name in need.models if need.model is None else (need.model,):
            model, *others = candidates = catalogue.named(name)
            if others:
                raise AmbiguousName(name, [model.id for model in candidates])
            self.named.setdefault(model, len(self.named))
        self.among = "list" if self.named else "catalogue"
        self.sole = next(iter(self.named)) if len(self.named) == 1 else None

    def first_failure(self, model: Model) -> tuple[Check, str] | None:
        need = self.need
        if self.named and model not in self.named:
            return "model", f"{self.sole.id} was named" if self.sole else "not in the list of models"
        if model.source is None:
            return "catalogue", "its facts have no source"
        if model.vendor not in self.declared:
            return "catalogue", f"its vendor {model.vendor} is not declared"
        if model.retires_on and model.retires_on <= self.as_of:
            return "lifecycle", f"retired on {model.retires_on}"
        if model.status == "retired":
            return "lifecycle", "retired"
        if model.status == "deprecated" and not self.named:
            return "lifecycle", "deprecated, so selected only by name"
        if need.vendor is not None and model.vendor != need.vendor:
            return "vendor", f"served by {model.vendor}, not {need.vendor}"
        if need.local_only and model.vendor in self.remote:
            return "locality", "runs remotely"
        if lacking := [word for word in self.required if word not in model.capabilities]:
            return "capability", f"lacks {', '.join(lacking)}"
        if need.min_context is not None:
            size = model.max_input or model.context_window
            if size is None:
                return "context", "its context size is unknown"
            if size < need.min_context:
                return "context", f"takes {size:,} tokens, under {need.min_context:,}"
        return None

    def why(self, selected: Model) -> str:
        if self.sole:
            return f"{selected.id} was named, and passes every check."
        return f"{selected.id} is the first model in the {self.among} that {self._wanted()}."

    def why_none(self) -> str:
        if self.sole and (failure := self.first_failure(self.sole)):
            return f"{self.sole.id} was named, but fails the {failure[0]} check: {failure[1]}."
        return f"No model in the {self.among} {self._wanted()}."

    def passed_over(self, selected: Model) -> Iterator[str]:
        for model in self.named:
            if self.named[model] < self.named[selected] and (failure := self.first_failure(model)):
                yield f"{model.id} is listed earlier, but fails the {failure[0]} check: {failure[1]}."

    def _wanted(self) -> str:
        need = self.need
        wishes = {
            "is in service": True,
            f"is served by {need.vendor}": need.vendor,
            "runs locally": need.local_only,
            f"has {' + '.join(self.required)}": self.required,
            f"takes {need.min_context or 0:,} tokens": need.min_context,
        }
        *others, last = (wish for wish, asked in wishes.items() if asked)
        return f"{', '.join(others)} and {last}" if others else last


def _warnings(model: Model, as_of: date) -> Iterator[str]:
    if model.status == "deprecated":
        yield f"{model.id} is deprecated."
    if model.status == "preview":
        yield f"{model.id} is a preview, and may change or go without notice."
    if notice := retirement_notice(model, as_of):
        yield f"{notice}."
    if model.source and (age := model.source.age(as_of)) > STALE_AFTER_DAYS:
        yield f"The facts on {model.id} were last checked {age} days ago."
