"""A handler's `ctx.progress`, as a bar on standard error."""

from typing import Any

from capsmith.runtime.context import Progress
from capsmith.source.diagnostics import printable


class WorkBar:
    """Rich is loaded by the first report. The bar is gone once it is closed."""

    def __init__(self) -> None:
        self._bar: Any = None

    def show(self, report: Progress) -> None:
        first = self._bar is None
        if first:
            self._bar = _new_bar()
        [task] = self._bar.tasks
        task.total = report.total  # `update` takes None for "unchanged".
        amount = " / ".join(_number(one) for one in (report.done, report.total) if one is not None)
        message = printable(" ".join(report.message.split())) if report.message else None
        self._bar.update(task.id, completed=report.done, description=message, amount=amount)
        if first:
            self._bar.start()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def _new_bar() -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        "{task.fields[amount]}",
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    bar.add_task("Working", amount="")
    return bar


def _number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")
