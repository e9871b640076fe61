import subprocess
import sys

from capsmith.stubs import add_stubs
from tests.support.paths import ROOT
from tests.support.project import Project
from tests.support.servers import wait_for

SPEC = """
    capsmith: 1
    service: {name: notes, version: '1', summary: Notes., handlers: notes.handlers}
    capabilities:
      notes.get: {summary: Show one., access: public, output: date}
      notes.add: {summary: Add one., access: public}
"""


def test_stubs_let_the_server_start_and_satisfy_the_contract(tmp_path):
    project = Project(tmp_path, ROOT / "tests/services/workshop/spec.yaml")
    refused = project.run("serve", "--port", "0")
    assert refused.returncode != 0
    assert "capsmith stubs" in refused.stderr
    assert "echo_values" in project.capsmith("stubs").stdout
    assert project.capsmith("stubs").stdout == "Every capability has a handler.\n"
    assert "bench.local is not written yet" in project.run("bench", "local").stderr


def test_serve_names_each_missing_handler(tmp_path):
    project = Project(tmp_path, SPEC, {"notes": "def notes_add(ctx, request): ..."})
    refused = project.run("serve", "--port", "0")
    assert refused.returncode != 0
    assert "notes.get has no handler notes.handlers.notes.notes_get" in refused.stderr
    called = project.run("notes", "get")
    assert called.returncode == 4
    assert called.stderr == (
        "Error: notes.get has no handler notes.handlers.notes.notes_get: `capsmith stubs` adds it\n"
    )


def test_existing_code_stays_as_it_was_saved(tmp_path):
    project = Project(tmp_path, SPEC, {})
    path = tmp_path / "notes/handlers/notes.py"
    head, tail = (
        '\ufeff"""Café."""\r\nfrom os import (\r\n  sep)\r\n'.encode(),
        b"\r\nnotes_add = print  # mine",
    )
    path.write_bytes(head + tail)
    assert add_stubs(project.spec, tmp_path, "notes.handlers") == {path: ["notes_get"]}
    content = path.read_bytes()
    assert content.startswith(head)
    assert tail in content
    assert b"\n" not in content.replace(b"\r\n", b"")
    assert (
        project.python(
            "from notes.handlers.notes import *; print(notes_get.__annotations__['return'].__name__)"
        )
        == "date\n"
    )


def test_a_broken_module_is_named_and_left(tmp_path):
    project = Project(tmp_path, SPEC, {"notes": "def broken(:\n"})
    result = project.capsmith("stubs")
    assert result.returncode == 2
    assert "notes.py:1" in result.stderr


def test_watch_follows_each_save_and_outlives_a_mistake(tmp_path):
    project = Project(tmp_path, SPEC)
    log = tmp_path / "log"
    command = [sys.executable, "-m", "capsmith", "generate", "--watch"]
    with log.open("w") as errors, subprocess.Popen(command, cwd=tmp_path, stderr=errors) as watcher:
        try:
            wait_for(lambda: "Watching" in log.read_text())
            project.write(project.spec_path, SPEC.replace("date", "dat"))
            wait_for(lambda: "did you mean" in log.read_text())
            project.write("spec/next", SPEC.replace("notes.add", "notes.put")).replace(project.spec_path)
            wait_for(lambda: "notes.put" in (project.generated / "notes_api/routes.py").read_text())
            project.spec_path.parent.rename(tmp_path / "old")
            wait_for(lambda: "No such file" in log.read_text())
            project.write(project.spec_path, SPEC.replace("notes.add", "notes.keep"))
            wait_for(lambda: "notes.keep" in (project.generated / "notes_api/routes.py").read_text())
            assert watcher.poll() is None
        finally:
            watcher.terminate()
