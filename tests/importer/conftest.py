import json

import pytest
import yaml

from capsmith.importer import import_openapi


@pytest.fixture
def imported(tmp_path):
    """Imports a document made of these members. `written` is the spec as plain data."""

    def run(paths, schemas=None, version="3.1.0", **members):
        components = {"schemas": schemas or {}} | members.pop("components", {})
        info = {"title": "Zoo", "version": "1"}
        document = {"openapi": version, "info": info, "paths": paths, "components": components, **members}
        path = tmp_path / "openapi.json"
        path.write_text(json.dumps(document, indent=1))
        return Result(import_openapi(path))

    return run


class Result:
    def __init__(self, imported):
        self.spec = imported.spec
        self.written = yaml.load(imported.text, yaml.CSafeLoader)
        self.types = self.written.get("types", {})
        self.capabilities = self.written["capabilities"]
        self.only = next(iter(self.capabilities.values()))
        self.warnings = [f"{warning.code}: {warning.message}" for warning in imported.warnings]
