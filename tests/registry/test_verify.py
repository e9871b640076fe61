import subprocess
import sys

from tests.support.paths import ROOT


def test_the_specs_examples_pass_on_scratch_storage(laptop):
    untouched = laptop.folder / "untouched.db"
    env = laptop.env | {"KAIRO_DATABASE_URL": f"sqlite:///{untouched}"}
    command = [sys.executable, "-m", "capsmith", "verify", "--writes"]
    result = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert not untouched.exists()
    assert not laptop.default_file.exists()
