"""The wheel of a service's command line and MCP server, for customers: it only calls the server."""

from collections.abc import Iterator
from dataclasses import replace
from email.utils import quote

from capsmith.emit import emit_surfaces
from capsmith.emit.python_package import distribution_version
from capsmith.emit.readme import readme
from capsmith.emit.surfaces import python
from capsmith.runtime.mcp.table import TABLE_FILE, TYPES_FILE
from capsmith.runtime.search.catalogue import CATALOGUE_FILE
from capsmith.spec import names
from capsmith.spec.model import Service, Spec
from capsmith.spec.public import http_part, without_permissions
from capsmith.wheels.archive import write_wheel
from capsmith.wheels.contents import runtime_files, runtime_requirements

_PARTS = (
    *("__init__.py", "__main__.py", "_core/", "cli/", "errors.py", "models/", "operations/", "service.py"),
    *(CATALOGUE_FILE, TABLE_FILE, TYPES_FILE),
)
_RUNTIME = "_runtime"
_FIND_RUNTIME = f"""
import sys

# First, so that another version of Capsmith in this environment does not take its place.
sys.path.insert(0, f"{{__path__[0]}}/{_RUNTIME}")
"""


def cli_wheel(spec: Spec) -> tuple[str, bytes]:
    """The wheel's file name and content."""
    # Not the client's package, so that a customer can install both.
    package = f"{names.snake(spec.service.name)}_cli"
    spec = without_permissions(http_part(spec))
    service = replace(spec.service, package=package)
    generated = emit_surfaces(replace(spec, service=service))
    # Only here are the handlers dropped: in MCP's hints, a service without them is someone else's API.
    generated |= python.emit(replace(spec, service=replace(service, handlers=None)))
    generated[f"{package}/__init__.py"] += _FIND_RUNTIME

    parts = tuple(f"{package}/{part}" for part in _PARTS)
    files = {path: text.encode() for path, text in generated.items() if path.startswith(parts)}
    files[f"{package}/mcp/tools.json"] = generated["mcp/tools.json"].encode()
    files |= {f"{package}/{_RUNTIME}/{path}": content for path, content in runtime_files().items()}
    return write_wheel(
        service.packages.cli,
        distribution_version(service.version),
        files,
        metadata=_metadata(service),
        scripts={service.name: f"{package}.__main__:main"},
        readme=readme(spec, "cli"),
    )


def _metadata(service: Service) -> Iterator[tuple[str, str]]:
    packages = service.packages
    yield "Summary", " ".join(service.summary.split())
    yield "Description-Content-Type", "text/markdown"
    if packages.license:
        yield "License-Expression", packages.license
    if named := [author.name for author in packages.authors if not author.email]:
        yield "Author", ", ".join(named)
    if addressed := [
        f'"{quote(author.name)}" <{author.email}>' for author in packages.authors if author.email
    ]:
        yield "Author-email", ", ".join(addressed)
    yield from (("Project-URL", f"{label}, {url}") for label, url in packages.links)
    yield "Requires-Python", ">=3.11"
    yield from (("Requires-Dist", requirement) for requirement in runtime_requirements())
    yield "Provides-Extra", "jq"
    yield "Requires-Dist", "jq>=1.8; extra == 'jq'"
