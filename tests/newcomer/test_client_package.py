"""What `generated/pyproject.toml` gives to customers."""

import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.support.project import Project

SPEC = """
capsmith: 1
service: {name: ledger, version: 1.0.0, summary: Keep books., url: 'http://127.0.0.1:1', HANDLERS}
permissions: {entries.read: Read., hush.operate: Hush.}
roles: {hush_admin: [entries.read, hush.operate]}
types:
  Entry: {fields: {id: integer}}
  Spare: {fields: {entry: Entry}}
  HushPlan: {fields: {entry: Entry, hush_kind: {enum: [hush_a, hush_b]}}}
  HushReport: {fields: {plan: HushPlan, tone: {enum: [hush_c]}}}
errors:
  no_entry: {status: 404, fields: {id: integer}}
  hush_failed: {status: 409, fields: {plan: HushPlan}}
capabilities:
  entries.get:
    summary: Show an entry.
    access: entries.read
    input: {id: integer}
    output: Entry
    errors: [no_entry]
  entries.hush:
    summary: Hush the entries.
    access: hush.operate
    surfaces: [cli, mcp]
    input: {hush_key: string}
    output: HushPlan
    errors: [no_entry, hush_failed]
    examples: [{input: {hush_key: hush-example}}]
  hush.run: {summary: Hush., access: hush.operate, surfaces: [cli], output: Entry}
"""


@pytest.mark.parametrize("handlers", ["handlers: ledger.handlers", ""])
def test_the_package_holds_only_what_is_offered_over_http(tmp_path, handlers):
    project = Project(tmp_path, SPEC.replace("HANDLERS", handlers))
    # The wheel is built from the source archive, so this shows that the archive is whole.
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, project.generated]
    subprocess.run(command, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist() if not name.endswith("RECORD")}
        wheel.extractall(tmp_path / "site")
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        files |= {member.name: archive.extractfile(member).read() for member in archive}
    private = [b"hush", b"entries.read", b"roles:"] if handlers else [b"hush"]
    leaks = [
        name for name, text in files.items() for word in private if word in (name.encode() + text).lower()
    ]
    assert leaks == []

    code = """
        from ledger_api import errors, models
        from ledger_api.client import Client
        try:
            Client(retries=0).entries.get(id=1)
        except errors.Unreachable:
            print(models.Spare.__name__, errors.NoEntry.code)
    """
    installed = {"PYTHONPATH": str(tmp_path / "site")}
    assert project.python(code, env=installed) == "Spare no_entry\n"
    if not handlers:
        assert "entries" in project.run("--help", env=installed).stdout
        assert {"ledger_api/openapi.json", "ledger_api/mcp/tools.json"} <= files.keys()
