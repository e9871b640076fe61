import ast

import pytest

from tests.support.paths import ROOT

BUILD_TIME = tuple(f"capsmith.{name}" for name in ("spec", "emit", "diff", "importer", "commands", "output"))
STORAGE_AND_NETWORK = (
    *(
        "sqlalchemy",
        "sqlite3",
        "socket",
        "http",
        "urllib",
        "httpx2",
        "python_multipart",
        "capsmith.runtime",
        "kairo_api",
    ),
    *(f"kairo.{name}" for name in ("storage", "registry", "identity", "logs", "handlers", "installation")),
)
# Any layer may ask what a JSON Schema keyword means.
SHARED_CHECKS = ("capsmith.runtime.portable.checks.", "capsmith.runtime.portable.patterns.")
RULES = {
    "generator/capsmith": ("kairo", "kairo_api"),
    "generator/capsmith/runtime": (*BUILD_TIME, "jinja2", "datamodel_code_generator"),
    "generator/capsmith/runtime/portable": ("capsmith", "python_multipart", "click", "mcp", "yaml"),
    "generator/capsmith/source": (*BUILD_TIME, "capsmith.runtime"),
    "generator/capsmith/spec": ("capsmith.emit", "capsmith.diff", "capsmith.importer"),
    "kairo/catalogue": (*STORAGE_AND_NETWORK, "kairo.kernel", "os"),
    "kairo/evaluation": (*STORAGE_AND_NETWORK, "capsmith", "kairo.catalogue", "kairo.declarations"),
    "kairo/kernel": (
        *STORAGE_AND_NETWORK,
        "capsmith",
        "kairo.catalogue",
        "kairo.declarations",
        "os",
        "pathlib",
    ),
    "generator/capsmith/emit": ("yaml", "capsmith.source.yaml"),
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(("folder", "forbidden"), RULES.items())
def test_a_layer_imports_nothing_from_above(folder, forbidden):
    modules = list((ROOT / folder).rglob("*.py"))
    prefixes = tuple(f"{name}." for name in forbidden)
    assert modules
    assert [
        (path.name, name)
        for path in modules
        for name in imported(path)
        if f"{name}.".startswith(prefixes) and not name.startswith(SHARED_CHECKS)
    ] == []


def test_the_prompt_kernel_knows_no_key_of_kairo():
    trees = [ast.parse(path.read_bytes()) for path in (ROOT / "kairo/kernel").glob("*.py")]
    texts = [str(node.value) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    assert texts
    assert [text for text in texts if "kairo." in text or "tenant" in text] == []
