"""One pass through a pipeline or workflow, as far as the answers so far allow."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from kairo.kernel.conditions import holds
from kairo.kernel.json_values import descend, to_text
from kairo.kernel.limits import Budget
from kairo.kernel.results import Problem, Run, TraceEntry, Validation
from kairo.kernel.schemas import Schema
from kairo.kernel.steps import END, HANDLERS, PREVIOUS, RESULT, STEPS, NeedsModel, Step, StepFailed, Turn


class Runner:
    """The steps must form no cycle."""

    def __init__(
        self, steps: Sequence[Step], values: dict[str, Any], answers: Mapping[str, Any], budget: Budget
    ) -> None:
        self.steps = steps
        self.answers = answers
        self.budget = budget
        self.results: dict[str, Any] = {}
        self.values = {**values, STEPS: self.results}
        self.mapped: dict[str, Any] = {}
        self.trace: list[TraceEntry] = []

    def run(self, schema: Schema | None, validation: Validation) -> Run:
        run = Run("completed", self.mapped, self.trace, validation)
        places = {step.key: place for place, step in enumerate(self.steps)} | {END: len(self.steps)}
        place = 0
        while place < len(self.steps):
            step = self.steps[place]
            try:
                target = self._take(step)
            except NeedsModel as pause:
                self.trace.append(TraceEntry(step.key, step.type, "waiting", "needs the model's answer"))
                return replace(run, status="needs_model", call=pause.call)
            except StepFailed as failure:
                problems = _under(step.key, failure.problems)
                detail = "; ".join(f"{problem.field} {problem.message}" for problem in problems[:3])
                self.trace.append(TraceEntry(step.key, step.type, "failed", detail, step.on_failure))
                if step.on_failure is None:
                    return replace(run, status="failed", problems=problems)
                target = step.on_failure
                self.results[step.key] = {"problems": [vars(problem) for problem in failure.problems]}
            place = place + 1 if target is None else places[target]
        visited = {entry.step for entry in self.trace}
        untaken = (step for step in self.steps if step.key not in visited)
        self.trace += [
            TraceEntry(step.key, step.type, "skipped", "not on the path taken") for step in untaken
        ]
        output = self.values.get(PREVIOUS)
        if schema is None:
            return replace(run, output=output)
        checked = schema.check(output, self.budget)
        if checked.valid:
            return replace(run, output=checked.value)
        return replace(run, status="failed", problems=_under("output", checked.problems))

    def _take(self, step: Step) -> str | None:
        """Run or skip a step, and return where it leads. None is the step below it."""
        if not step.active or not holds(step.when, self.values):
            detail = "its condition does not hold" if step.active else "inactive"
            entry = TraceEntry(step.key, step.type, "skipped", detail)
        else:
            inputs = mapped_inputs(step, self.values)
            turn = Turn(self.values, self._subject(inputs), self.answers, self.budget)
            # Laid over the values and lifted again: a copy for each step would take quadratic time.
            shadowed = {name: self.values.get(name) for name in inputs}
            self.values.update(inputs)
            try:
                result, detail = HANDLERS[step.type](step, turn)
            finally:
                self.values.update(shadowed)
            self._keep(step, result)
            entry = TraceEntry(step.key, step.type, "done", detail)
        target = next((way["step"] for way in step.next if holds(way.get("when", {}), self.values)), None)
        if step.next and target is None:
            raise StepFailed.because("no_branch", "has no branch whose condition holds")
        self.trace.append(replace(entry, next=target) if target else entry)
        return target

    def _subject(self, inputs: dict[str, Any]) -> Any:
        if len(inputs) > 1:
            for value in inputs.values():
                self._charge(value)
            return inputs
        return next(iter(inputs.values())) if inputs else self.values.get(PREVIOUS)

    def _keep(self, step: Step, result: Any) -> None:
        for name, path in step.output_mapping.items():
            if path != RESULT and not isinstance(result, (dict, list)):
                hint = "give the step an output_schema, or parse_json first"
                raise StepFailed.because("mistyped", f"has no '{path}', as its result has no fields: {hint}")
            value = descend(result, path.split(".")[1:])
            self._charge(value)
            self.values[name] = self.mapped[name] = value
        self.results[step.key] = self.values[PREVIOUS] = result

    def _charge(self, value: Any) -> None:
        # A second reference costs nothing here, but is printed in full: step by step, that could double.
        self.budget.write(len(to_text(value)))


def mapped_inputs(step: Step, values: dict[str, Any]) -> dict[str, Any]:
    return {name: descend(values, path.split(".")) for name, path in step.input_mapping.items()}


def _under(name: str, problems: list[Problem]) -> list[Problem]:
    return [replace(problem, field=f"{name}.{problem.field}".removesuffix(".")) for problem in problems]
