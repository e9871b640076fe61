"""Checks that each name which a prompt's templates, mappings and conditions use stands for something."""

import re
from collections import ChainMap
from collections.abc import Mapping

from capsmith.source.diagnostics import Position
from kairo.declarations.draft import Draft
from kairo.declarations.steps import MAPPINGS, WrittenStep
from kairo.declarations.texts import WrittenTemplate
from kairo.kernel.limits import MAX_PROBLEMS
from kairo.kernel.names import is_known, uses
from kairo.kernel.placeholders import Placeholder
from kairo.kernel.steps import PREVIOUS, STEPS
from kairo.reading import one_of

_SINGLE_BRACES = re.compile(r"\{(\w+)\}")


class References:
    def __init__(self, draft: Draft, placeholders: Mapping[str, Placeholder]) -> None:
        self.draft = draft
        self.source = draft.entry.source
        self.placeholders = placeholders
        self.types: dict[str, str] = {key: one.type for key, one in placeholders.items()}
        self.runs = bool(draft.steps) and draft.mode != "single"
        self.keys = {step.key for step in draft.steps}
        self.earlier: set[str] = set()
        self.unknown: dict[str, None] = {}
        self.reported = 0

    def check(self) -> list[str]:
        """Report each mistake, and return the names in templates that nothing declares."""
        draft = self.draft
        self._check_single_braces()
        if self.runs:
            for name in self.types.keys() & {PREVIOUS, STEPS}:
                draft.entry.error(
                    "placeholders", "bad-name", f"'{name}' has a meaning of its own among steps"
                )
            self.types |= {PREVIOUS: "json", STEPS: "json"}
        if not any(step.text is draft.text for step in draft.steps):
            self._check_templates(draft.text.templates, self.types)
        for step in draft.steps_by_flow:
            self._check_step(step)
        return list(self.unknown)

    def _check_step(self, step: WrittenStep) -> None:
        self._check_paths(step.reads)
        inputs, outputs = (self._set_by(step, key) for key in MAPPINGS)
        self._check_templates(step.text.templates, ChainMap(inputs, self.types))
        if self.runs:
            self.types |= outputs
            self.earlier.add(step.key)
        self._check_paths(step.reads_after)

    def _set_by(self, step: WrittenStep, key: str) -> dict[str, str]:
        names = dict.fromkeys(step.content.get(key, ()), "json")
        for name in names:
            from_caller = name in self.placeholders and self.placeholders[name].context_kind
            if from_caller or name in (PREVIOUS, STEPS):
                self.source.error(step.entry.map[key].at_key(name), "bad-name", f"a step cannot set '{name}'")
        return names

    def _check_paths(self, paths: list[tuple[str, Position]]) -> None:
        for path, position in paths:
            if not is_known(path, self.types):
                message = f"'{path}' is no placeholder, and no earlier step sets it"
                self.source.error(position, "unknown-value", message, one_of(path, self.types))
            elif problem := self._step_problem(path):
                self.source.error(position, "unknown-step", *problem)

    def _step_problem(self, path: str) -> tuple[str, str] | None:
        name, key, *_ = [*path.split("."), ""]
        if not self.runs or name != STEPS or key in self.earlier:
            return None
        if key in self.keys:
            return f"the step '{key}' has not run by then", ""
        return f"'{path}' names no step", one_of(key, self.keys)

    def _check_templates(self, templates: list[WrittenTemplate], types: Mapping[str, str]) -> None:
        for template in templates:
            for tag, _, known in uses(template.scan, types):
                problem = self._step_problem(tag.name) if tag.sigil != ">" else None
                if not known:
                    self.unknown[tag.name] = None
                if (known and not problem) or self.reported > MAX_PROBLEMS:
                    continue
                self.reported += 1
                position = template.position(tag.start)
                if problem:
                    self.source.error(position, "unknown-step", *problem)
                else:
                    message = f"nothing declares '{tag.name}', so it renders empty"
                    hint = one_of(tag.name, types) or "declare it under 'placeholders'"
                    self.source.error(position, "unknown-placeholder", message, hint)

    def _check_single_braces(self) -> None:
        """`{name}` is ordinary text, unless `name` is a placeholder that is used in no other way."""
        draft = self.draft
        used = {tag.name.partition(".")[0] for template in draft.templates for tag in template.scan.tags}
        used |= {path.partition(".")[0] for step in draft.steps for path, _ in step.reads + step.reads_after}
        unused = self.placeholders.keys() - used
        for template in draft.templates if unused else ():
            for start, end, _ in template.scan.stretches():
                for match in _SINGLE_BRACES.finditer(template.scan.text, start, end):
                    if match[1] in unused:
                        unused.remove(match[1])
                        message, hint = f"{match[0]} is not Mustache", f"write {{{match[0]}}}"
                        self.source.error(template.position(match.start()), "foreign-syntax", message, hint)
