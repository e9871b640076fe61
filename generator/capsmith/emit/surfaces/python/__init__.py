"""The generated Python package: models, errors, tables, the client and the handlers' contract."""

import re
from pathlib import Path

from capsmith.emit.python_source import docstring, import_from, literal, wrapped, wrapped_tuple
from capsmith.emit.rendering import NOTICE, json_text, templates
from capsmith.emit.surfaces.python.client import client_files
from capsmith.emit.surfaces.python.contract import contract_file
from capsmith.emit.surfaces.python.errors import errors_file
from capsmith.emit.surfaces.python.models import model_files
from capsmith.emit.surfaces.python.operations import operation_files
from capsmith.runtime import portable
from capsmith.runtime.service import FORMAT
from capsmith.spec.model import Spec


def emit(spec: Spec) -> dict[str, str]:
    environment = templates(
        "python", literal=literal, docstring=docstring, toml=lambda text: json_text(text).rstrip()
    )
    environment.globals.update(
        spec=spec, service=spec.service, import_from=import_from, wrapped=wrapped, wrapped_tuple=wrapped_tuple
    )
    modules = {
        **{
            name: environment.get_template(f"{name}.jinja").render(format=FORMAT)
            for name in ("__init__.py", "asgi.py", "routes.py", "service.py")
        },
        **model_files(spec, environment),
        **errors_file(spec, environment),
        **operation_files(spec, environment),
        **client_files(spec, environment),
        **contract_file(spec, environment),
        **{f"_core/{path.name}": path.read_text("utf-8") for path in Path(portable.__path__[0]).glob("*.py")},
    }
    package = spec.service.package
    project = environment.get_template("pyproject.toml.jinja")
    return {f"{package}/{path}": f"# {NOTICE}\n{text}" for path, text in modules.items()} | {
        f"{package}/py.typed": "",
        "pyproject.toml": project.render(version=_distribution_version(spec.service.version)),
    }


def _distribution_version(version: str) -> str:
    """A version that Python's packaging accepts; a spec's may be any text."""
    release = re.match(r"v?([0-9]+(?:\.[0-9]+)*)?(.*)", version, re.DOTALL)
    assert release
    label = ".".join(re.findall("[A-Za-z0-9]+", release[2]))
    return (release[1] or "0") + (f"+{label}" if label else "")
