"""One version of a prompt, compiled."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal, TypeAlias

from kairo.kernel.json_values import parse_json
from kairo.kernel.limits import MAX_PROBLEMS, Budget
from kairo.kernel.messages import text_of
from kairo.kernel.placeholders import InvalidValues, Placeholder, bind
from kairo.kernel.results import Checked, Problem, Rendered, Run, Validation
from kairo.kernel.runner import Runner, mapped_inputs
from kairo.kernel.schemas import Schema
from kairo.kernel.shortcut import no_shortcut, shortcut_for
from kairo.kernel.steps import Step
from kairo.kernel.template import Library
from kairo.kernel.text import Text

ExecutionMode: TypeAlias = Literal["single", "pipeline", "workflow"]


class NotRenderable(Exception):
    """A pipeline or workflow was asked to render."""


class NotRunnable(Exception):
    """A single prompt was asked to run."""


class NoOutputSchema(Exception):
    """There is no schema to check an answer against."""


class Prompt:
    """`content` is a version's checked, self-contained JSON. A prompt can be shared between threads."""

    def __init__(self, content: str, default_mode: ExecutionMode = "single") -> None:
        self.document: dict[str, Any] = json.loads(content)
        get = self.document.get
        self.execution_mode: ExecutionMode = get("execution_mode", default_mode)
        self.context_kind: str | None = get("context_kind")
        self.model_policy_key: str | None = get("model_policy_key")
        self.input_schema: dict[str, Any] | None = get("input_schema")
        self.output_schema: dict[str, Any] | None = get("output_schema")
        self.body: str | None = get("body")
        self.messages: list[dict[str, Any]] | None = get("messages")
        self.parameters: dict[str, Any] = get("parameters", {})
        self.tools: list[dict[str, Any]] = get("tools", [])
        self.placeholders = [Placeholder(key, **rest) for key, rest in get("placeholders", {}).items()]

        library = Library(get("partials", {}), frozenset(p.key for p in self.placeholders if p.context_kind))
        self.steps = [Step.of(step, library) for step in get("steps", ())]
        self._unknown: list[str] = get("unknown_placeholders", [])
        self._input = None if self.input_schema is None else Schema(self.input_schema)
        self._output = None if self.output_schema is None else Schema(self.output_schema)
        self._whole = Step("body", "template", text=Text.of(self.document, library))
        self._shown = next((s for s in self.steps if s.active and s.type == "template"), self._whole)
        plain = self.execution_mode == "single" and not (self.steps or self._input or self._unknown)
        text = self._whole.text
        self.shortcut = shortcut_for(text, self.placeholders) if plain and text else no_shortcut

    @cached_property
    def source(self) -> str:
        """The whole version, as YAML."""
        from kairo.kernel.printing import to_yaml  # Rendering should not pay for importing YAML.

        return to_yaml(self.document)

    def render(self, values: Mapping[str, Any], context: Mapping[str, Any]) -> Rendered:
        """`context` holds what is known of the caller, with None for what the caller lacks."""
        if rendered := self.shortcut(values, context):
            return rendered
        text = self._shown.text
        if self.execution_mode != "single" or text is None:
            raise NotRenderable(f"This prompt is a {self.execution_mode}. Use prompts.run.")
        budget = Budget()
        bound, validation = self._bind(values, context, budget)
        if self._shown.input_mapping:
            bound |= mapped_inputs(self._shown, bound)
        messages = text.render(bound, budget)
        if not text.is_chat:
            return Rendered(messages[0]["content"], None, validation)
        return Rendered("\n\n".join(filter(None, map(text_of, messages))), messages, validation)

    def run(self, values: Mapping[str, Any], context: Mapping[str, Any], answers: Mapping[str, Any]) -> Run:
        if self.execution_mode == "single":
            raise NotRunnable("This prompt has no steps to run. Use prompts.render.")
        calls = {step.key for step in self.steps if step.type == "llm_call"}
        # A mistyped key would have the caller ask its model the same question for ever.
        if strays := [key[:200] for key in answers if key not in calls][:MAX_PROBLEMS]:
            raise InvalidValues(
                [Problem(f"answers.{key}", "unknown", "is no llm_call step") for key in strays]
            )
        budget = Budget()
        bound, validation = self._bind(values, context, budget)
        # Without steps the result is the prompt's own text, while the schema describes a model's answer.
        steps, schema = (self.steps, self._output) if self.steps else ([self._whole], None)
        return Runner(steps, bound, answers, budget).run(schema, validation)

    def check_output(self, output: Any, step: str | None = None) -> Checked:
        schema = self._output if step is None else next((s.schema for s in self.steps if s.key == step), None)
        if schema is None:
            owner = "This version has no" if step is None else f"This version has no step '{step}' with an"
            others = ", ".join(one.key for one in self.steps if one.schema)
            hint = f" These steps have one: {others}." if others else ""
            raise NoOutputSchema(f"{owner} output schema.{hint}")
        return schema.check(output, Budget())

    def values_from_text(self, texts: Mapping[str, str]) -> dict[str, Any]:
        """Read values that could only be sent as text. What does not parse is left for `render` to refuse."""
        values: dict[str, Any] = dict(texts)
        for placeholder in self.placeholders:
            if texts.get(placeholder.key) == "" and not placeholder.required:
                values[placeholder.key] = None  # A form's field that was left empty.
            elif placeholder.type != "string" and (text := texts.get(placeholder.key)) is not None:
                with suppress(ValueError):
                    values[placeholder.key] = parse_json(text) if text.strip() else None
        return values

    def _bind(
        self, values: Mapping[str, Any], context: Mapping[str, Any], budget: Budget
    ) -> tuple[dict[str, Any], Validation]:
        bound, absent, ignored = bind(self.placeholders, self._input, values, context, budget)
        return bound, Validation(list(self._unknown), absent, ignored)
