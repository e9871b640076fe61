"""Builds the wheel of `kairo_sdk` alone, with a private copy of the code that it shares with the server."""

import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "generator"))

from capsmith.wheels.archive import write_wheel  # noqa: E402

# Under the SDK's own name, so that it clashes with no Kairo or Capsmith in the same environment.
PRIVATE = "kairo_sdk/_shared"
FILES = (
    ("kairo/sdk", "kairo_sdk/*.*", "."),
    (".", "kairo/kernel/*.py", PRIVATE),
    (".", "kairo/evaluation/*.py", PRIVATE),
    ("generator", "capsmith/runtime/portable/checks.py", PRIVATE),
    ("generator", "capsmith/runtime/portable/patterns.py", PRIVATE),
)
LIBRARIES = ("jsonschema", "referencing")
SHARED_IMPORT = re.compile(rb"^( *from )(?=(?:kairo|capsmith)[. ])", re.MULTILINE)


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    files = {}
    for base, pattern, target in FILES:
        for path in (ROOT / base).glob(pattern):
            place = Path(target, path.relative_to(ROOT / base))
            files[place.as_posix()] = SHARED_IMPORT.sub(rb"\1kairo_sdk._shared.", path.read_bytes())
            for package in place.parents[:-1]:
                files.setdefault(f"{package.as_posix()}/__init__.py", b"")
    required = ["pydantic-core>=2.27", *(one for one in project["dependencies"] if one.startswith(LIBRARIES))]
    metadata = [
        ("Summary", "Kairo's prompts, features and settings, in the application's own process."),
        ("Requires-Python", project["requires-python"]),
        *(("Requires-Dist", requirement) for requirement in required),
    ]
    name, content = write_wheel("kairo-sdk", project["version"], files, metadata=metadata, scripts={})
    Path(wheel_directory, name).write_bytes(content)
    return name
