"""Checks translated prompts as `registry check` would, and writes those that pass."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from capsmith.source.diagnostics import InvalidSource, Position, Source, printable
from capsmith.source.yaml import load_yaml
from kairo.declarations.draft import Draft, read_draft
from kairo.declarations.prompts import Linker
from kairo.folder import PROMPTS, alone
from kairo.importing.nodes import Foreign
from kairo.kernel.printing import to_yaml
from kairo.yaml_entries import Entry

_ORDER = (
    *("key", "name", "description", "tags", "parameters", "placeholders", "input_schema"),
    *("body", "messages", "tools", "output_schema", "metadata"),
)


class _File(NamedTuple):
    path: Path
    text: str
    action: str


def write_prompts(
    prompts: list[Foreign], share: Path, *, overwrite: bool, dry_run: bool
) -> list[dict[str, str]]:
    """Returns a row for each file. A prompt that gets none has the reason among its diagnostics."""
    existing = {name: file.path for name, file in alone(share).items()} if share.is_dir() else {}
    homes = {_key_in(path): path for name, path in existing.items() if name.startswith(f"{PROMPTS}/")}
    planned: dict[Foreign, _File] = {}
    taken: dict[str | Path, Foreign] = {}
    for prompt in (one for one in prompts if not one.source.failed):
        name = "/".join(
            [PROMPTS, *(re.sub(r"^\.|^$|[^\w.@+=-]", "-", part) for part in prompt.key.split("/"))]
        )
        path = homes.get(prompt.key) or existing.get(name.lower()) or share / f"{name}.yaml"
        text = _text(prompt)
        # The path too, since a file that holds one key may be named after another.
        first = taken.get(name.lower()) or taken.setdefault(path, prompt)
        taken.setdefault(name.lower(), prompt)
        if first is not prompt:
            _fail(
                prompt, "duplicate-key", f"{first.source.path} also gives {path.name}", "rename one of them"
            )
            continue
        with _reporting_unwritable(prompt, path):
            action = _action(path, text)
            if action == "replaced" and not overwrite:
                hint = "give --overwrite to replace it"
                _fail(prompt, "exists", f"{path} exists, with other content", hint)
            elif not prompt.source.failed:
                planned[prompt] = _File(path, text, action)
    _check(planned)
    rows = []
    for prompt, (path, text, action) in planned.items():
        with _reporting_unwritable(prompt, path):
            if action != "unchanged" and not dry_run:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode())
            rows.append(
                {"key": prompt.key, "action": action, "file": str(path), "source": prompt.source.path}
            )
    return rows


def _action(path: Path, text: str) -> str:
    try:
        return "unchanged" if path.read_bytes() == text.encode() else "replaced"
    except FileNotFoundError:
        return "created"


@contextmanager
def _reporting_unwritable(prompt: Foreign, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        _fail(prompt, "unwritable", f"{path} cannot be written: {error.strerror}")
    except UnicodeEncodeError:
        _fail(prompt, "unwritable", f"{path} cannot be named in this locale", "set PYTHONUTF8=1")


def _fail(prompt: Foreign, code: str, message: str, hint: str = "") -> None:
    prompt.source.error(Position(prompt.line), code, message, hint)


def _key_in(path: Path) -> str:
    with suppress(InvalidSource):
        return Entry.document(Source.read(path), "a prompt").name("key")
    return ""


def _text(prompt: Foreign) -> str:
    keys: dict[str, Any] = prompt.keys | {"key": prompt.key, "placeholders": prompt.placeholders}
    keys["metadata"] = {name: value for name, value in prompt.metadata.items() if value != {}}
    try:
        as_json = json.dumps(
            {name: keys[name] for name in _ORDER if keys.get(name)}, indent=2, allow_nan=False
        )
    except ValueError:
        _fail(prompt, "untranslatable", "a number is infinite or not a number, which JSON cannot hold")
        return ""
    document = json.loads(as_json)
    text = to_yaml(document)
    # The writer quotes by YAML 1.1, and would leave a text such as 1e3 to be read as a number.
    if load_yaml(Source(text, prompt.source.path)) != document:
        text = as_json + "\n"
    comments = (line.strip() for comment in dict.fromkeys(prompt.comments) for line in comment.splitlines())
    return "".join(f"# {printable(line)}\n" for line in comments if line) + text


def _check(planned: dict[Foreign, _File]) -> None:
    """Drop those that Kairo would refuse, and then those that include them."""
    while True:
        drafts: dict[Foreign, Draft] = {}
        for prompt, file in planned.items():
            drafts[prompt] = read_draft(Entry.document(Source(file.text, str(file.path)), "a prompt"))
        Linker([], ()).link(drafts.values())
        refused = [prompt for prompt, draft in drafts.items() if draft.entry.source.failed]
        for prompt in refused:
            for found in drafts[prompt].entry.source.diagnostics:
                if found.severity == "error":
                    _fail(prompt, found.code, f"Kairo would refuse the result: {found.message}", found.hint)
            del planned[prompt]
        if not refused:
            return
