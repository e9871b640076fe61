from typing import Any

from capsmith.runtime import Context
from kairo import kernel
from kairo.identity.access import rendering_actor
from kairo.installation import database_of, installation_of
from kairo.kernel.messages import Message
from kairo.kernel.results import ModelCall
from kairo.registry.execution import Execution
from kairo.registry.versions import Choice, choose
from kairo_api.errors import InvalidInput, NoOutputSchema, RenderTooLarge
from kairo_api.models import (
    PromptsCheckOutputInput,
    PromptsCheckOutputOutput,
    PromptsRenderInput,
    PromptsRenderOutput,
    PromptsRunInput,
    PromptsRunOutput,
)


def prompts_render(ctx: Context, request: PromptsRenderInput) -> PromptsRenderOutput:
    def render(choice: Choice, context: dict[str, Any]) -> PromptsRenderOutput:
        prompt = choice.prompt
        rendered = prompt.render(request.values, context)
        answer = _answer(choice, rendered.validation, text=rendered.text, tags=choice.tags)
        answer |= {"metadata": choice.metadata, **_call(ctx, prompt, rendered.messages, request.explain)}
        return PromptsRenderOutput.model_validate(answer)

    execution = Execution(ctx, "render", request.key, request.tenant)
    return execution.perform(render, request.version, request.label, request.subject, request.use_context)


def prompts_run(ctx: Context, request: PromptsRunInput) -> PromptsRunOutput:
    if request.answers and request.version is None:
        raise InvalidInput.at("version", "With answers, name the version that asked for them.")

    def run(choice: Choice, context: dict[str, Any]) -> PromptsRunOutput:
        ran = choice.prompt.run(request.values, context, request.answers)
        answer = _answer(choice, ran.validation, status=ran.status, output=ran.output, values=ran.values)
        answer |= {"problems": _each(ran.problems), "trace": _each(ran.trace)}
        if call := ran.call:
            answer["call"] = {"step": call.step, **_call(ctx, call, call.messages, request.explain)}
        if ran.status == "failed":
            execution.failure = "step_failed"
        return PromptsRunOutput.model_validate(answer)

    # The label chose the version when the run began, and may have moved since.
    label = None if request.answers else request.label
    execution = Execution(ctx, "run", request.key, request.tenant)
    return execution.perform(run, request.version, label, request.subject, request.use_context)


def prompts_check_output(ctx: Context, request: PromptsCheckOutputInput) -> PromptsCheckOutputOutput:
    tenant = rendering_actor(ctx, request.tenant).tenant
    choice = choose(database_of(ctx), request.key, tenant, request.version, request.label, request.subject)
    try:
        checked = choice.prompt.check_output(request.output, request.step)
    except kernel.NoOutputSchema as error:
        raise NoOutputSchema(str(error)) from None
    except kernel.TooLarge as error:
        raise RenderTooLarge(str(error)) from None
    answer = {"key": choice.key, "version": choice.version, "valid": checked.valid, "value": checked.value}
    return PromptsCheckOutputOutput.model_validate(answer | {"problems": _each(checked.problems)})


def _answer(choice: Choice, validation: object, **fields: Any) -> dict[str, Any]:
    return {**choice.summary(), "validation": vars(validation), **fields}


def _each(records: Any) -> list[dict[str, Any]]:
    return [vars(record) for record in records]


def _call(
    ctx: Context, source: kernel.Prompt | ModelCall, messages: list[Message] | None, explain: bool
) -> dict[str, Any]:
    """All that the caller needs to call a model."""
    call: dict[str, Any] = {"parameters": source.parameters, "tools": source.tools}
    if messages is not None:
        call["messages"] = messages
    if source.output_schema is not None:
        call["output_schema"] = source.output_schema
    if policy := source.model_policy_key:
        # Most prompts have no policy, and need not load the catalogue's readers.
        from kairo.registry.routing import routing_for_policy

        files = installation_of(ctx).model_files
        call["model"] = routing_for_policy(files, database_of(ctx), policy, explain=explain)
    return call
