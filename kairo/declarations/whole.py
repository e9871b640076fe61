"""Every file of share/ in one pass, so that every mistake is reported at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import TypeVar

from capsmith.source.diagnostics import Diagnostic, InvalidSource, Position, Source
from kairo.catalogue.policies import Policy, check_policy, read_policies
from kairo.catalogue.reader import read_catalogue
from kairo.declarations.draft import Draft, read_draft
from kairo.declarations.features import Feature, read_features
from kairo.declarations.placeholders import read_placeholders
from kairo.declarations.prompts import Linker, PromptFile
from kairo.declarations.settings import Setting, read_settings
from kairo.folder import PROMPTS, share_files
from kairo.kernel.placeholders import Placeholder
from kairo.reading import Entry, one_of, without_excerpts

Parsed = TypeVar("Parsed")

_NAMES = ("models", "model_policies", "features", "config", "placeholders")
# Kairo can serve with these, so they fail the check but never keep a server from starting.
_SURVIVABLE = {
    *("unknown-placeholder", "unsatisfied-policy"),
    *("duplicate-id", "duplicate-alias", "duplicate-vendor", "undeclared-vendor", "missing-source"),
}


@dataclass(frozen=True)
class Declarations:
    features: list[Feature]
    settings: list[Setting]
    placeholders: list[Placeholder]
    prompts: list[PromptFile]
    policies: dict[str, Policy]
    warnings: list[Diagnostic]


def read_declarations(today: date | None = None) -> Declarations:
    """What a sync loads. Raises `InvalidSource`."""
    return _Pass(today, tolerated=_SURVIVABLE).read()


def check_declarations(today: date | None = None) -> Declarations:
    """The same, but anything that is wrong is an error."""
    return _Pass(today, tolerated=set()).read()


class _Pass:
    def __init__(self, today: date | None, tolerated: set[str]) -> None:
        self.today = today or datetime.now(UTC).date()
        self.tolerated = tolerated
        self.files = share_files()
        self.sources: dict[str, Source] = {}
        self.found: list[Diagnostic] = []
        self.broken: set[str] = set()

    def read(self) -> Declarations:
        catalogue = self._parse("models", read_catalogue)
        policies = self._parse("model_policies", read_policies) or {}
        if catalogue:
            self.found += catalogue.diagnostics(self.today)
            if policies and not self.sources["model_policies"].failed:
                for policy in policies.values():
                    check_policy(policy, catalogue, self.today, self.sources["model_policies"])
        features = self._parse("features", read_features) or []
        settings = self._parse("config", read_settings) or []
        placeholders = self._parse("placeholders", read_placeholders) or []
        # Shipped prompts go first, so that a clash is reported in the user's file.
        names = sorted(self.files, key=lambda name: not self.files[name].inherited)
        drafts = [self._draft(name) for name in names if name not in _NAMES]
        prompts = Linker(placeholders, policies).link(filter(None, drafts))
        diagnostics = self._diagnostics()
        if any(found.severity == "error" for found in diagnostics):
            raise InvalidSource(diagnostics)
        return Declarations(features, settings, placeholders, prompts, policies, diagnostics)

    def _parse(self, name: str, read: Callable[[Source], Parsed]) -> Parsed | None:
        try:
            source = Source.read(self.files[name].path)
            parsed = read(source)
        except InvalidSource as error:
            self.found += error.diagnostics
            self.broken.add(name.partition("/")[0])
            return None
        self.sources[name] = source
        return parsed

    def _draft(self, name: str) -> Draft | None:
        file = self.files[name]
        if not name.startswith(f"{PROMPTS}/"):
            hint = f"prompts go in {PROMPTS}/; {one_of(file.path.name, [f'{one}.yaml' for one in _NAMES])}"
            message = "Kairo reads no file of this name"
            self.found.append(
                Diagnostic(str(file.path), Position(), "warning", "unknown-file", message, hint)
            )
            return None
        entry = self._parse(name, lambda source: Entry.document(source, "a prompt"))
        # An empty file is the way to drop a shipped prompt.
        if entry is None or not entry.is_mapping or (file.replaces_shipped and not entry.map):
            return None
        return read_draft(entry)

    def _diagnostics(self) -> list[Diagnostic]:
        inherited = {str(file.path) for file in self.files.values() if file.inherited}
        # What a file that did not parse would have declared is unknown, so its absence is no news.
        unsure = {
            "model_policies": ("unknown-policy",),
            "placeholders": ("unknown-context-kind", "unknown-placeholder", "unknown-value"),
            PROMPTS: ("unknown-partial",),
        }
        echoes = {code for name in self.broken for code in unsure.get(name, ())}
        diagnostics = []
        for found in {*self.found, *(one for source in self.sources.values() for one in source.diagnostics)}:
            # Anyone's own policies lack those of the shipped examples, whose answers then say so.
            if found.code in echoes or (found.code == "unknown-policy" and found.path in inherited):
                continue
            if found.path == str(self.files["config"].path):
                [found] = without_excerpts([found])
            if found.path in inherited and found.code in _SURVIVABLE:
                hint = "this shipped file does not fit yours: replace it, or drop it with an empty file"
                found = replace(found, severity="warning", hint=f"{hint} of the same name")
            diagnostics.append(replace(found, severity="warning") if found.code in self.tolerated else found)
        return sorted(diagnostics)
