"""Finds the foreign prompts at a path, and translates each."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from capsmith.source.diagnostics import Diagnostic, InvalidSource, Position, Source
from capsmith.source.yaml import YamlMap
from kairo.folder import FOREIGN_PROMPTS
from kairo.importing import langfuse
from kairo.importing.dotprompt import read_dotprompt
from kairo.importing.front_matter import split
from kairo.importing.handlebars import Partial
from kairo.importing.messages import translate
from kairo.importing.mustache import TooManyTags
from kairo.importing.nodes import Foreign, If, Include, Loop, Node
from kairo.importing.prompty import read_prompty
from kairo.kernel.limits import MAX_TAGS


class Translation:
    def __init__(self, path: Path) -> None:
        self.prompts: list[Foreign] = []
        self.diagnostics: list[Diagnostic] = []  # Of what gave no prompt.
        self._path = path
        self._folder = path if path.is_dir() else path.parent
        self._waiting: dict[Foreign, Callable[[], None]] = {}
        self._partials: dict[str, Foreign] = {}
        self._versions: dict[str, list[tuple[Source, YamlMap]]] = defaultdict(list)
        self._translated: set[Foreign] = set()

    def read(self) -> "Translation":
        for file in _files_in(self._path) if self._path.is_dir() else [self._path]:
            try:
                self._open(file)
            except InvalidSource as error:
                self.diagnostics += error.diagnostics
        self._choose_versions()
        while self._waiting:
            prompt = next(iter(self._waiting))
            self._guarded(prompt, self._waiting.pop(prompt))
        for prompt in self.prompts:
            self._guarded(prompt, partial(self._translate, prompt))
        return self

    def _guarded(self, prompt: Foreign, work: Callable[[], None]) -> None:
        try:
            work()
        except InvalidSource as error:
            for found in error.diagnostics:
                prompt.source.error(found.position, found.code, found.message, found.hint)
        except RecursionError:
            prompt.refuse(prompt.line, "the template nests too deeply")
        except TooManyTags:
            prompt.refuse(prompt.line, f"the template would have more than {MAX_TAGS:,} tags")

    def _open(self, file: Path) -> None:
        source, suffix = Source.read(file), file.suffix.lower()
        if suffix == ".json" and (versions := langfuse.versions_in(source)):
            for version in versions:
                if isinstance(version.get("name"), str):
                    self._versions[version["name"]].append((source, version))
                else:
                    source.error(version.position, "untranslatable", "an item of this list has no 'name'")
        elif suffix == ".prompt":
            self._add_dotprompt(source, file)
        elif suffix == ".prompty":
            prompt = self._add(source, file.relative_to(self._folder).with_suffix("").as_posix())
            self._waiting[prompt] = partial(read_prompty, prompt, self._folder)
        else:
            report = source.error if file == self._path else source.warning
            report(Position(), "not-a-prompt", "this is no prompt of Langfuse, Dotprompt or Prompty")
        self.diagnostics += source.diagnostics

    def _add(self, source: Source, name: str, line: int = 1) -> Foreign:
        key = re.sub(r"[\s\x00-\x1f\x7f-\x9f{}]+", "-", re.sub(r"^\W+", "", name.strip()))
        # A file of Langfuse's may hold many, and an excerpt of its one long line would help nobody.
        prompt = Foreign(Source(source.text if line == 1 else "", source.path), key, line)
        if key != name:
            prompt.differs(line, f"'{name}' cannot be a key, so it becomes '{key}'")
        self.prompts.append(prompt)
        return prompt

    def _add_dotprompt(self, source: Source, file: Path) -> Foreign:
        name = file.relative_to(self._folder).with_name(file.stem.removeprefix("_") or "_").as_posix()
        prompt = self._add(source, name)
        if file.name.startswith("_"):
            prompt.trims, prompt.printed_type = False, "string"
            self._partials[name] = prompt
            self._partials.setdefault(file.stem[1:], prompt)
        self._waiting[prompt] = partial(read_dotprompt, prompt, self._partial)
        return prompt

    def _partial(self, name: str) -> Partial | None:
        """A file that is imported by itself brings the partials beside it."""
        beside = (file for file in self._folder.glob("_*.prompt") if file.stem == f"_{name}")
        if name not in self._partials and (file := next(beside, None)):
            self._add_dotprompt(Source.read(file), file)
        prompt = self._partials.get(name)
        return Partial(prompt, split(prompt.source)[1]) if prompt else None

    def _choose_versions(self) -> None:
        chosen: dict[str, tuple[Foreign, YamlMap]] = {}
        for name, versions in self._versions.items():
            *others, (source, version) = sorted(versions, key=lambda one: langfuse.precedence(one[1]))
            prompt = self._add(Source("", source.path), name, version.position.line)
            chosen[name] = prompt, version
            self._waiting[prompt] = partial(langfuse.Langfuse(prompt, source.lines, chosen).read, version)
            for home, other in others:
                numbers = other.get("version"), version.get("version")
                message = f"version {numbers[0]} of '{name}' is left out, for version {numbers[1]}"
                hint = "a file holds one version: that labelled production, or else the newest"
                self.diagnostics.append(
                    Diagnostic(home.path, other.position, "warning", "left-out", message, hint)
                )

    def _translate(self, prompt: Foreign, including: tuple[Foreign, ...] = ()) -> None:
        """What it includes goes first, since it must agree with that on the placeholders."""
        if prompt in self._translated:
            return
        self._translated.add(prompt)
        for include in _includes(prompt.nodes):
            if include.prompt in (*including, prompt):
                prompt.refuse(include.line, "the prompts include each other")
            self._translate(include.prompt, (*including, prompt))
            if include.prompt.source.failed and not include.copy:
                prompt.refuse(include.line, f"'{include.prompt.key}' cannot be imported")
        if not prompt.source.failed:
            translate(prompt)


def _includes(nodes: list[Node]) -> Iterator[Include]:
    seen, waiting = set(), [nodes]
    for branch in waiting:
        if id(branch) not in seen:  # A condition with `and` or `or` shares its branches.
            seen.add(id(branch))
            yield from (node for node in branch if isinstance(node, Include))
            waiting += [node.body for node in branch if isinstance(node, Loop)]
            waiting += [one for node in branch if isinstance(node, If) for one in (node.then, node.otherwise)]


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.suffix.lower() in FOREIGN_PROMPTS)
