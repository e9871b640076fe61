"""What each layer may import. Imports inside functions and under TYPE_CHECKING count too."""

import ast
import graphlib
import sys
from importlib.util import resolve_name

import pytest

from tests.support.paths import ROOT

PACKAGES = ["generator/capsmith", "kairo", "kairo/sdk/kairo_sdk"]

# Any layer may ask what a JSON Schema keyword means.
CHECKS = "capsmith.runtime.portable.checks capsmith.runtime.portable.patterns"
SPEC = "capsmith.runtime.portable capsmith.source capsmith.spec"
STORED = "capsmith.runtime kairo.storage kairo_api sqlalchemy"
# A module follows the longest name that it starts with, and may also import the standard library
# and its own layer.
ALLOWED = {
    "capsmith": "capsmith click",
    "capsmith.source": "yaml",
    "capsmith.runtime.portable": "anyio httpx2 pydantic pydantic_core",
    "capsmith.runtime": """
        capsmith.source anyio click httptools httpx2 jsonschema jwt mcp opentelemetry pydantic
        pydantic_core python_multipart typing_extensions uvicorn
    """,
    "capsmith.runtime.idempotency": "capsmith.runtime cryptography psycopg",
    "capsmith.spec": f"{SPEC} packaging",
    "capsmith.emit": """
        capsmith.parallel capsmith.runtime capsmith.source.diagnostics capsmith.source.gc_pause
        capsmith.spec datamodel_code_generator jinja2 packaging pydantic_core
    """,
    "capsmith.importer": f"{SPEC} jsonpath",
    "capsmith.diff": f"{SPEC} capsmith.emit capsmith.importer capsmith.runtime click",
    "capsmith.verify": f"{SPEC} capsmith.runtime anyio httpx2 mcp pydantic_core uvicorn",
    "capsmith.wheels": f"{SPEC} capsmith.emit capsmith.output capsmith.runtime hatchling",
    "capsmith.scaffold": f"{SPEC} capsmith.emit capsmith.wheels packaging",
    "kairo": f"{STORED} capsmith.diff capsmith.source kairo",
    "kairo.kernel": f"{CHECKS} jsonschema pydantic_core referencing yaml",
    "kairo.evaluation": "kairo.kernel",
    "kairo.catalogue": "capsmith.source kairo.yaml_entries pathlib",
    "kairo.declarations": f"""
        {CHECKS} capsmith.source kairo.catalogue kairo.folder kairo.kernel kairo.setting_keys
        kairo.evaluation kairo.yaml_entries jsonschema referencing
    """,
    "kairo.importing": """
        capsmith.importer.json_reader capsmith.source jinja2 kairo.declarations kairo.folder kairo.kernel
        kairo.yaml_entries
    """,
    "kairo.review": """
        capsmith.diff capsmith.source capsmith.spec click kairo.catalogue kairo.declarations kairo.folder
        kairo.kernel kairo.yaml_entries
    """,
    "kairo.storage": "alembic kairo_api platformdirs psycopg sqlalchemy",
    "kairo.sdk": "capsmith.wheels",
    "kairo_sdk": "kairo.evaluation kairo.kernel anthropic pydantic_core",
}
# Pure functions of their arguments: even the standard library's files, sockets and environment are out.
PURE = ("kairo.kernel", "kairo.evaluation", "kairo.catalogue")
INPUT_AND_OUTPUT = {"http", "os", "pathlib", "socket", "sqlite3", "subprocess", "urllib"}


def is_within(module, packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


@pytest.fixture(scope="module")
def imports():
    """Each module's imports, by the name of a module where it is ours."""
    names = {}
    for package in (ROOT / folder for folder in PACKAGES):
        for path in package.rglob("*.py"):
            names[path] = ".".join(path.relative_to(package.parent).with_suffix("").parts)
    modules = {name.removesuffix(".__init__") for name in names.values()}

    def imported(path):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), names[path].rpartition(".")[0])
                members = (f"{base}.{alias.name}" for alias in node.names)
                yield from (member if member in modules else base for member in members)

    return {name.removesuffix(".__init__"): set(imported(path)) for path, name in names.items()}


@pytest.mark.parametrize("layer", ALLOWED)
def test_a_layer_imports_only_what_it_may(imports, layer):
    inner = [other for other in ALLOWED if other.startswith(f"{layer}.")]
    modules = [module for module in imports if is_within(module, [layer]) and not is_within(module, inner)]
    standard = sys.stdlib_module_names - INPUT_AND_OUTPUT if layer in PURE else sys.stdlib_module_names
    allowed = {layer, *ALLOWED[layer].split(), *standard}
    assert modules
    assert [
        (module, name) for module in modules for name in imports[module] if not is_within(name, allowed)
    ] == []


def test_no_modules_import_each_other_in_a_circle(imports):
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" is imported by ".join(error.args[1]))


def test_the_prompt_kernel_knows_no_key_of_kairo():
    trees = [ast.parse(path.read_bytes()) for path in (ROOT / "kairo/kernel").glob("*.py")]
    texts = [str(node.value) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    assert texts
    assert [text for text in texts if "kairo." in text or "tenant" in text] == []
