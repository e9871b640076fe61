"""A service's wheel, on a machine that has only the libraries which that wheel asks for."""

import ast
import email
import getpass
import json
import re
import shutil
import sys
import zipfile
from importlib import metadata

from packaging.utils import canonicalize_name

from capsmith.scaffold.pins import installed_versions
from capsmith.wheels.contents import runtime_files, runtime_requirements
from tests.support.docs import Reader
from tests.support.paths import BIN, CASES

UNWANTED = {"alembic", "black", "capsmith", "datamodel-code-generator", "jinja2", "sqlalchemy"}
TOOLS = """curl -s -H 'Authorization: Bearer t' -H 'Accept: application/json, text/event-stream' \
  --json '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}'"""


def test_the_runtime_imports_nothing_that_a_service_lacks():
    files = runtime_files()
    own = {path.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for path in files}
    extras = [one.partition(";")[0] for one in metadata.requires("capsmith") if "extra ==" in one]
    libraries = installed_versions(runtime_requirements()).keys()
    optional = installed_versions(extras).keys() - UNWANTED
    providers = metadata.packages_distributions()

    def provided(module, by):
        top = module.partition(".")[0]
        if top == "capsmith":
            return module in own
        return top in sys.stdlib_module_names or bool(
            by & set(map(canonicalize_name, providers.get(top, ())))
        )

    missing = []
    for path in (path for path in files if path.endswith(".py")):
        tree = ast.parse(files[path])
        for node in ast.walk(tree):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom) and not node.level:
                modules = [node.module]
            # An optional library is imported only where it is used.
            available = libraries if node in tree.body else libraries | optional
            missing += [(path, module) for module in modules if not provided(module, available)]
    assert missing == []
    assert not libraries & UNWANTED


def test_the_dockerfiles_steps_give_a_service_that_needs_no_checkout(new_environment, tmp_path):
    """Each stage is a folder here, and the first one is gone when the second runs."""
    build, image = tmp_path / "build", tmp_path / "image"
    tools = new_environment("base", only=["hatchling", "pip"])
    libraries = new_environment("libraries", only=runtime_requirements())
    with Reader(tmp_path, tools) as reader:
        reader.run(f"{BIN}/capsmith init shop")
        stage = None
        for word, rest in re.findall(r"^([A-Z]+) (.*)", (tmp_path / "shop/Dockerfile").read_text(), re.M):
            # A virtual environment cannot move, so the stages share /opt.
            rest = re.sub(r"(?<![\w.])/(opt|data)\b", rf"{image}/\1", rest)
            if word == "FROM":
                stage = image if stage else build
                reader.run(f"cd {tmp_path} && rm -rf {build} && mkdir -p {stage}")
            elif word == "WORKDIR":
                reader.run(f"mkdir -p {stage}{rest} && cd {stage}{rest}")
            elif word == "COPY" and rest == ". .":
                reader.run(f"mv {tmp_path}/shop/* .")
            elif word == "COPY":
                assert rest.split() == ["--from=build", f"{image}/opt/venv", f"{image}/opt/venv"]
            elif word == "RUN":
                reader.run(rest.replace("nobody", getpass.getuser()))
                if " venv " in rest:  # Stands in for the index.
                    [packages] = image.glob("opt/venv/lib/*/site-packages")
                    (packages / "index.pth").write_text(libraries["LIBRARIES"])
            elif word == "ENV":
                reader.run(f"export {rest}")
            elif word == "CMD":
                serve = " ".join(json.loads(rest)).replace("0.0.0.0", "127.0.0.1")

        assert not list(tmp_path.glob("*/**/vendor/*.whl"))
        reader.run("shop notes add --title Tea", '"title": "Tea"')
        reader.run("python -c 'import capsmith.runtime, shop.handlers.notes'")
        for module in ("capsmith.emit", "kairo", "jinja2"):
            reader.run(f"python -c 'import {module}'  # exit 1", "No module named")
        reader.run(f"SHOP_TOKENS=t=reader {serve} &")
        url = f"http://127.0.0.1:{reader.port}"
        reader.run(f"curl -s -H 'Authorization: Bearer t' {url}/api/notes/1", '"title": "Tea"')
        reader.run(f"curl -s {url}/openapi.json", '"/api/notes"')
        reader.run(f"curl -sL {url}/cockpit", "<html")
        reader.run(f"{TOOLS} {url}/mcp", "notes_list")
    assert (image / "data/shop.sqlite").is_file()


def test_a_project_that_requires_its_vendored_wheel_upgrades_as_the_docs_say(new_environment, tmp_path):
    with Reader(tmp_path, new_environment("notebook/.venv")) as reader:
        reader.run(f"{BIN}/capsmith init notebook && cd notebook")
        reader.run("rm Dockerfile .dockerignore constraints.txt hatch_build.py && : > vendor/*.whl")
        shutil.copytree(CASES / "project_to_upgrade", tmp_path / "notebook", dirs_exist_ok=True)
        reader.run(f'capsmith() {{ {BIN}/capsmith "$@"; }}')
        reader.follow("docs/upgrading.md")
    [built] = (tmp_path / "notebook/dist").iterdir()
    with zipfile.ZipFile(built) as wheel:
        about = email.message_from_bytes(wheel.read("notebook-0.1.0.dist-info/METADATA"))
        assert {"notebook_api/openapi.json", "notebook.libs/capsmith/runtime/executor.py"} <= {
            *wheel.namelist()
        }
    needs = [one for one in about.get_all("Requires-Dist") if "extra ==" not in one]
    assert installed_versions(needs) == installed_versions(runtime_requirements())
    assert not any("file:" in one for one in needs)
