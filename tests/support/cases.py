"""Directory-per-case tests. `UPDATE_CASES=1 pytest ...` rewrites what they expect, for you to review."""

import os

import pytest

from tests.support.paths import CASES


def each_case(kind):
    return pytest.mark.parametrize("case", sorted((CASES / kind).iterdir()), ids=lambda case: case.name)


def assert_expected(case, actual):
    expected = case / "expected.txt"
    if os.environ.get("UPDATE_CASES"):
        expected.write_text(actual, "utf-8")
    assert actual == expected.read_text("utf-8")
