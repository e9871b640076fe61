"""Where things are, and how a test skips without them."""

import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
BOOKSHOP = ROOT / "tests" / "services" / "bookshop" / "spec.yaml"
BIN = Path(sys.executable).parent


def outside(relative):
    """A file or folder of the outside data, which lies beside the checkout."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is absent")
    return path


def node_tool(relative):
    path = ROOT / ".tools" / "node_modules" / relative
    if not path.exists():
        pytest.skip(f"{relative} is absent: install Node.js and npm, then run make test")
    return path
