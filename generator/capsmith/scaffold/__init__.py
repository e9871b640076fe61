"""The project that `capsmith init` makes."""

import importlib.util
import keyword
import sys
from importlib import metadata
from pathlib import Path

from capsmith.emit.rendering import templates
from capsmith.scaffold.wheel import build_wheel
from capsmith.spec import names

SPEC = "spec/capabilities.yaml"
OUT = "generated"

_TEMPLATES = Path(__file__).parent / "project"
# The project's own folders, and what its tests install.
_PROJECT_NAMES = {"spec", "generated", "tests", "vendor", "dist", "mypy", "pytest"}


def project_files(name: str) -> dict[str, bytes]:
    """Everything but the generated files, by path."""
    package = _package(name)
    wheel, content = build_wheel()
    words = {
        "name": name,
        "package": package,
        "api": names.package(name),
        "env": names.snake(name).upper(),
        "wheel": wheel,
    }
    environment = templates(str(_TEMPLATES))
    files = {
        template.removesuffix(".jinja").replace("PACKAGE", package): environment.get_template(template)
        .render(words)
        .encode()
        for template in environment.list_templates(["jinja"])
    }
    return files | {f"vendor/{wheel}": content}


def installed_commands() -> set[str]:
    """A project cannot take one of these names, since it is installed beside Capsmith."""
    return metadata.distribution("capsmith").entry_points.select(group="console_scripts").names


def _package(name: str) -> str:
    """A service called `email` or `click` must not hide the module of that name."""
    package = names.snake(name)
    taken = package in _PROJECT_NAMES or package in sys.stdlib_module_names or keyword.iskeyword(package)
    found = importlib.util.find_spec(package)
    # Any folder on the path, the project's own included, is found as a package without an origin.
    return f"{package}_service" if taken or (found and found.origin) else package
