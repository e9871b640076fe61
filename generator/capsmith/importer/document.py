"""An OpenAPI document with the local files that it refers to, and the diagnostics about them."""

import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from capsmith.importer.json_text import load_json
from capsmith.importer.nodes import EXTENSION, Node, text, walk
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


class _File:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.source = Source.read(path)
        self.root = (load_json if _JSON_START.match(self.source.text) else load_yaml)(self.source)

    @cached_property
    def identified(self) -> dict[str, Node]:
        """The schemas that a reference may name by `$id` or `$anchor`."""
        marks = {"$id": "", "$anchor": "#", "$dynamicAnchor": "#"}
        return {
            mark + text(n, key): n for n in walk(self.root) for key, mark in marks.items() if text(n, key)
        }


class Document:
    def __init__(self, path: Path) -> None:
        self._main = _File(path)
        self._files = {path.resolve(): self._main}
        self._homes: dict[int, _File] = {}  # Of the mappings in all other files.
        self._targets: dict[tuple[_File, str], Target | None] = {}
        self._check_version()
        self.root: Node = self._main.root
        # Capsmith wrote it, so it holds names and keys to be taken as they are.
        self.is_own = f"{EXTENSION}service" in self.root

    @property
    def diagnostics(self) -> list[Diagnostic]:
        # Published documents do repeat keys, and other tools let that pass.
        return [
            replace(found, severity="warning", hint="the first is used")
            if found.code == "duplicate-key"
            else found
            for file in self._files.values()
            for found in file.source.diagnostics
        ]

    def warn(self, node: Node, code: str, message: str, hint: str | None = None) -> None:
        self._home(node).source.warning(_position(node), code, message, hint)

    def fail(self, node: Node, code: str, message: str, hint: str | None = None) -> None:
        self._home(node).source.error(_position(node), code, message, hint)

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
        return _Overlay(node, overrides) if overrides else node

    def _failure(self) -> InvalidSource:
        return InvalidSource(found for found in self.diagnostics if found.severity == "error")

    def _home(self, node: Node) -> _File:
        return self._homes.get(id(getattr(node, "under", node)), self._main)

    def _find(self, file: _File, reference: str) -> Target:
        address, _, fragment = reference.partition("#")
        value, name = file.root, file.path.stem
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
        try:
            found = path.is_file()  # Not a device or a pipe, which might never end.
        except (OSError, ValueError):
            found = False
        if not found:
            raise _Unresolved("broken-reference", f"there is no file '{path}'")
        if path.resolve() not in self._files:
            file = self._files[path.resolve()] = _File(path)
            self._homes.update(dict.fromkeys(map(id, walk(file.root)), file))
        return self._files[path.resolve()]

    def _check_version(self) -> None:
        root = self._main.root if isinstance(self._main.root, dict) else {}
        version = text(root, "openapi")
        if "swagger" in root and not version:
            hint = "convert it first, for example with `npx swagger2openapi FILE -o openapi.yaml`"
            message = f"this is Swagger {text(root, 'swagger')}; only OpenAPI 3.0 and 3.1 can be imported"
            raise self.fatal(root, "swagger", message, hint)
        if not version:
            message = "this is not an OpenAPI document: it has no top-level 'openapi' version"
            raise self.fatal(root, "not-openapi", message)
        if not re.match(r"3\.[01](\.|$)", version):
            message = f"this is OpenAPI {version}; only 3.0 and 3.1 can be imported"
            raise self.fatal(root, "openapi-version", message)


class _Overlay(dict[str, Any]):
    """A reference's target, with the members that stand beside the `$ref`."""

    def __init__(self, under: Node, overrides: Node) -> None:
        super().__init__({**under, **overrides})
        self.under = under


def _position(node: Node) -> Position:
    return getattr(getattr(node, "under", node), "position", Position())


def _child(value: Any, step: str) -> Any:
    if isinstance(value, list):
        return value[int(step)] if re.fullmatch("[0-9]{1,9}", step) and int(step) < len(value) else _MISSING
    return value.get(step, _MISSING) if isinstance(value, dict) else _MISSING
