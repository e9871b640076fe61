"""Runs the official MCP conformance suite's scenarios for what Capsmith offers: `make conformance`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2

from tests.support.paths import ROOT
from tests.support.project import Project

HERE = Path(__file__).parent
TOOLS = ROOT / ".tools" / "conformance"
SUITE = "@modelcontextprotocol/conformance@0.2.0-alpha.12"
NODE = 22

BOTH = [
    "tools-list",
    "tools-call-simple-text",
    "tools-call-image",
    "tools-call-error",
    "tools-call-with-progress",
    "prompts-list",
    "prompts-get-simple",
    "prompts-get-with-args",
    "dns-rebinding-protection",
]
SCENARIOS = {
    "2026-07-28": [
        *BOTH,
        "server-stateless",
        "caching",
        "http-header-validation",
        "server-sse-multiple-streams",
    ],
    "2025-11-25": [*BOTH, "server-initialize", "ping"],
}
# Checks inside those scenarios that need something else, and what that is.
NOT_OFFERED = {
    "sep-2575-server-rejects-undeclared-capability": "a tool that needs a capability of the client",
    "sep-2575-missing-capability-http-400": "a tool that needs a capability of the client",
    "sep-2575-http-server-no-independent-requests-on-stream": "a tool that asks for more than a yes",
    "sep-2575-server-no-log-without-loglevel": "logging",
    "sep-2549-resources-list-caching-hints": "resources",
    "sep-2549-resources-templates-list-caching-hints": "resources",
}


def has_node():
    if not shutil.which("node"):
        return False
    version = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout
    return int(version.removeprefix("v").partition(".")[0]) >= NODE


def install():
    os.environ["PATH"] = f"{TOOLS / 'node/bin'}{os.pathsep}{os.environ['PATH']}"
    if not has_node():
        if not shutil.which("micromamba"):
            sys.exit(
                f"The suite needs Node.js {NODE} or later. Put it on the path, or micromamba to fetch it."
            )
        options = ["--quiet", "--yes", "--prefix", TOOLS / "node", "--channel", "conda-forge"]
        subprocess.run(["micromamba", "create", *options, f"nodejs={NODE}"], check=True)
    subprocess.run(
        ["npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", TOOLS, SUITE], check=True
    )


def run(url, revision, scenario):
    """The scenario's checks, as the suite records them."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--url", url, "--spec-version", revision, "--scenario", scenario, "--output-dir", folder]
        done = subprocess.run(
            [TOOLS / "node_modules/.bin/conformance", "server", *options], capture_output=True, text=True
        )
        checks = [
            check for path in Path(folder).rglob("checks.json") for check in json.loads(path.read_bytes())
        ]
    if not checks:
        sys.exit(f"{scenario} did not run:\n{done.stdout}{done.stderr}")
    return checks


def report(title, checks):
    """Print the scenario's line, and say whether it passed."""
    judged = [check for check in checks if check["id"] not in NOT_OFFERED]
    passed = sum(check["status"] == "SUCCESS" for check in judged)
    failed = [check for check in judged if check["status"] in ("FAILURE", "WARNING")]
    print(f"{'ok  ' if passed and not failed else 'FAIL'} {title}: {passed} of {passed + len(failed)} checks")
    for check in failed:
        print(f"       {check['id']}: {check.get('errorMessage') or check['description']}")
    for check in checks:
        if check["id"] in NOT_OFFERED:
            print(f"       left out {check['id']}, which needs {NOT_OFFERED[check['id']]}")
    return passed and not failed


def main():
    install()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, HERE / "capabilities.yaml", {"test": (HERE / "handlers.py").read_text()})
        with project.serve() as url:
            httpx2.get(f"{url}/mcp", timeout=120)  # Loads the SDK, for which the suite would not wait.
            results = [
                report(f"{revision} {scenario}", run(f"{url}/mcp", revision, scenario))
                for revision, scenarios in SCENARIOS.items()
                for scenario in scenarios
            ]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
