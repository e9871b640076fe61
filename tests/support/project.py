"""A service generated into a temporary folder, and used as its owner would use it."""

import importlib
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from capsmith.emit import emit_all
from capsmith.output import OutputFolder
from capsmith.spec import load_spec
from tests.support.servers import serving


class Project:
    def __init__(self, folder, spec, handlers=None, env=None):
        """`spec` is text or a path. `handlers` is {module: source}, or a folder of modules."""
        self.folder = Path(folder)
        self.generated = self.folder / "generated"
        self.spec_path = self.folder / "spec" / "capabilities.yaml"
        self.write(self.spec_path, spec.read_text("utf-8") if isinstance(spec, Path) else spec)
        self.spec = load_spec(self.spec_path)
        self.package = self.spec.service.package
        OutputFolder(self.generated, emit_all(self.spec)).update()
        if isinstance(handlers, Path):
            handlers = {path.stem: path.read_text("utf-8") for path in handlers.glob("*.py")}
        if handlers is not None:
            words = self.spec.service.handlers.split(".")
            for depth in range(len(words)):
                self.write(Path(*words[: depth + 1], "__init__.py"), "")
            for module, source in handlers.items():
                self.write(Path(*words, f"{module}.py"), source)
        self.env = os.environ | {"PYTHONPATH": f"{self.generated}{os.pathsep}{self.folder}"} | (env or {})
        self.command = [sys.executable, "-m", self.package]

    def write(self, path, text):
        path = self.folder / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), "utf-8")
        return path

    def execute(self, *command, env=None, **options):
        options = {"capture_output": True, "text": True, "timeout": 300, "cwd": self.folder} | options
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(list(map(str, command)), env=self.env | (env or {}), **options)

    def run(self, *arguments, **options):
        """Run the service's own command line."""
        return self.execute(*self.command, *arguments, **options)

    def capsmith(self, *arguments, **options):
        return self.execute(sys.executable, "-m", "capsmith", *arguments, **options)

    def python(self, code, **options):
        """Run code in a process of its own, and return what it printed."""
        result = self.execute(sys.executable, "-c", dedent(code), **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def serve(self, *arguments, env=None):
        return serving([*self.command, "serve", *arguments], self.env | (env or {}), self.folder)

    def module(self, name=""):
        """Import from the generated package into this process. Each spec needs its own service name."""
        for folder in map(str, (self.generated, self.folder)):
            if folder not in sys.path:
                sys.path.append(folder)
        importlib.invalidate_caches()
        return importlib.import_module(f"{self.package}.{name}".rstrip("."))
