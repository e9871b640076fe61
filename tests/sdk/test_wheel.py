"""The SDK installs alone, with none of the server's code or libraries."""

import re
import subprocess
import sys
from importlib import metadata

from tests.support.paths import ROOT

SCRIPT = """
import sys
sys.path[:0] = sys.argv[1:]
from kairo_sdk import Kairo
kairo = Kairo()
kairo.wait_until_fresh(60)
print(kairo.render("schema", {"n": 3}).text)
"""


def test_it_renders_with_only_what_its_wheel_requires(site, tmp_path):
    install = ["pip", "install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run([sys.executable, "-m", *install, "--target", tmp_path, ROOT / "kairo/sdk"], check=True)
    assert {path.name.partition("-")[0] for path in tmp_path.iterdir()} == {"kairo_sdk"}
    [installed] = metadata.distributions(path=[str(tmp_path)])
    needed = list(installed.requires)
    for requirement in needed:
        if "extra ==" not in requirement:
            library = metadata.distribution(re.match(r"[\w.-]+", requirement)[0])
            needed += library.requires or []
            for top in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
                if not (tmp_path / top).exists():
                    (tmp_path / top).symlink_to(library.locate_file(top))
    assert not re.search(
        "capsmith|kairo|sqlalchemy|uvicorn|yaml", " ".join(installed.requires), re.IGNORECASE
    )
    env = {"KAIRO_URL": site.server, "KAIRO_TOKEN": site.tokens["acme"]}
    command = [sys.executable, "-I", "-S", "-c", SCRIPT, tmp_path]
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("3\n", "")
