"""The generated Python package: models, errors, tables, the client and the handlers' contract."""

from pathlib import Path

import jinja2

from capsmith.emit.python_source import docstring, import_from, literal, wrapped, wrapped_tuple
from capsmith.emit.rendering import NOTICE, templates
from capsmith.emit.surfaces.python.client import client_files
from capsmith.emit.surfaces.python.contract import contract_file
from capsmith.emit.surfaces.python.errors import errors_file
from capsmith.emit.surfaces.python.events import event_files
from capsmith.emit.surfaces.python.models import model_files
from capsmith.emit.surfaces.python.operations import operation_files
from capsmith.runtime import portable
from capsmith.runtime.service import FORMAT
from capsmith.spec.model import Spec
from capsmith.spec.python_names import python_name

# What the client imports, beside the tables of operations.
CLIENT_PARTS = ("_core/", "client/", "errors.py", "events.py", "models/", "py.typed")


def emit(spec: Spec) -> dict[str, str]:
    environment = _environment(spec)
    modules = {
        **{
            name: environment.get_template(f"{name}.jinja").render()
            for name in ("asgi.py", "routes.py", "service.py")
        },
        **model_files(spec, environment),
        **errors_file(spec, environment),
        **event_files(spec, environment),
        **client_files(spec, environment),
        **contract_file(spec, environment),
        **{f"_core/{path.name}": path.read_text("utf-8") for path in Path(portable.__path__[0]).glob("*.py")},
    }
    if not spec.events:
        del modules["_core/events.py"]
    marker = {f"{spec.service.package}/py.typed": ""}
    return root_module(spec) | _in_package(spec, modules) | operation_tables(spec) | marker


def root_module(spec: Spec) -> dict[str, str]:
    template = _environment(spec).get_template("__init__.py.jinja")
    return _in_package(spec, {"__init__.py": template.render(format=FORMAT)})


def operation_tables(spec: Spec) -> dict[str, str]:
    return _in_package(spec, operation_files(spec, _environment(spec)))


def _environment(spec: Spec) -> jinja2.Environment:
    environment = templates("python", python_name=python_name, literal=literal, docstring=docstring)
    environment.globals.update(
        spec=spec, service=spec.service, import_from=import_from, wrapped=wrapped, wrapped_tuple=wrapped_tuple
    )
    return environment


def _in_package(spec: Spec, modules: dict[str, str]) -> dict[str, str]:
    return {f"{spec.service.package}/{path}": f"# {NOTICE}\n{text}" for path, text in modules.items()}
