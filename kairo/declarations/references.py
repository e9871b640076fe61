"""Checks that each name which a prompt's templates, mappings and conditions use stands for something."""

import re
from collections import ChainMap
from collections.abc import Mapping
from itertools import islice

from capsmith.source.diagnostics import Position
from kairo.declarations.draft import Draft
from kairo.declarations.steps import MAPPINGS, WrittenStep
from kairo.declarations.template_fields import Fields
from kairo.declarations.texts import WrittenTemplate
from kairo.kernel.limits import MAX_PROBLEMS
from kairo.kernel.placeholders import Placeholder
from kairo.kernel.references import is_known, uses
from kairo.kernel.steps import PREVIOUS, STEPS
from kairo.yaml_entries import one_of

_SINGLE_BRACES = re.compile(r"\{(\w+)\}")


class References:
    def __init__(
        self, draft: Draft, placeholders: Mapping[str, Placeholder], kind_of: Mapping[str, str]
    ) -> None:
        """`kind_of` has a context kind for each name that one declares."""
        self.kind_of = kind_of
        self.draft = draft
        self.source = draft.entry.source
        self.placeholders = placeholders
        self.types: dict[str, str] = {key: one.type for key, one in placeholders.items()}
        self.runs = bool(draft.steps) and draft.mode != "single"
        self.keys = {step.key: step.bit for step in draft.steps}
        self.earlier = 0
        self.setters: dict[str, int] = {}  # The steps that map each name that is no placeholder.
        for step in draft.steps if self.runs else ():
            for name in step.content.get("output_mapping", {}).keys() - placeholders.keys():
                self.setters[name] = self.setters.get(name, 0) | step.bit
        self.overwritten = {name for step in draft.steps for name in step.content.get("output_mapping", ())}
        self.unknown: dict[str, None] = {}
        self.reported = 0

    def check(self) -> list[str]:
        """Report each mistake, and return the names in templates that nothing declares."""
        draft = self.draft
        self._check_single_braces()
        self._check_conversations()
        if self.runs:
            for name in self.types.keys() & {PREVIOUS, STEPS}:
                draft.entry.error(
                    "placeholders", "bad-name", f"'{name}' has a meaning of its own among steps"
                )
            self.types |= {PREVIOUS: "json", STEPS: "json"}
        if not any(step.text is draft.text for step in draft.steps):
            self._check_templates(draft.text.templates, {})
        for step in draft.steps_by_flow:
            self._check_step(step)
        return list(self.unknown)

    def _check_conversations(self) -> None:
        """Only what `bind` has checked may become messages, so no step can set such a name either."""
        conversations = [key for key, kind in self.types.items() if kind == "messages"]
        for name, position in {one for text in self.draft.texts for one in text.conversations}:
            if name not in conversations:
                hint = one_of(name, conversations) or f"declare it as {name}: {{type: messages}}"
                self.source.error(
                    position, "unknown-value", f"'{name}' is no placeholder of type messages", hint
                )

    def _check_step(self, step: WrittenStep) -> None:
        self.earlier = step.after
        self._check_paths(step.reads)
        inputs, outputs = (self._set_by(step, key) for key in MAPPINGS)
        self._check_templates(step.text.templates, inputs)
        if self.runs:
            self.types |= outputs
            self.earlier |= step.bit
        self._check_paths(step.reads_after)

    def _set_by(self, step: WrittenStep, key: str) -> dict[str, str]:
        names = dict.fromkeys(step.content.get(key, ()), "json")
        for name in names:
            declared = self.placeholders.get(name)
            is_fixed = declared and (declared.context_kind or declared.type == "messages")
            if is_fixed or name in (PREVIOUS, STEPS):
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
        if name in self.setters and not self.setters[name] & self.earlier:
            return f"no step that sets '{name}' can have run by then", ""
        if not self.runs or name != STEPS or self.keys.get(key, 0) & self.earlier:
            return None
        if key in self.keys:
            return f"the step '{key}' has not run by then", ""
        return f"'{path}' names no step", one_of(key, self.keys)

    def _check_templates(self, templates: list[WrittenTemplate], inputs: dict[str, str]) -> None:
        types = ChainMap(inputs, self.types)
        for template in templates:
            self._check_fields(template, types, inputs)
            for tag, in_item, known in uses(template.scan, types):
                name = tag.name.partition(".")[0]
                supplied = tag.sigil == ">" or name in inputs or (in_item and name != STEPS)
                problem = None if supplied else self._step_problem(tag.name)
                if not known and not problem:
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
                    if name in self.kind_of and name not in types:
                        hint = f"it comes with 'context_kind: {self.kind_of[name]}'"
                    self.source.error(position, "unknown-placeholder", message, hint)

    def _check_fields(
        self, template: WrittenTemplate, types: Mapping[str, str], inputs: dict[str, str]
    ) -> None:
        """These stay out of `unknown`, which is part of a version's content."""
        if not (schema := self.draft.input_schema):
            return
        properties, outer = schema.get("properties", {}), {}
        for name in {tag.name.partition(".")[0] for tag in template.scan.tags} & types.keys():
            # What a step sets is no longer what the schema describes.
            described = name in properties and name not in inputs and name not in self.overwritten
            outer[name] = properties[name] if described else {"type": types[name]}
        passed = {use.tag for use in uses(template.scan, types) if use.known}
        for tag, choices in islice(Fields(schema).impossible(template.scan, outer), MAX_PROBLEMS):
            if tag in passed:
                message = f"'input_schema' allows no '{tag.name}' here, so it renders empty"
                hint = one_of(tag.name.rpartition(".")[2], choices)
                self.source.error(template.position(tag.start), "unknown-placeholder", message, hint)

    def _check_single_braces(self) -> None:
        """`{name}` is ordinary text, unless `name` is a placeholder that is used in no other way."""
        draft = self.draft
        unused = self.placeholders.keys() - draft.used_names
        for template in draft.templates if unused else ():
            for start, end, _ in template.scan.stretches():
                for match in _SINGLE_BRACES.finditer(template.scan.text, start, end):
                    if match[1] in unused:
                        unused.remove(match[1])
                        message, hint = f"{match[0]} is not Mustache", f"write {{{match[0]}}}"
                        self.source.error(template.position(match.start()), "foreign-syntax", message, hint)
