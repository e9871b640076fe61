"""Schemathesis with all of its checks. For a longer run, set FUZZ_EXAMPLES and FUZZ_SEED."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.paths import ROOT
from tests.support.site import Site


def fuzz(url, token, folder, *options, stand_ins=None):
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", "--url", url),
        *(
            "--exclude-checks",
            "positive_data_acceptance,not_a_server_error",
        ),  # All run by default, and `checks` wraps these two.
        *("--header", f"Authorization: Bearer {token}", "--no-color", "--generation-database", "none"),
        *("--max-examples", os.environ.get("FUZZ_EXAMPLES", "5"), "--seed", os.environ.get("FUZZ_SEED", "1")),
        *("--suppress-health-check", "all", "--request-timeout", "60", *options),
    ]
    env = os.environ | {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("checks.py"))}
    env["FUZZ_STAND_INS"] = json.dumps(stand_ins or {})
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
        site.member("spare", "south")
        [own], [spare] = (
            site.items("sessions.list", email=f"{name}@example.com") for name in ("owner", "spare")
        )
        stand_ins = {"owner@example.com": "spare@example.com", "north": "south", own["id"]: spare["id"]}
        with site.serve() as url:
            fuzz(url, token, tmp_path, "--exclude-operation-id", "sessions.sign_out", stand_ins=stand_ins)
        assert site.call("me.entitlements", token), "the run locked itself out"
