"""A user's own folder, read in process and without a database."""

import json
import re
from pathlib import Path
from textwrap import dedent

import pytest

from capsmith.source.diagnostics import InvalidSource
from kairo import folder
from kairo.declarations import check_declarations, read_declarations
from kairo.kernel import Prompt


class Share:
    def __init__(self, path):
        self.path = path

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).removeprefix("\n").encode())
        return path

    def file(self, key):
        return next(file for file in read_declarations().prompts if file.key == key)

    def prompt(self, text=None, key="p", **fields):
        """Write a prompt from YAML without its key, or from fields, and compile it."""
        text = json.dumps({"key": key, **fields}) if text is None else f"key: {key}\n{dedent(text)}"
        self.write(f"prompts/{key}.yaml", text)
        return Prompt(self.file(key).content)

    def diagnostics(self, today=None):
        """What `registry check` finds in this folder's files."""
        try:
            found = check_declarations(today).warnings
        except InvalidSource as error:
            found = error.diagnostics
        return [one for one in found if Path(one.path).is_relative_to(self.path)]

    def assert_marked(self, name, text):
        """Each line that ends in `#! code` has that diagnostic, and no other line has any."""
        lines = self.write(name, text).read_text("utf-8").splitlines()
        marks = [(n, code) for n, line in enumerate(lines, 1) for code in re.findall(r"#! ([\w-]+)", line)]
        found = self.diagnostics()
        assert [(one.position.line, one.code) for one in found] == marks, "\n".join(map(str, found))


@pytest.fixture(scope="session")
def bare_shipped(tmp_path_factory):
    """The shipped files without their prompts and models, which most tests need not read again."""
    path = tmp_path_factory.mktemp("shipped")
    for file in folder.SHIPPED.glob("*.yaml"):
        (path / file.name).write_bytes(file.read_bytes())
    (path / "models.yaml").write_text("{vendors: [], models: []}")
    return path


@pytest.fixture
def share_over_shipped(tmp_path, monkeypatch):
    (tmp_path / "own").mkdir()
    monkeypatch.setenv("KAIRO_SHARE", str(tmp_path / "own"))
    return Share(tmp_path / "own")


@pytest.fixture
def share(share_over_shipped, bare_shipped, monkeypatch):
    monkeypatch.setattr(folder, "SHIPPED", bare_shipped)
    return share_over_shipped
