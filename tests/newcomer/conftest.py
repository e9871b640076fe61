"""Capsmith installed as a user installs it, outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.utils import canonicalize_name

from capsmith.scaffold.pins import installed_versions
from tests.support.paths import ROOT, node_tool


@pytest.fixture
def checkout(tmp_path):
    """What a fresh clone would hold, with any uncommitted changes."""
    folder = tmp_path / "checkout"
    for name in ("generator", "generated", "kairo", "share"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture
def wheel(checkout, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=checkout, check=True
    )
    shutil.rmtree(checkout)
    [built] = tmp_path.glob("*.whl")
    return built


@pytest.fixture
def new_environment(tmp_path):
    """Makes a virtual environment with everything installed here except Capsmith, and gives its variables.

    `only` narrows that to some requirements. pip is given no index, so an install fails if it needs
    to fetch anything.
    """

    def make(name, only=None):
        folder = tmp_path / name
        venv.create(folder, symlinks=True)
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
        installed = {
            entry.name: entry
            for source in reversed(sys.path)
            if source.endswith("site-packages")
            for entry in Path(source).iterdir()
            if "capsmith" not in entry.name and entry.suffix != ".pth" and entry.name != "__pycache__"
        }
        if only:
            wanted = installed_versions(only)
            found = (one for one in metadata.distributions() if canonicalize_name(one.name) in wanted)
            tops = {file.parts[0] for distribution in found for file in distribution.files}
            installed = {top: entry for top, entry in installed.items() if top in tops}
        # Outside the environment's own folder, pip never removes or replaces them.
        shared = tmp_path / f"{name.replace('/', '-')}-shared"
        shared.mkdir()
        for entry in installed.values():
            (shared / entry.name).symlink_to(entry)
        (packages / "shared.pth").write_text(f"{shared}\n")
        pip = folder / "bin" / "pip"
        pip.write_text(f'#!/bin/sh\nexec "{folder}/bin/python" -m pip "$@"\n')
        pip.chmod(0o755)
        return {
            "PATH": os.pathsep.join([str(folder / "bin"), str(node_tool(".bin")), os.environ["PATH"]]),
            "PYTHONPATH": "",
            "LIBRARIES": str(shared),
            "PIP_NO_INDEX": "1",
            "PIP_NO_BUILD_ISOLATION": "0",  # To pip, this means no isolation.
            "PIP_NO_COMPILE": "0",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "XDG_DATA_HOME": str(tmp_path / "data"),
            "npm_config_offline": "true",
            "npm_config_cache": str(tmp_path / "npm"),
        }

    return make
