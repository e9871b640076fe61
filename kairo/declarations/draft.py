"""One prompt's file, read and checked as far as that goes without the other files."""

from dataclasses import dataclass
from typing import Any, get_args

from kairo.declarations.calls import CALL_KEYS, read_call
from kairo.declarations.flow import check_flow
from kairo.declarations.placeholders import own_placeholders
from kairo.declarations.schemas import read_schema
from kairo.declarations.steps import WrittenStep, read_steps
from kairo.declarations.texts import WrittenTemplate, WrittenText, read_text
from kairo.kernel.placeholders import Placeholder
from kairo.kernel.prompt import ExecutionMode
from kairo.yaml_entries import Entry

_KEYS = (
    *("name", "description", "execution_mode", "context_kind", "model_policy_key", "placeholders"),
    *("body", "messages", "steps", "input_schema", "output_schema", *CALL_KEYS, "tags", "metadata"),
    *("tests", "auto_activate"),
)


@dataclass(eq=False)
class Draft:
    entry: Entry
    key: str
    mode: ExecutionMode | None  # None leaves it to the configuration.
    placeholders: dict[str, Placeholder]
    text: WrittenText
    steps: list[WrittenStep]
    steps_by_flow: list[WrittenStep]
    input_schema: dict[str, Any] | None
    output_schema: dict[str, Any] | None
    call: dict[str, Any]

    @property
    def texts(self) -> list[WrittenText]:
        return [self.text, *(step.text for step in self.steps)]

    @property
    def templates(self) -> list[WrittenTemplate]:
        return [template for text in self.texts for template in text.templates]

    @property
    def used_names(self) -> set[str]:
        paths = [tag.name for template in self.templates for tag in template.scan.tags]
        paths += [name for text in self.texts for name, _ in text.conversations]
        paths += [path for step in self.steps for path, _ in step.reads + step.reads_after]
        return {path.partition(".")[0] for path in paths}

    @property
    def includes(self) -> list[str]:
        return [tag.name for template in self.templates for tag in template.scan.tags if tag.sigil == ">"]


def read_draft(entry: Entry) -> Draft:
    entry.keys(["key"], _KEYS)
    mode = entry.choice("execution_mode", get_args(ExecutionMode))
    input_schema = read_schema(entry, "input_schema")
    steps = read_steps(entry)
    draft = Draft(
        entry=entry,
        key=entry.name("key"),
        mode=mode,
        placeholders=own_placeholders(entry, input_schema),
        text=read_text(entry, "body"),
        steps=steps,
        steps_by_flow=check_flow(steps, mode == "workflow"),
        input_schema=input_schema,
        output_schema=read_schema(entry, "output_schema"),
        call=read_call(entry),
    )
    for step in steps:
        _inherit(step, draft)
    if mode in ("pipeline", "workflow"):
        if not steps:
            entry.error("execution_mode", "missing-key", f"a {mode} needs 'steps'")
    elif not draft.text.content and not any(_is_shown(step) for step in steps) and entry.is_mapping:
        hint = "to run these steps, set execution_mode to pipeline or workflow" if steps else None
        entry.error("body", "missing-key", "a prompt needs 'body', 'messages' or a template step", hint)
    return draft


def _is_shown(step: WrittenStep) -> bool:
    return step.type == "template" and "active" not in step.content


def _inherit(step: WrittenStep, draft: Draft) -> None:
    """Give a step what it leaves to its prompt: the text, the policy, parameters, tools or the schema."""
    opens_with_call = (
        step.type == "llm_call" and step is draft.steps[0] and "input_mapping" not in step.content
    )
    if not step.text.content and (step.type == "template" or opens_with_call):
        if not draft.text.content:
            step.entry.error("type", "missing-key", "this step needs 'template' or 'messages'")
        step.text = draft.text
        step.content |= draft.text.content
    if step.type == "llm_call" and (policy := draft.entry.name("model_policy_key")):
        step.content.setdefault("model_policy_key", policy)
    if step.type == "llm_call":
        if parameters := draft.call.get("parameters", {}) | step.content.get("parameters", {}):
            step.content["parameters"] = parameters
        if draft.call.get("tools"):
            step.content.setdefault("tools", draft.call["tools"])
    if step.type == "validation" and "schema" not in step.entry:
        if "output_schema" not in draft.entry:
            step.entry.error("type", "missing-key", "this step needs 'schema', or the prompt 'output_schema'")
        step.content["schema"] = draft.output_schema
