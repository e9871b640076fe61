"""Which of this distribution's files and libraries a project needs, and which a running service needs."""

import re
from collections.abc import Iterator
from importlib import metadata, resources
from importlib.resources.abc import Traversable

from capsmith.wheels.archive import write_wheel

_RUNTIME = {"__init__.py", "py.typed", "runtime", "source"}
# The server uses uvloop where it is installed, but it would be a fifth of a service's size.
_ONLY_FOR_KAIRO = {"alembic", "platformdirs", "sqlalchemy", "uvloop"}
_ONLY_FOR_THE_GENERATOR = {"datamodel-code-generator", "jinja2", "packaging", "python-jsonpath"}


def capsmith_wheel() -> tuple[str, bytes]:
    """The running Capsmith without Kairo, for a project's `vendor/`."""
    return write_wheel(
        "capsmith",
        metadata.version("capsmith"),
        dict(_files(resources.files("capsmith"), "capsmith")),
        metadata=[("Requires-Python", ">=3.11"), *(("Requires-Dist", one) for one in requirements())],
        scripts={"capsmith": "capsmith.__main__:main"},
    )


def runtime_files() -> dict[str, bytes]:
    files = _files(resources.files("capsmith"), "capsmith")
    return {path: content for path, content in files if path.split("/")[1] in _RUNTIME}


def requirements() -> list[str]:
    """Those of the generator and the runtime."""
    declared = metadata.requires("capsmith") or []
    return [one for one in declared if "extra ==" not in one and _library(one) not in _ONLY_FOR_KAIRO]


def runtime_requirements() -> list[str]:
    return [one for one in requirements() if _library(one) not in _ONLY_FOR_THE_GENERATOR]


def _library(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement, maxsplit=1)[0].lower()


def _files(entry: Traversable, path: str) -> Iterator[tuple[str, bytes]]:
    if entry.is_file():
        yield path, entry.read_bytes()
    elif entry.name != "__pycache__":
        for child in entry.iterdir():
            yield from _files(child, f"{path}/{child.name}")
