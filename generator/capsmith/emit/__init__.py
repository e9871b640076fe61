"""Model to files. Emitters read the finished model and decide nothing."""

import importlib
import pkgutil

from capsmith.emit import surfaces
from capsmith.spec.model import Spec


def emit_all(spec: Spec) -> dict[str, str]:
    """Return every generated file, by its path in the output folder."""
    files: dict[str, str] = {}
    for surface in pkgutil.iter_modules(surfaces.__path__):
        files |= importlib.import_module(f"{surfaces.__name__}.{surface.name}").emit(spec)
    return dict(sorted(files.items()))
