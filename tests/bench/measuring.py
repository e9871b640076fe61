"""Interleaved rounds, and the row that reports them. Every measure is a cost: less is better."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

settings = SimpleNamespace(rounds=5, large=False)

_PEAK = """\
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
UNITS = {
    "s": lambda cost: f"{cost:.2f} s",
    "ms": lambda cost: f"{cost * 1000:,.{2 if cost < 0.01 else 0}f} ms",
    "/s": lambda cost: f"{1 / cost:,.{1 if cost > 0.1 else 0}f}/s",
    "MB": lambda cost: f"{cost / 1e6:,.0f} MB",
    "lines": lambda cost: f"{cost:,} lines",
    "tokens": lambda cost: f"{cost:,} tokens",
    "%": lambda cost: f"{cost:.1%}",
}


@dataclass
class Row:
    work: str
    peer: str
    costs: list[float]  # Ours, then the peer's.
    unit: str
    target: float | None = None  # The least that the peer's cost may be, as a multiple of ours.
    ceiling: float | None = None  # Or the most that ours may be, as a multiple of the peer's.

    def __str__(self):
        ours, theirs = self.costs
        if self.ceiling:
            ratio, goal, met = (
                f"{ours / theirs:.2f} of it",
                f"at most {self.ceiling:g}",
                ours / theirs <= self.ceiling,
            )
        else:
            ratio, goal = f"{theirs / ours:.2f}x", f"{self.target:g}x" if self.target else ""
            met = theirs / ours >= (self.target or 0)
        shown = UNITS[self.unit]
        cells = (self.work, shown(ours), self.peer, shown(theirs), ratio, goal + " **missed**" * (not met))
        return f"| {' | '.join(cells)} |"


def sizes(*usual, large):
    return (*usual, large) if settings.large else usual


def medians(*measures, repeat=1, slow=False):
    """Take turns, after one turn to warm up, so that a slow moment of the machine falls on all alike."""
    if slow:  # Minutes each, where neither a warm-up nor a median would change the figure.
        return [measure() for measure in measures]
    turns = [[measure() for measure in measures] for _ in range(1 + settings.rounds * repeat)]
    return [statistics.median(costs) for costs in zip(*turns[1:], strict=True)]


def run(*command, env=None, cwd=None, statuses=(0,)):
    """Run a process to its end, and give its seconds and its output."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        status = subprocess.call(
            list(map(str, command)), env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        seconds = time.perf_counter() - started
        output.seek(0)
        result = SimpleNamespace(seconds=seconds, output=output.read())
    assert status in statuses, f"{command}\n{result.output[-2000:]}"
    return result


def peak_memory(*command, cwd):
    """Of the command's largest process. A child's peak starts at its parent's, so a small one starts it."""
    return int(run(sys.executable, "-c", _PEAK, *command, cwd=cwd).output.split()[-1]) * 1024


def seconds_of(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def resident(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
