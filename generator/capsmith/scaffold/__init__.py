"""The project that `capsmith init` makes."""

import importlib.util
import keyword
import sys
from importlib import metadata
from pathlib import Path

from capsmith.emit.rendering import templates
from capsmith.scaffold.pins import installed_versions
from capsmith.spec import names
from capsmith.wheels.contents import capsmith_wheel, requirements

SPEC = "spec/capabilities.yaml"
OUT = "generated"

_TEMPLATES = Path(__file__).parent / "project"
_OWN_FOLDERS = {"spec", "generated", "tests", "vendor", "dist"}


def project_files(name: str) -> dict[str, bytes]:
    """Everything but the generated files, by path."""
    package = _package(name)
    wheel, content = capsmith_wheel()
    words = {
        "name": name,
        "package": package,
        "api": names.package(name),
        "env": names.snake(name).upper(),
        "pins": installed_versions([*requirements(), "mypy", "pytest"]),
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
    }
    environment = templates(str(_TEMPLATES))
    files = {
        template.removesuffix(".jinja").replace("PACKAGE", package): environment.get_template(template)
        .render(words)
        .encode()
        for template in environment.list_templates(["jinja"])
    }
    return files | {f"vendor/{wheel}": content}


def needed_commands() -> set[str]:
    """A project's command would overwrite one of these, since they are installed side by side."""
    own = metadata.distribution("capsmith").entry_points.select(group="console_scripts").names
    return own | {"activate", "capsmith", "mypy", "pip", "pytest", "python", "python3"}


def _package(name: str) -> str:
    """A service called `email` or `click` must not hide the module, or replace the package, of that name."""
    package = names.snake(name)
    taken = package in _OWN_FOLDERS or package in sys.stdlib_module_names or keyword.iskeyword(package)
    taken = taken or any(metadata.distributions(name=package))
    found = importlib.util.find_spec(package)
    # Any folder on the path, the project's own included, is found as a package without an origin.
    return f"{package}_service" if taken or (found and found.origin) else package
