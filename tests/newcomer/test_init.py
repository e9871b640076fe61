import io
import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from click.testing import CliRunner

from capsmith.__main__ import main
from capsmith.wheels.contents import capsmith_wheel
from tests.support.paths import BIN, ROOT


def init(folder):
    return CliRunner().invoke(main, ["init", str(folder)])


def test_a_new_project_passes_its_own_checks(tmp_path):
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    assert init(tmp_path / "shop").exit_code == 0
    commands = [
        [sys.executable, "-m", "capsmith", "check"],
        [sys.executable, "-m", "pytest", "-W", "error"],
        [sys.executable, "-m", "mypy", "--cache-dir", ROOT / ".mypy_cache" / "init"],
        [BIN / "ruff", "check", "--select", "E4,E7,E9,F,B,UP", "shop", "tests"],
        ["make", "--dry-run", "test", "generate", "review", "serve", "dist", "constraints"],
    ]
    for command in commands:
        env = os.environ | {"MYPYPATH": str(ROOT / "generator")}
        result = subprocess.run(command, cwd=tmp_path / "shop", env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    assert not list((tmp_path / "shop").glob("*.sqlite"))
    schema = (
        (tmp_path / "shop/spec/capabilities.yaml").read_text().partition("\n")[0].partition("$schema=")[2]
    )
    assert (tmp_path / "shop/spec" / schema).is_file()


def test_a_checkout_vendors_all_of_capsmith_and_nothing_of_kairo(wheel):
    def packaged(archive):
        with zipfile.ZipFile(archive) as opened:
            return {name for name in opened.namelist() if ".dist-info/" not in name}

    vendored = packaged(io.BytesIO(capsmith_wheel()[1]))
    assert vendored == {name for name in packaged(wheel) if name.startswith("capsmith/")}
    assert {"kairo_api/openapi.json", "kairo_api/mcp/tools.json"} <= packaged(wheel)


@pytest.mark.parametrize(
    ("folder", "command", "package"),
    [
        ("Café Menu", "cafe-menu", "cafe_menu"),
        ("order_desk", "order_desk", "order_desk"),
        ("email", "email", "email_service"),
        ("click", "click", "click_service"),
        ("pyyaml", "pyyaml", "pyyaml_service"),
        ("spec", "spec", "spec_service"),
        ("null", "null", "null"),
    ],
)
def test_the_folders_name_gives_names_that_work(tmp_path, folder, command, package):
    assert init(tmp_path / folder).exit_code == 0
    project = tomllib.loads((tmp_path / folder / "pyproject.toml").read_text())["project"]
    [(script, target)] = project["scripts"].items()
    assert script == command
    assert (tmp_path / folder / package / "handlers" / "notes.py").is_file()
    assert (tmp_path / folder / "generated" / target.partition(".")[0] / "__main__.py").is_file()


@pytest.mark.parametrize("name", ["2048", "日本", "capsmith", "python", "x" * 100])
def test_a_name_that_cannot_work_makes_nothing(tmp_path, name):
    result = init(tmp_path / name)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert name in result.output


@pytest.mark.parametrize("present", ["notes.txt", ".gitignore", ".github/workflows/spec.yml"])
def test_nothing_is_overwritten(tmp_path, present):
    path = tmp_path / "shop" / present
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    result = init(tmp_path / "shop")
    assert (result.exit_code, path.read_text()) == (2, "mine")
    assert f"already holds {present}" in result.output
    assert len(list((tmp_path / "shop").iterdir())) == 1
