"""The `pyproject.toml` that ships the generated package to customers, who must see nothing private.

It lists the files to ship one by one. Where the server's version of one says too much, the customers'
version is written to `python-client/`, and takes its place in the wheel.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress

from packaging.version import InvalidVersion, Version

from capsmith.emit.python_source import docstring
from capsmith.emit.rendering import NOTICE, json_text, templates
from capsmith.emit.surfaces import python
from capsmith.emit.surfaces.python_readme import OVERLAY
from capsmith.runtime.service import SHARED_FILES
from capsmith.spec.model import Spec
from capsmith.spec.public import http_part, without_permissions


def package_files(
    spec: Spec, files: Mapping[str, str], emit_surfaces: Callable[[Spec], dict[str, str]]
) -> dict[str, str]:
    """`files` is what `emit_surfaces` gave for the whole spec."""
    public, package = http_part(spec), spec.service.package
    hides_capabilities = len(public.capabilities) < len(spec.capabilities)
    if spec.service.handlers is None:
        # No project lies round this package, so it brings the command too.
        source = emit_surfaces(public) if hides_capabilities else dict(files)
        if spec.roles and not hides_capabilities:
            from capsmith.emit.surfaces import openapi

            source |= python.root_module(public) | openapi.emit(public)
        shipped = {path: text for path, text in source.items() if path.startswith(f"{package}/")}
        shared = {path: source[path] for path in SHARED_FILES}
    else:
        source = python.emit(public) if hides_capabilities else dict(files)
        parts = tuple(f"{package}/{part}" for part in python.CLIENT_PARTS)
        shipped = {path: text for path, text in source.items() if path.startswith(parts)}
        shipped |= python.operation_tables(without_permissions(public))
        shipped[f"{package}/__init__.py"] = f"# {NOTICE}\n{docstring(spec.service.summary)}\n"
        shared = {}
    differing = {path: text for path, text in (shipped | shared).items() if files.get(path) != text}

    def place(path: str) -> str:
        return f"{OVERLAY}/{path}" if path in differing else path

    environment = templates("python", toml=lambda text: json_text(text).rstrip())
    project = environment.get_template("pyproject.toml.jinja").render(
        service=spec.service,
        version=distribution_version(spec.service.version),
        overlay=OVERLAY,
        modules=[place(path) for path in sorted(shipped)],
        shared={place(path): f"{package}/{path}" for path in shared},
    )
    return {place(path): text for path, text in differing.items()} | {"pyproject.toml": project}


def distribution_version(version: str) -> str:
    """A version that Python's packaging accepts; a spec's may be any text."""
    with suppress(InvalidVersion):
        if (parsed := Version(version)).is_prerelease:
            return str(parsed)
    if re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", version):
        return str(Version(version.replace("-", ".")))
    release = re.match(r"v?([0-9]+(?:\.[0-9]+)*)?(.*)", version, re.DOTALL)
    assert release
    label = ".".join(re.findall("[A-Za-z0-9]+", release[2]))
    return (release[1] or "0") + (f"+{label}" if label else "")
