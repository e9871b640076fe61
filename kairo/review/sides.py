"""The two sides of a review: the files as they are, and as they were at a revision."""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from capsmith.diff.revisions import Revision
from capsmith.source.diagnostics import InvalidSource, Position, Source
from capsmith.source.yaml import YamlList, YamlMap, load_yaml
from capsmith.spec.model import Acceptance
from kairo import folder
from kairo.catalogue.reader import read_catalogue
from kairo.declarations import read_declarations
from kairo.kernel import Prompt
from kairo.yaml_entries import Entry

_MAX_DEPTH = 32  # A link to a folder may lead in a circle.


class Side:
    def __init__(self, root: Path, name: str, today: date, *, is_own: bool) -> None:
        """`name` is what a report calls `root`. Raises `InvalidSource`."""
        self.name = name
        self._root = root
        self._today = today
        self._document = cache(lambda path: load_yaml(Source.read(Path(path))))
        self._files = folder.overlaid(root) if is_own else folder.alone(root)
        try:
            self.declared = read_declarations(today, self._files)
        except InvalidSource as error:
            raise InvalidSource(
                replace(one, path=self._named(one.path)) for one in error.diagnostics
            ) from None
        self.prompt_files = {file.key: file for file in self.declared.prompts}

    def prompt(self, key: str) -> Prompt:
        return Prompt(self.prompt_files[key].content, self.declared.default_mode)

    @cached_property
    def models(self) -> dict[str, list[str]]:
        """For each policy, the model that it selects and then the fallbacks."""
        catalogue = read_catalogue(Source(self.declared.catalogue_text, "models.yaml"))
        routes = {key: policy.route(catalogue, self._today) for key, policy in self.declared.policies.items()}
        return {key: [one.id for one in (to.selected, *to.fallbacks) if one] for key, to in routes.items()}

    @cached_property
    def acceptances(self) -> dict[str, Acceptance]:
        if folder.ACCEPTED not in self._files:
            return {}
        source = Source.read(self._files[folder.ACCEPTED].path)
        top = Entry.document(source, "the file of accepted findings")
        for key in top.map:
            if not top.text(key).strip():
                top.error(key, "missing-key", "say why this finding is accepted")
        source.raise_if_failed()
        return {key: Acceptance(key, top.text(key).strip(), self.place(source.path, key)) for key in top.map}

    def path_of(self, name: str) -> str:
        return str(self._files[name].path)

    def place(self, path: str, *keys: str | int) -> Position:
        """As far into the file as the keys lead."""
        node: Any = self._document(path)
        position = Position()
        for key in keys:
            if isinstance(node, YamlMap) and key in node:
                position, node = node.at_key(str(key)), node[str(key)]
            elif isinstance(node, YamlList) and isinstance(key, int) and key < len(node):
                position, node = node.at(key), node[key]
            else:
                break
        return position._replace(file=self._named(path))

    def _named(self, path: str) -> str:
        if not Path(path).is_relative_to(self._root):
            return path
        return Path(os.path.normpath(Path(self.name, Path(path).relative_to(self._root)))).as_posix()


def copy_files(tree: Revision, source: Path, target: Path) -> None:
    """Write out what Kairo would read of a folder at a revision."""
    paths = list(_yaml_files(tree, source, 0))
    for path, file in zip(paths, tree.read_all(paths), strict=True):
        copy = target / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.text.encode())


def _yaml_files(tree: Revision, parent: Path, depth: int) -> Iterator[Path]:
    for name in tree.entries(parent) if depth < _MAX_DEPTH else ():
        if name.startswith("."):
            continue
        if Path(name).suffix.lower() in folder.YAML:
            yield parent / name
        elif depth or name.lower() == folder.PROMPTS:
            yield from _yaml_files(tree, parent / name, depth + 1)
