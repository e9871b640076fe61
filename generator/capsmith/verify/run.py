"""Starting a process for each surface, and judging what it reports."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path

from pydantic_core import from_json, to_json

from capsmith.spec import load_spec
from capsmith.spec.model import Capability, Example, Spec
from capsmith.spec.python_names import python_name, python_path
from capsmith.spec.typescript_names import typescript_path
from capsmith.verify.compare import difference
from capsmith.verify.report import SURFACES, CannotVerify, Failure, Report
from capsmith.verify.steps import DEFAULT_TIMEOUT, Answer, Plan, Step

_LOG_LINES = 40


def verify(
    spec: str | PathLike[str] = "spec/capabilities.yaml",
    out: str | PathLike[str] = "generated",
    *,
    writes: bool = False,
    surfaces: Iterable[str] = (),
    tenant: str | None = None,
    token: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Report:
    """Run the examples in file order. Raises `InvalidSource` or `CannotVerify` if that is not possible.

    Args:
        spec: The spec's file.
        out: The folder of generated files.
        writes: Also run the capabilities whose effect is not `read`. The handlers need a `scratch_lifespan`.
        surfaces: Some of `SURFACES`. By default all, but TypeScript only if its tools are installed.
        tenant: Whom the local operator acts for.
        token: Call as this token's holder, in place of the local operator.
        timeout: The seconds that each example may take.
    """
    asked = set(surfaces)
    if unknown := asked - set(SURFACES):
        raise CannotVerify(f"there is no surface {min(unknown)!r}; the surfaces are: {', '.join(SURFACES)}")
    for name, value in (("token", token), ("tenant", tenant)):
        if value is not None and not value.strip():
            raise CannotVerify(f"the {name} is empty: give it a value, or leave it out")
    model, folder = load_spec(Path(spec)), Path(out).resolve()
    if not (folder / model.service.package).is_dir():
        raise CannotVerify(f"{out} has no {model.service.package}: run `capsmith generate`")
    listed = [(capability, one) for capability in model.capabilities.values() for one in capability.examples]
    chosen = [(capability, one) for capability, one in listed if writes or capability.effect == "read"]
    if not chosen:
        reason = "every example writes: add --writes" if listed else "no capability has `examples`"
        raise CannotVerify(f"nothing to verify in {spec}: {reason}")

    report = Report(skipped_writes=len(listed) - len(chosen))
    with tempfile.TemporaryDirectory(prefix="capsmith-verify-") as scratch, ExitStack() as stack:
        # All load their libraries at once. They run in turn, since their scratch storage may be one database.
        workers = {
            one: stack.enter_context(_worker(model, folder, one))
            for one in SURFACES
            if one in asked or not asked
        }
        if "typescript" in workers and (lack := _compile(folder / "typescript", Path(scratch))):
            if asked:
                raise CannotVerify(f"the TypeScript client {lack}")
            report.skipped_surfaces["typescript"] = lack
            del workers["typescript"]
        for surface, worker in workers.items():
            cases = [
                (one, example)
                for one, example in chosen
                if _offers(model, surface, one) or one.effect != "read"
            ]
            steps = [_step(model, surface, *case) for case in cases]
            package = model.service.package
            plan = Plan(
                package=package,
                surface=surface,
                steps=steps,
                writes=any(capability.effect != "read" for capability, _ in chosen),
                tenant=tenant,
                token=token,
                timeout=timeout,
                compiled=scratch,
            )
            _compare_answers(model, plan, cases, _carry_out(model, worker, plan, report), report)
    return report


def _offers(spec: Spec, surface: str, capability: Capability) -> bool:
    if surface == "mcp":
        return spec.is_tool(capability)
    return ("cli" if surface == "cli" else "http") in capability.surfaces


def _step(spec: Spec, surface: str, capability: Capability, example: Example) -> Step:
    return Step(
        capability=capability.name,
        input=dict(example.input),
        offered=_offers(spec, surface, capability),
        command=list(capability.command),
        tool=capability.tool,
        python=list(python_path(capability)),
        python_names={field.key: python_name(field) for field in spec.record(capability.input).fields},
        typescript=list(typescript_path(capability)),
        handler=capability.handler,
    )


def _compile(package: Path, target: Path) -> str | None:
    """Build the TypeScript client, or say which tools that needs."""
    local = [str(folder / "node_modules" / ".bin") for folder in (package, *package.parents)]
    compiler = shutil.which("tsc", path=os.pathsep.join([*local, *os.get_exec_path()]))
    if not compiler or not shutil.which("node"):
        return f"needs Node.js and tsc (`npm install --no-package-lock` in {os.path.relpath(package)})"
    built = subprocess.run(
        [compiler, "--project", package, "--outDir", target], capture_output=True, encoding="utf-8"
    )
    if built.returncode:
        raise CannotVerify(f"the TypeScript client does not compile:\n{built.stdout}{built.stderr}")
    shutil.copy(package / "package.json", target)
    return None


@contextmanager
def _worker(spec: Spec, folder: Path, surface: str) -> Iterator[subprocess.Popen[bytes]]:
    # These would send the CLI to a real server, make it someone else, or ask for a provider's tokens.
    settings = ("URL", "TOKEN", "TENANT", "OIDC_ISSUER", "OIDC_AUDIENCE")
    ignored = {f"{spec.service.env_prefix}_{name}" for name in settings}
    environment = {name: value for name, value in os.environ.items() if name not in ignored}
    paths = [str(folder), str(folder.parent), os.environ.get("PYTHONPATH")]
    unproxied = ",".join(
        filter(None, ["127.0.0.1", os.environ.get("no_proxy") or os.environ.get("NO_PROXY")])
    )
    environment |= {
        "CAPSMITH_VERIFY": "1",
        f"{spec.service.env_prefix}_PROFILE": "local",
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "no_proxy": unproxied,
    }
    command, pipe = [sys.executable, "-m", "capsmith.verify.worker", surface], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def _carry_out(spec: Spec, process: subprocess.Popen[bytes], plan: Plan, report: Report) -> list[Answer]:
    """One for each step. If the process ends early, the last one says so and the rest are missing."""
    output, errors = process.communicate(to_json(plan))
    log = "\n".join(errors.decode(errors="replace").splitlines()[-_LOG_LINES:])
    started, *lines = output.splitlines() or [b""]
    if not started:
        raise CannotVerify(f"{spec.service.name} did not start for the surface {plan.surface}:\n{log}")
    answers = [Answer(**from_json(line)) for line in lines]
    if len(answers) < len(plan.steps):
        answers.append(Answer(fault=f"the process ended, and the later examples did not run:\n{log}"))
    elif process.returncode:
        report.failures.append(Failure(plan.surface, spec.path, 1, "stopping the service", log))
    return answers


def _compare_answers(
    spec: Spec, plan: Plan, cases: list[tuple[Capability, Example]], answers: list[Answer], report: Report
) -> None:
    report.passed[plan.surface] = 0
    for step, (capability, example), answer in zip(plan.steps, cases, answers, strict=False):
        if found := difference(spec, capability, example, answer):
            name = f"{capability.name} ({example.name})" if example.name else capability.name
            line, _, file = example.position
            report.failures.append(Failure(plan.surface, file or spec.path, line, name, found))
        elif step.offered:
            report.passed[plan.surface] += 1
