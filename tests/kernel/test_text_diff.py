import difflib
import re

from hypothesis import given
from hypothesis import strategies as st

from kairo.kernel.text_diff import unified_diff

LINES = st.lists(st.sampled_from("aaabbcdefg") | st.integers(0, 99).map(str), max_size=200)


def patched(old, diff):
    new, at = [], 0
    for line in diff.splitlines()[2:]:
        if hunk := re.match(r"@@ -(\d+)(,0)?", line):
            start = int(hunk[1]) - (not hunk[2])
            new, at = new + old[at:start], start
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[at:]


@given(LINES, LINES)
def test_the_diff_turns_the_old_lines_into_the_new(old, new):
    assert patched(old, unified_diff(old, new, "a", "b")) == new


def test_it_reads_like_any_unified_diff():
    old = [*map(str, range(300)), "", "", "end"]
    new = ["start", *old[:20], *old[150:-2], "changed", "end"]
    expected = difflib.unified_diff(old, new, "a", "b", lineterm="")
    assert unified_diff(old, new, "a", "b").splitlines() == list(expected)


def test_a_long_text_with_every_other_line_changed():
    old = [f"line {number}" for number in range(100_000)]
    new = [line + "!" * (number % 2) for number, line in enumerate(old)]
    assert unified_diff(old, new, "a", "b").count("\n-") == 50_000
