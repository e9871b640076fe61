"""Schemathesis with all of its checks. For a longer run, set FUZZ_EXAMPLES and FUZZ_SEED."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.paths import ROOT
from tests.support.site import Site


def fuzz(url, token, folder, *options):
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", "--url", url),
        *("--exclude-checks", "positive_data_acceptance"),  # All run by default, and `checks` wraps this one.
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


WORKSHOP_EXCEPTIONS = """
# `Allow` at /echo/list rightly includes the PATCH of /echo/{name}.
[checks.allow_header_conformance]
enabled = false

# What it sends in place of a file arrives as some bytes, and any bytes are a file.
[[operations]]
include-operation-id = "files.attach"
checks.negative_data_rejection.enabled = false
"""


def test_files_headers_and_unions(workshop, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(WORKSHOP_EXCEPTIONS)
    # Left out: handlers that fail, wait or never end on purpose, and a record in a URL-encoded form, which
    # Schemathesis sends flattened although the document says that it is JSON.
    chosen = r"echo\.(values|names|located|patch|list)|files\..*"
    with workshop.serve() as url:
        fuzz(url, "master", tmp_path, "--include-operation-id-regex", chosen)


def test_kairo(tmp_path):
    with Site(tmp_path / "site") as site:
        shutil.copytree(ROOT / "share", site.share, dirs_exist_ok=True)
        site.sync()
        token = site.member("owner", "north", role="tenant_admin", portal_role="portal_admin")
        with site.serve() as url:
            # Signing out would turn the rest of the run into refusals.
            fuzz(url, token, tmp_path, "--exclude-operation-id", "sessions.sign_out")
        assert site.call("me.entitlements", token)
