"""The hatchling hook that makes a project's wheel stand alone."""

import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

from capsmith.output import MANIFEST
from capsmith.runtime.service import SHARED_FILES
from capsmith.wheels.contents import runtime_files, runtime_requirements


class BundleRuntime(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # In a folder of its own, so that removing this wheel never takes a file of Capsmith, or of another
        # service, with it. The .pth file puts that folder on the path.
        folder = f"{self.metadata.core.name.replace('-', '_')}.libs"
        files = {f"{folder}/{path}": content for path, content in runtime_files().items()}
        files[f"{folder}.pth"] = f"{folder}\n".encode()
        self._scratch = tempfile.TemporaryDirectory()
        for path, content in files.items():
            copy = Path(self._scratch.name, path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            build_data["force_include"][str(copy)] = path
        build_data["dependencies"] += runtime_requirements()

        if version != "editable":  # That reads these files in place.
            for package in map(Path, self.build_config.packages):
                if Path(self.root, package.parent, MANIFEST).exists():
                    for name in SHARED_FILES:
                        build_data["force_include"][str(package.parent / name)] = f"{package.name}/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
