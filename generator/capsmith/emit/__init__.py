"""Model to files. Emitters read the finished model and decide nothing."""

import importlib
import pkgutil
from functools import partial

from capsmith.emit import surfaces
from capsmith.parallel import run_in_parallel
from capsmith.source.gc_pause import gc_paused
from capsmith.spec.model import Spec

# It takes about as long as all the others together.
_SLOWEST = "python"


def emit_all(spec: Spec) -> dict[str, str]:
    """Return every generated file, by its path in the output folder."""
    with gc_paused():
        files = emit_surfaces(spec)
        # Not before the fork, which shares the time that its imports take.
        from capsmith.emit.python_package import package_files

        return dict(sorted((files | package_files(spec, files, emit_surfaces)).items()))


def emit_surfaces(spec: Spec) -> dict[str, str]:
    others = [surface.name for surface in pkgutil.iter_modules(surfaces.__path__) if surface.name != _SLOWEST]
    first, second = run_in_parallel(partial(_emit, spec, [_SLOWEST]), partial(_emit, spec, others))
    return first | second


def _emit(spec: Spec, names: list[str]) -> dict[str, str]:
    files: dict[str, str] = {}
    for name in names:
        files |= importlib.import_module(f"{surfaces.__name__}.{name}").emit(spec)
    return files
