"""A unified diff in time that grows with the texts' length. difflib's alone grows with its square."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import Match, SequenceMatcher

_WINDOW = 64


def unified_diff(old: list[str], new: list[str], old_name: str, new_name: str) -> str:
    lines = []
    for group in _Matcher(old, new).get_grouped_opcodes():
        lines.append(f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@")
        for kind, old_from, old_to, new_from, new_to in group:
            lines += [(" " if kind == "equal" else "-") + line for line in old[old_from:old_to]]
            lines += ["+" + line for line in new[new_from:new_to] if kind != "equal"]
    return "\n".join([f"--- {old_name}", f"+++ {new_name}", *lines, ""]) if lines else ""


def _span(start: int, stop: int) -> str:
    return str(stop) if stop - start == 1 else f"{start + (stop > start)},{stop - start}"


class _Matcher(SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._blocks: list[Match] = []
        for a, b, size in _matches(old, new):
            if self._blocks and (last := self._blocks[-1]).a + last.size == a and last.b + last.size == b:
                self._blocks[-1] = Match(last.a, last.b, last.size + size)
            else:
                self._blocks.append(Match(a, b, size))

    def get_matching_blocks(self) -> list[Match]:
        return self._blocks


def _matches(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    """The anchors, and between them what difflib finds in one window after another."""
    a = b = 0
    for a_stop, b_stop in [*_anchors(old, new), (len(old), len(new))]:
        while a < a_stop and b < b_stop:
            if old[a] == new[b]:
                found = [Match(0, 0, 1)]
            else:
                windows = old[a : min(a + _WINDOW, a_stop)], new[b : min(b + _WINDOW, b_stop)]
                found = SequenceMatcher(None, *windows).get_matching_blocks()[:-1]
            yield from ((a + one.a, b + one.b, one.size) for one in found)
            last = found[-1] if found else Match(_WINDOW, _WINDOW, 0)
            a, b = a + last.a + last.size, b + last.b + last.size
        yield a_stop, b_stop, int(a_stop < len(old))
        a, b = a_stop + 1, b_stop + 1


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest run, in order on both sides, of lines that each side has once."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: b for b, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    ends: list[tuple[int, int]] = []  # For each length of run, the pair that ends one soonest.
    before: dict[tuple[int, int], tuple[int, int]] = {}
    for pair in ((a, places[line]) for a, line in enumerate(old) if line in places):
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        ends[length : length + 1] = [pair]
        if length:
            before[pair] = ends[length - 1]
    run = ends[-1:]
    while run and run[-1] in before:
        run.append(before[run[-1]])
    return run[::-1]
