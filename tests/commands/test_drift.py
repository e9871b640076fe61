import re
import shutil
import sys

import pytest
from click.testing import CliRunner

from capsmith.__main__ import main
from tests.support.paths import ROOT
from tests.support.project import Project


def capsmith(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def shop(bookshop, tmp_path, monkeypatch):
    shutil.copytree(bookshop.folder, tmp_path / "shop", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(tmp_path / "shop")
    return tmp_path / "shop"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_checked_in_files_are_what_the_spec_gives(monkeypatch):
    monkeypatch.chdir(ROOT)
    result = capsmith("check")
    assert result.exit_code == 0, result.output


def test_a_hand_edit_fails_with_a_diff_until_it_is_regenerated(shop):
    edit(shop / "generated/bookshop_api/operations/books.py", '"books.manage"', '"public"')
    result = capsmith("check")
    assert result.exit_code == 1
    assert "changed: generated/bookshop_api/operations/books.py" in result.output
    assert re.search(r'\n +-.* access="public",.*\n +\+.* access="books.manage",', result.output)
    assert "1 written" in capsmith("generate").output
    assert capsmith("check").exit_code == 0


def test_a_missing_file_fails(shop):
    (shop / "generated/openapi.json").unlink()
    result = capsmith("check")
    assert (result.exit_code, result.output.splitlines()[0]) == (1, "missing: generated/openapi.json")


def test_a_stray_file_fails_but_is_never_removed(shop):
    stray = shop / "generated/bookshop_api/mine.py"
    stray.write_text("precious")
    assert capsmith("generate").exit_code == 0
    result = capsmith("check")
    assert result.exit_code == 1
    assert "orphaned: generated/bookshop_api/mine.py" in result.output
    assert stray.read_text() == "precious"


def test_an_edited_spec_fails_and_its_orphans_are_removed(shop):
    edit(shop / "spec/capabilities.yaml", "  orders.place:\n", "  sales.place:\n")
    result = capsmith("check")
    assert result.exit_code == 1
    assert "orphaned: generated/bookshop_api/client/orders.py" in result.output
    assert capsmith("generate").exit_code == 0
    assert not (shop / "generated/bookshop_api/client/orders.py").exists()
    assert capsmith("check").exit_code == 0


def test_what_tools_leave_and_windows_line_ends_are_no_drift(shop):
    for residue in ("bookshop_api/__pycache__/a.pyc", "typescript/node_modules/x/y.js", ".DS_Store"):
        (shop / "generated" / residue).parent.mkdir(parents=True, exist_ok=True)
        (shop / "generated" / residue).touch()
    for path in (
        shop / "generated/reference.md",
        shop / "generated/.capsmith-files",
        shop / "spec/capabilities.yaml",
    ):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert capsmith("check").exit_code == 0


def test_a_broken_spec_gets_every_error_and_changes_nothing(shop):
    before = snapshot(shop / "generated")
    edit(shop / "spec/capabilities.yaml", "output: page<Book>", "output: page<Bok>")
    edit(shop / "spec/capabilities.yaml", "access: orders.place", "access: orders.plaec")
    result = capsmith("generate")
    assert result.exit_code == 2
    assert result.output.count("spec/capabilities.yaml:") == 2
    assert snapshot(shop / "generated") == before


def test_the_output_is_the_same_under_any_seed_locale_and_folder(workshop, tmp_path):
    (tmp_path / "pyproject.toml").write_text(
        "[tool.black]\nline-length = 20\n[tool.ruff]\nline-length = 20\n"
    )
    env = {"PYTHONHASHSEED": "7", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = workshop.capsmith(
        "check", "--spec", workshop.spec_path, "--out", workshop.generated, cwd=tmp_path, env=env
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_mypy_passes_on_true_handlers_and_names_each_that_drifted(tmp_path):
    source = ROOT / "tests/services/workshop"
    project = Project(tmp_path, source / "spec.yaml", source / "handlers")

    def mypy():
        paths = {"MYPYPATH": f"{project.generated}:{ROOT / 'generator'}"}
        return project.execute(
            sys.executable,
            "-m",
            "mypy",
            "--strict",
            "--follow-imports=silent",
            "-p",
            project.package,
            env=paths,
        )

    assert "Success" in mypy().stdout
    handlers = tmp_path / "workshop/handlers"
    edit(
        handlers / "echo.py",
        "request: models.EchoListInput) -> list[int]",
        "request: models.Names) -> list[int]",
    )
    edit(handlers / "bench.py", "models.BenchWaitInput) -> float", "models.BenchWaitInput) -> str")
    edit(handlers / "files.py", "def files_get", "def files_fetch")
    found = mypy()
    assert found.returncode == 1
    assert [name for name in ("echo_list", "bench_wait", "files_get") if name not in found.stdout] == []


def test_generated_python_passes_ruff(workshop):
    rules = ("--config", ROOT / "pyproject.toml", "--ignore", "E501", "--no-cache")
    result = workshop.execute(sys.executable, "-m", "ruff", "check", *rules, "generated")
    assert result.returncode == 0, result.stdout
