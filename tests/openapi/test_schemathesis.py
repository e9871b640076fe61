"""Schemathesis with all of its checks. For a longer run, set FUZZ_EXAMPLES and FUZZ_SEED."""

import os
import subprocess
import sys
from pathlib import Path


def fuzz(url, token, folder, *options):
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", "--url", url),
        *("--checks", "all", "--exclude-checks", "positive_data_acceptance"),  # `checks` wraps this one.
        *("--header", f"Authorization: Bearer {token}", "--no-color", "--generation-database", "none"),
        *("--max-examples", os.environ.get("FUZZ_EXAMPLES", "5"), "--seed", os.environ.get("FUZZ_SEED", "1")),
        *("--suppress-health-check", "all", "--request-timeout", "60", *options),
    ]
    env = os.environ | {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("checks.py"))}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    assert done.returncode == 0


def test_the_bookshop(bookshop, tmp_path):
    with bookshop.serve() as url:
        fuzz(url, "clerk", tmp_path)
