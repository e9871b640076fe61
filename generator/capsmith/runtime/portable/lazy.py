"""A package whose modules load on first use."""

import sys
from collections.abc import Mapping, Sequence
from importlib import import_module


def export_lazily(package: str, names: Mapping[str, Sequence[str]]) -> None:
    """Give the package the names of its modules, each imported when it is first asked for."""
    namespace = vars(sys.modules[package])
    module_of = {name: module for module, own in names.items() for name in own}

    def find(name: str) -> object:
        if name not in module_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        found = namespace[name] = getattr(import_module(f"{package}.{module_of[name]}"), name)
        return found

    namespace.update(__getattr__=find, __all__=[*module_of], __dir__=lambda: [*namespace, *module_of])
