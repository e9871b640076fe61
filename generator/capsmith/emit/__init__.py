"""Model to files. Emitters read the finished model and decide nothing."""

import importlib
import pkgutil
from functools import partial

from capsmith.emit import surfaces
from capsmith.parallel import run_in_parallel
from capsmith.source.gc_pause import gc_paused
from capsmith.spec.model import Spec

# Started first, so that both cores finish together.
_SLOWEST = ["python", "mcp", "typescript", "cockpit", "reference", "cli"]


def emit_all(spec: Spec) -> dict[str, str]:
    """Return every generated file, by its path in the output folder."""
    with gc_paused():
        files = emit_surfaces(spec)
        # Not before the fork, which shares the time that its imports take.
        from capsmith.emit.python_package import package_files

        return dict(sorted((files | package_files(spec, files, emit_surfaces)).items()))


def emit_surfaces(spec: Spec) -> dict[str, str]:
    names = dict.fromkeys([*_SLOWEST, *(surface.name for surface in pkgutil.iter_modules(surfaces.__path__))])
    emitted = run_in_parallel([partial(_emit, spec, name) for name in names])
    return {path: text for files in emitted for path, text in files.items()}


def _emit(spec: Spec, surface: str) -> dict[str, str]:
    files: dict[str, str] = importlib.import_module(f"{surfaces.__name__}.{surface}").emit(spec)
    return files
