"""Every file of share/ in one pass, so that every mistake is reported at once."""

import re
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
from kairo.declarations.prompt_tests import run_tests
from kairo.declarations.prompts import Linker, PromptFile
from kairo.declarations.setting_names import check_setting_names
from kairo.declarations.settings import Setting, read_settings
from kairo.folder import (
    ACCEPTED,
    FOREIGN_PROMPTS,
    NAMES,
    PROMPTS,
    ShareFile,
    own_names,
    share_files,
    unread_prompt_files,
)
from kairo.kernel.placeholders import Placeholder
from kairo.kernel.prompt import ExecutionMode, Prompt
from kairo.setting_keys import DEFAULT_MODE
from kairo.yaml_entries import Entry, one_of, without_excerpts

Parsed = TypeVar("Parsed")

# Files in prompts/ that nobody would expect to be read.
_NO_PROMPT = re.compile(r"(readme|license|changelog)\b.*|.*(~|\.(bak|old|orig))", re.IGNORECASE)
# Kairo can serve with these, so they fail the check but never keep a server from starting.
_CHECK_ONLY = {
    *("unknown-placeholder", "unsatisfied-policy", "unknown-feature", "unread-file", "future-date"),
    "test-failed",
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
    catalogue_text: str
    own: set[str]  # The names of the user's files.
    tests: int = 0  # How many were run.

    @property
    def default_mode(self) -> ExecutionMode:
        values = (one.value for one in self.settings if (one.key, one.tenant) == (DEFAULT_MODE, ""))
        return next(values, "single")


def read_declarations(today: date | None = None, files: dict[str, ShareFile] | None = None) -> Declarations:
    """What a sync loads. Raises `InvalidSource`."""
    return _Loader(today, files or share_files(), checking=False).read()


def check_declarations(today: date | None = None) -> Declarations:
    """The same, but anything that is wrong is an error, and the prompts' tests are run."""
    return _Loader(today, share_files(), checking=True).read()


class _Loader:
    def __init__(self, today: date | None, files: dict[str, ShareFile], *, checking: bool) -> None:
        self.today = today or datetime.now(UTC).date()
        self.checking = checking
        self.tolerated = set() if checking else _CHECK_ONLY
        self.files = files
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
        if "config" in self.sources:
            check_setting_names(self.sources["config"], {feature.key for feature in features})
        placeholders = self._parse("placeholders", read_placeholders) or []
        # Shipped prompts go first, so that a clash is reported in the user's file.
        names = sorted(self.files, key=lambda name: not self.files[name].inherited)
        drafts = [self._draft(name) for name in names if name not in (*NAMES, ACCEPTED)]
        prompts = Linker(placeholders, policies).link(filter(None, drafts))
        self._report_unread_files()
        if any(one.severity == "error" and one.code not in _CHECK_ONLY for one in self._diagnostics()):
            raise InvalidSource(self._diagnostics())
        text, own = "\n".join(self.sources["models"].lines), own_names(self.files)
        declared = Declarations(features, settings, placeholders, prompts, policies, [], text, own)
        tests = self._run_tests(declared, drafts) if self.checking else 0
        diagnostics = self._diagnostics()
        if any(found.severity == "error" for found in diagnostics):
            raise InvalidSource(diagnostics)
        return replace(declared, warnings=diagnostics, tests=tests)

    def _run_tests(self, declared: Declarations, drafts: list[Draft | None]) -> int:
        tested = {draft.key: draft.entry for draft in drafts if draft and "tests" in draft.entry}
        files = (file for file in declared.prompts if file.key in tested)
        return sum(run_tests(tested[file.key], Prompt(file.content, declared.default_mode)) for file in files)

    def _report_unread_files(self) -> None:
        message = "Kairo reads only .yaml and .yml files as prompts, so this one is not loaded"
        hint = f"write it as YAML, or move it out of {PROMPTS}/"
        for path in unread_prompt_files():
            source = Source("", str(path))
            if path.suffix.lower() in FOREIGN_PROMPTS:
                advice = f"run `kairo prompts import` on it, and then move it out of {PROMPTS}/"
                source.error(Position(), "unread-file", message, advice)
            elif not _NO_PROMPT.fullmatch(path.name):
                source.warning(Position(), "unread-file", message, hint)
            self.found += source.diagnostics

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
            hint = f"prompts go in {PROMPTS}/; {one_of(file.path.name, [f'{one}.yaml' for one in NAMES])}"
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
            "features": ("unknown-feature",),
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
            if found.path in inherited and found.code in _CHECK_ONLY:
                hint = "this shipped file does not fit yours: replace it, or drop it with an empty file"
                found = replace(found, severity="warning", hint=f"{hint} of the same name")
            diagnostics.append(replace(found, severity="warning") if found.code in self.tolerated else found)
        return sorted(diagnostics)
