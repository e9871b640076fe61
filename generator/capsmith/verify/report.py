"""What a run found."""

from dataclasses import dataclass, field
from textwrap import indent

from capsmith.source.diagnostics import printable

SURFACES = ("cli", "http", "mcp", "python", "typescript")


class CannotVerify(Exception):
    """No example could be run."""


@dataclass(frozen=True)
class Failure:
    surface: str
    path: str
    line: int
    example: str  # The capability, and the example's name if it has one; or else what was being done.
    difference: str


@dataclass
class Report:
    passed: dict[str, int] = field(default_factory=dict)  # By surface, for those that ran.
    failures: list[Failure] = field(default_factory=list)
    skipped_surfaces: dict[str, str] = field(default_factory=dict)  # With the reason.
    skipped_writes: int = 0

    def raise_if_failed(self) -> None:
        __tracebackhide__ = True  # pytest then shows the caller's line.
        if self.failures:
            raise AssertionError(f"the spec's examples do not hold:\n{self}")

    def __str__(self) -> str:
        # A fault in a handler shows on every surface, and is worth reading once.
        alike: dict[tuple[str, int, str, str], list[str]] = {}
        for one in sorted(self.failures, key=lambda one: (one.path, one.line)):
            alike.setdefault((one.path, one.line, one.example, one.difference), []).append(one.surface)
        lines = [
            f"{path}:{line}: {example} failed on {', '.join(surfaces)}\n{indent(difference, '    ')}\n"
            for (path, line, example, difference), surfaces in alike.items()
        ]
        for surface, count in self.passed.items():
            failed = sum(one.surface == surface for one in self.failures)
            lines.append(f"{surface:<11} {count} passed" + (f", {failed} failed" if failed else ""))
        lines += [f"{surface:<11} skipped: {reason}" for surface, reason in self.skipped_surfaces.items()]
        if self.skipped_writes:
            left_out = (
                "1 example that writes"
                if self.skipped_writes == 1
                else f"{self.skipped_writes} examples that write"
            )
            hint = " A failure above may depend on that." if self.failures else ""
            lines.append(f"Left out {left_out}: add --writes to run all.{hint}")
        return printable("\n".join(lines))
