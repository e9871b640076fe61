"""An OpenAPI document with the local files that it refers to, and the diagnostics about them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin

from capsmith.importer import swagger
from capsmith.importer.json_reader import load_json
from capsmith.importer.nodes import EXTENSION, Amended, Node, label_of, original, position_of, text, walk
from capsmith.source.diagnostics import Diagnostic, InvalidSource, Position, Source, suggest
from capsmith.source.yaml import load_yaml

_REMOTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_JSON_START = re.compile(r'\s*\{\s*"')
_MISSING = object()


class Target(NamedTuple):
    value: Any
    name: str  # Empty where the reference points into the middle of something.


class _Unresolved(Exception):
    """Its arguments are a diagnostic's code, message and hint."""


def _load(source: Source) -> Any:
    return (load_json if _JSON_START.match(source.text) else load_yaml)(source)


def _read_file(path: Path) -> Source | None:
    try:
        found = path.is_file()  # Not a device or a pipe, which might never end.
    except (OSError, ValueError):
        found = False
    return Source.read(path) if found else None


class _File:
    """Diagnostics point into `source`. References start from `path` and `root`."""

    def __init__(self, source: Source, path: Path, root: Any) -> None:
        self.source = source
        self.path = path
        self.root = root

    @cached_property
    def identified(self) -> dict[str, Node]:
        """The schemas that a reference may name by `$id` or `$anchor`."""
        marks = {"$id": "", "$anchor": "#", "$dynamicAnchor": "#"}
        return {
            mark + text(n, key): n for n in walk(self.root) for key, mark in marks.items() if text(n, key)
        }


class Document:
    def __init__(
        self,
        path: Path,
        overlays: Sequence[Path] = (),
        *,
        source: Source | None = None,
        read: Callable[[Path], Source | None] | None = None,
    ) -> None:
        """`source` and `read` give the document and the files beside it, if those are not on disk."""
        self.source = source or Source.read(path)
        self._read = read or _read_file
        self._main = _File(self.source, path, _load(self.source))
        self._files = {path.resolve(): self._main}
        self._overlays: list[_File] = []
        # By id, with the mapping itself, so that the id stays its own. The main file's are not listed.
        self._homes: dict[int, tuple[Node, _File]] = {}
        self._unchecked: dict[int, tuple[Node, set[str]]] = {}
        self._relabelled: dict[int, Node] = {}
        self._targets: dict[tuple[_File, str], Target | None] = {}
        self.version = self._version()
        self.root: Node = self._main.root
        # Capsmith wrote it, so it holds names and keys to be taken as they are.
        self.is_own = f"{EXTENSION}service" in self.root
        for overlay in overlays:
            self._apply(overlay)
        if self.version == "2.0":
            swagger.upgrade_discriminators(self.root)
            swagger.upgrade_root(self._main.root)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        # Published documents do repeat keys, and other tools let that pass.
        return [
            replace(found, severity="warning", hint="the first is used")
            if found.code == "duplicate-key"
            else found
            for file in (*self._files.values(), *self._overlays)
            for found in file.source.diagnostics
        ]

    def warn(self, node: Node, code: str, message: str, hint: str | None = None) -> None:
        self._home(node).source.warning(position_of(node), code, message, hint)

    def widen(self, node: Node, message: str, *keywords: str) -> None:
        """Warn that the spec allows more than the node's `keywords` do. `diff` then compares those itself."""
        self.warn(node, "widened", message)
        self.leave_unchecked(node, *keywords)

    def leave_unchecked(self, node: Node, *keywords: str) -> None:
        self._unchecked.setdefault(id(original(node)), (node, set()))[1].update(keywords)

    def unchecked(self, node: Node) -> set[str]:
        return self._unchecked.get(id(original(node)), (node, set()))[1]

    def is_relabelled(self, operation: Node) -> bool:
        """Whether an overlay changed its id or its tags."""
        return id(original(operation)) in self._relabelled

    def position(self, node: Node) -> Position | None:
        """Where it stands in the main file, if it does."""
        return getattr(original(node), "position", None) if self._home(node) is self._main else None

    def fail(self, node: Node, code: str, message: str, hint: str | None = None) -> None:
        self._home(node).source.error(position_of(node), code, message, hint)

    def fatal(self, node: Node, code: str, message: str, hint: str | None = None) -> InvalidSource:
        self.fail(node, code, message, hint)
        return self._failure()

    def raise_if_failed(self) -> None:
        if (failure := self._failure()).diagnostics:
            raise failure

    def target(self, node: Node) -> Target | None:
        """What the node's `$ref` names. None, with a diagnostic, if that is remote or missing."""
        key = (self._home(node), text(node, "$ref"))
        if key not in self._targets:
            try:
                self._targets[key] = self._find(*key)
            except _Unresolved as error:
                self._targets[key] = None
                (self.warn if error.args[0] == "remote-reference" else self.fail)(node, *error.args)
        if self._targets[key] is None:
            self.leave_unchecked(node, "$ref")
        return self._targets[key]

    def look_up(self, node: Node, reference: str) -> Target | None:
        """For a reference that is only a hint, and may well be stale."""
        try:
            return self._find(self._home(node), reference)
        except _Unresolved:
            return None

    def follow(self, node: Any) -> Node:
        """A parameter, response or the like in place of a reference to it. Unresolved, it keeps `$ref`."""
        seen = set()
        overrides: dict[str, Any] = {}
        while isinstance(node, dict) and text(node, "$ref") and (target := self.target(node)):
            if id(node) in seen:
                raise self.fatal(node, "broken-reference", f"'{node['$ref']}' leads back to itself")
            seen.add(id(node))
            overrides = {key: value for key, value in node.items() if key != "$ref"} | overrides
            node = target.value
        if not isinstance(node, dict):
            return {}
        return Amended(node, overrides) if overrides else node

    def _failure(self) -> InvalidSource:
        return InvalidSource(found for found in self.diagnostics if found.severity == "error")

    def _home(self, node: Node) -> _File:
        return self._homes.get(id(original(node)), (node, self._main))[1]

    def _apply(self, path: Path) -> None:
        from capsmith.importer.overlay import Overlay  # Only an overlay needs the JSONPath library.

        source = Source.read(path)
        root, file = _load(source), _File(source, self._main.path, self.root)
        self._overlays.append(file)
        self._homes.update((id(node), (node, file)) for node in walk(root))
        labels: list[tuple[Node, object]] = []

        def copied(copy: Node, node: Node) -> None:
            if (home := self._home(node)) is not self._main:
                self._homes[id(copy)] = (copy, home)
            labels.append((copy, None if self.is_relabelled(node) else label_of(node)))

        Overlay(source, root, copied).apply(self._main.root)
        self._relabelled = {id(node): node for node, label in labels if label_of(node) != label}

    def _find(self, file: _File, reference: str) -> Target:
        address, _, fragment = reference.partition("#")
        value, name = file.root, file.path.stem
        if address and (base := text(self.root, "$self")) and file.root is self.root:
            address = _relative(base, address)
        if address and address in file.identified:
            value, name = file.identified[address], Path(address).stem
        elif _REMOTE.match(address):
            hint = "save that file beside the document, and refer to it by its path"
            raise _Unresolved(
                "remote-reference", f"'{reference}' is not fetched, so its content is unknown", hint
            )
        elif address:
            file = self._open(file.path.parent / unquote(address))
            value, name = file.root, file.path.stem
        if fragment and not fragment.startswith("/"):
            value, name = file.identified.get(f"#{fragment}", _MISSING), fragment
        steps = [step.replace("~1", "/").replace("~0", "~") for step in unquote(fragment).split("/")[1:]]
        near = None
        for step in steps:
            parent, value = value, _child(value, step)
            if value is _MISSING:
                near = suggest(step, parent) if isinstance(parent, dict) else None
                break
        if value is _MISSING:
            raise _Unresolved("broken-reference", f"'{reference}' names nothing", near)
        if steps:
            named = len(steps) == 1 or steps[-2] in ("schemas", "definitions", "$defs")
            name = steps[-1] if named else ""
        return Target(value, name)

    def _open(self, path: Path) -> _File:
        if "\0" in str(path) or path.resolve() not in self._files:
            if (source := self._read(path)) is None:
                raise _Unresolved("broken-reference", f"there is no file '{path}'")
            file = self._files[path.resolve()] = _File(source, path, _load(source))
            self._homes.update((id(node), (node, file)) for node in walk(file.root))
            if self.version == "2.0":
                swagger.upgrade_discriminators(file.root)
        return self._files[path.resolve()]

    def _version(self) -> str:
        """Its first two numbers."""
        root = self._main.root if isinstance(self._main.root, dict) else {}
        key = "openapi" if "openapi" in root else "swagger"
        if not (version := text(root, key).strip()):
            message = "this is not an OpenAPI document: it has no top-level 'openapi' or 'swagger' version"
            raise self.fatal(root, "not-openapi", message)
        if not re.match(r"3\.[0-2](\.|$)" if key == "openapi" else r"2(\.0|$)", version):
            name = "OpenAPI" if key == "openapi" else "Swagger"
            message = f"this is {name} {version}; only Swagger 2.0 and OpenAPI 3.0 to 3.2 can be imported"
            raise self.fatal(root, "openapi-version", message)
        return version[:3] if key == "openapi" else "2.0"


def _relative(base: str, address: str) -> str:
    """An address as seen from the document's own URI: empty for itself, a path for what lies beside it."""
    try:
        own, folder, whole = urljoin(base, ""), urljoin(base, "."), urljoin(base, address)
    except ValueError:
        return address
    return "" if whole == own else whole.removeprefix(folder) if _REMOTE.match(address) else address


def _child(value: Any, step: str) -> Any:
    if isinstance(value, list):
        return value[int(step)] if re.fullmatch("[0-9]{1,9}", step) and int(step) < len(value) else _MISSING
    return value.get(step, _MISSING) if isinstance(value, dict) else _MISSING
