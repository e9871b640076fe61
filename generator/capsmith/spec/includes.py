"""`include`: the declarations of other files, added to the spec's own before anything is resolved."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from capsmith.source.diagnostics import InvalidSource, Position, Source
from capsmith.source.yaml import YamlMap, load_yaml
from capsmith.spec import grammar
from capsmith.spec.file_tree import FileTree
from capsmith.spec.reader import Reader

MAX_FILES = 10_000

_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:")
_YAML_SUFFIX = re.compile(r"\.ya?ml$")
_ANY_YAML_SUFFIX = (".[yY][aA][mM][lL]", ".[yY][mM][lL]")


def add_included(reader: Reader, source: Source, root: YamlMap, path: Path, tree: FileTree) -> None:
    files = dict.fromkeys(_find(reader, root, path, tree))
    files.pop(Path(os.path.normpath(path)), None)
    if len(files) > MAX_FILES:
        raise source.fatal(root.at("include"), "too-large", f"this includes more than {MAX_FILES:,} files")
    for section in grammar.INCLUDABLE:
        # A copy, since a YAML alias may share the mapping with another key.
        own, root[section] = root.get(section), YamlMap(root.at(section))
        _add(reader, root[section], own, section)
        root.key_positions.setdefault(section, root.at_key("include"))
    unread = []
    for file in files:
        try:
            document = _load(reader, source.include(tree.read(file)))
        except InvalidSource as error:
            unread += error.diagnostics
            continue
        for section in grammar.INCLUDABLE:
            _add(reader, root[section], document.get(section), section)
    if unread or (source.failed and not files):
        # Going on would report each use of what the missing files declare.
        raise InvalidSource([*source.diagnostics, *unread])


def _find(reader: Reader, root: YamlMap, path: Path, tree: FileTree) -> Iterator[Path]:
    folder = Path(os.path.normpath(path.parent))
    named: set[Path] = set()
    near: dict[Path, Position] = {}
    for pattern, position in reader.items(root["include"], grammar.NAME, "'include'").items():
        if _ABSOLUTE.match(pattern):
            hint = "start from the folder that the spec is in, so that it works in every checkout"
            reader.error(position, "bad-value", "an included path must be relative", hint)
            continue
        found = tree.find(folder, pattern)
        named.update(found)
        yield from found
        if _YAML_SUFFIX.search(pattern):
            for suffix in _ANY_YAML_SUFFIX:
                near |= dict.fromkeys(tree.find(folder, _YAML_SUFFIX.sub(suffix, pattern)), position)
        if not found:
            hint = "a path starts from the folder that the spec is in; for a folder, write teams/*.yaml"
            reader.error(position, "unreadable", f"no file matches '{pattern}'", hint)
    for file in near.keys() - named - {folder / path.name}:
        message = f"{Path(os.path.relpath(file, folder)).as_posix()} is not included: its extension differs"
        reader.warning(near[file], "not-included", message, "rename it, or add it to 'include'")


def _load(reader: Reader, source: Source) -> YamlMap:
    document = load_yaml(source)
    if not source.text.strip():
        source.warning(
            Position(), "not-included", "this included file is empty", "a comment says that it is meant"
        )
    if document is None:
        return YamlMap()
    for key in grammar.SPEC.keys.keys() - grammar.INCLUDED.keys.keys():
        if isinstance(document, YamlMap) and key in document:
            del document[key]
            hint = f"move it to the main file; this one may hold {', '.join(grammar.INCLUDABLE)}"
            reader.error(document.at_key(key), "unknown-key", f"an included file cannot hold '{key}'", hint)
    return reader.section(document, grammar.INCLUDED, Position(file=source.file), "an included file")


def _add(reader: Reader, merged: YamlMap, entries: YamlMap | None, section: str) -> None:
    if entries is None:
        return
    for name, value in entries.items():
        here = entries.at_key(name)
        if name not in merged:
            merged[name] = value
            merged.key_positions[name], merged.value_positions[name] = here, entries.at(name)
            if name in entries.spellings:
                merged.spellings[name] = entries.spellings[name]
        elif not name.startswith("x-"):
            message = f"'{name}' is already among the {section}, at {reader.place(merged.at_key(name), here)}"
            reader.error(here, "duplicate-key", message, "remove or rename one of them")
