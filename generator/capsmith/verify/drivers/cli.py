import io
import tempfile
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from pydantic_core import from_json, to_json

from capsmith.runtime.cli import run
from capsmith.verify.drivers import Driver
from capsmith.verify.host import Host
from capsmith.verify.steps import Answer, Step


@contextmanager
def drive(host: Host) -> Driver:
    def call(step: Step) -> Answer:
        output, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2))
        given.write_bytes(to_json(step.input))
        options = ["--json", "--yes", "--token", host.token(step), "--input", str(given)]
        with redirect_stdout(output), redirect_stderr(errors):
            status = run(host.service.package, host.handlers_for_any_loop(), [*options, *step.command])
        printed, complaint = _written(output), _written(errors)
        if status:
            problem = complaint.rstrip().rpartition("\n")[2]  # What comes before it is the log.
            return Answer(problem=from_json(problem)) if problem.startswith("{") else Answer(fault=complaint)
        if host.service.operation(step.capability).streams:
            return Answer(output=[from_json(line) for line in printed.split("\n") if line])
        return Answer(output=from_json(printed or "null"))

    with tempfile.TemporaryDirectory() as folder:
        given = Path(folder, "input.json")
        yield call


def _written(stream: io.TextIOWrapper) -> str:
    stream.seek(0)
    return stream.read()
