"""First drafts of the handlers that are missing. These files are the user's, so lines are only ever added."""

import ast
import symtable
from importlib.util import decode_source
from pathlib import Path

from capsmith.emit.python_source import docstring, import_from, literal, wrapped
from capsmith.emit.surfaces.python.annotations import PLAIN_TYPES, Annotations, import_block
from capsmith.spec.model import Capability, Group, Spec
from capsmith.spec.python_names import python_name

_STANDARD = PLAIN_TYPES | {"Iterator": ("collections.abc", "Iterator")}


def add_stubs(spec: Spec, root: Path, package: str) -> dict[Path, list[str]]:
    """Return the names added to each file. Raises `SyntaxError`, before any change, for a broken module."""
    folder = root.joinpath(*package.split("."))
    edits = {}
    for group in spec.groups.values():
        as_package = folder / python_name(group) / "__init__.py"
        path = as_package if as_package.exists() else folder / f"{python_name(group)}.py"
        edits[path] = _completed(spec, group, path)
    folder.mkdir(parents=True, exist_ok=True)
    for parent in [folder, *folder.parents][: package.count(".") + 1]:
        if not (parent / "__init__.py").exists():
            (parent / "__init__.py").touch()
    for path, (content, added) in edits.items():
        if added:
            partial = path.with_suffix(".partial")
            partial.write_bytes(content)
            partial.replace(path.resolve())
    return {path: added for path, (_, added) in edits.items() if added}


class _Names(Annotations):
    """Annotations by bare names, with the module that each comes from."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.modules = {"Context": "capsmith.runtime"}

    def use(self, name: str) -> str:
        if name == "File":
            return self.model(name)
        module, name = _STANDARD.get(name, ("", name))
        if module:
            self.modules[name] = module
        return name

    def model(self, class_name: str) -> str:
        if class_name in ("Context", "Decimal", "Iterator"):
            self.modules["models"] = self.spec.service.package
            return f"models.{class_name}"
        self.modules[class_name] = f"{self.spec.service.package}.models"
        return class_name

    def imports(self, bound: set[str]) -> str:
        by_module: dict[str, list[str]] = {}
        for name, module in sorted(self.modules.items(), key=lambda pair: pair[1]):
            if name not in bound:
                by_module.setdefault(module, []).append(name)
        standard = {module for module, _ in _STANDARD.values()}
        return import_block(
            [import_from(module, names) for module, names in by_module.items() if module in standard],
            [import_from(module, names) for module, names in by_module.items() if module not in standard],
        )


def _completed(spec: Spec, group: Group, path: Path) -> tuple[bytes, list[str]]:
    content = path.read_bytes() if path.exists() else b""
    tree = ast.parse(content, path)
    symbols = symtable.symtable(decode_source(content), str(path), "exec").get_symbols()
    bound = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    missing = [capability for capability in group.capabilities if capability.handler not in bound]
    names = _Names(spec)
    stubs = "".join(f"\n\n{_stub(names, capability)}" for capability in missing)
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    lines = (content if not content or content.endswith(b"\n") else content + newline).splitlines(
        keepends=True
    )
    if imports := names.imports(bound):
        lines.insert(_end_of_imports(tree, len(lines)), f"{imports}\n".encode().replace(b"\n", newline))
    return b"".join(lines) + stubs.encode().replace(b"\n", newline), [one.handler for one in missing]


def _end_of_imports(tree: ast.Module, line_count: int) -> int:
    end = 0 if tree.body else line_count
    for at, node in enumerate(tree.body):
        if not isinstance(node, ast.Import | ast.ImportFrom) and (at or ast.get_docstring(tree) is None):
            # With no import yet: below any comments, and above a definition's decorators.
            return end or min(one.lineno for one in (node, *getattr(node, "decorator_list", ()))) - 1
        end = node.end_lineno or node.lineno
    return end


def _stub(names: _Names, capability: Capability) -> str:
    result = "None" if capability.output is None else names.of(capability.output)
    if capability.shape == "stream":
        result = f"{names.use('Iterator')}[{result}]"
    arguments = ["ctx: Context", f"request: {names.model(capability.input_name)}"]
    return (
        f"{wrapped(f'def {capability.handler}(', arguments, f') -> {result}:')}\n"
        f"    {docstring(capability.summary, 4)}\n"
        f"    raise NotImplementedError({literal(f'{capability.name} is not written yet')})\n"
    )
