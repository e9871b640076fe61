from typing import Any

from capsmith.runtime import Context
from kairo import kernel
from kairo.identity.access import acting_tenant
from kairo.installation import database_of, installation_of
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
        rendered = choice.prompt.render(request.values, context)
        answer = _answer(choice, rendered.validation, text=rendered.text)
        if rendered.messages is not None:
            answer["messages"] = _each(rendered.messages)
        return PromptsRenderOutput.model_validate(answer | _model(ctx, choice.prompt.model_policy_key))

    execution = Execution(ctx, "render", request.key)
    return execution.perform(render, request.version, request.label, request.use_context)


def prompts_run(ctx: Context, request: PromptsRunInput) -> PromptsRunOutput:
    if request.answers and request.version is None:
        raise InvalidInput.at("version", "With answers, name the version that asked for them.")

    def run(choice: Choice, context: dict[str, Any]) -> PromptsRunOutput:
        ran = choice.prompt.run(request.values, context, request.answers)
        answer = _answer(choice, ran.validation, status=ran.status, output=ran.output, values=ran.values)
        answer |= {"problems": _each(ran.problems), "trace": _each(ran.trace)}
        if call := ran.call:
            answer["call"] = {
                "step": call.step,
                "messages": _each(call.messages),
                "output_schema": call.output_schema,
                **_model(ctx, call.model_policy_key),
            }
        if ran.status == "failed":
            execution.failure = "step_failed"
        return PromptsRunOutput.model_validate(answer)

    # The label chose the version when the run began, and may have moved since.
    label = None if request.answers else request.label
    execution = Execution(ctx, "run", request.key)
    return execution.perform(run, request.version, label, request.use_context)


def prompts_check_output(ctx: Context, request: PromptsCheckOutputInput) -> PromptsCheckOutputOutput:
    choice = choose(database_of(ctx), request.key, acting_tenant(ctx), request.version, request.label)
    try:
        checked = choice.prompt.check_output(request.output, request.step)
    except kernel.NoOutputSchema as error:
        raise NoOutputSchema(str(error)) from None
    except kernel.TooLarge as error:
        raise RenderTooLarge(str(error)) from None
    answer = {"key": choice.key, "version": choice.version, "valid": checked.valid, "value": checked.value}
    return PromptsCheckOutputOutput.model_validate(answer | {"problems": _each(checked.problems)})


def _answer(choice: Choice, validation: object, **fields: Any) -> dict[str, Any]:
    chosen = {"key": choice.key, "version": choice.version, "selected_by": choice.selected_by}
    return {**chosen, "validation": vars(validation), **fields}


def _each(records: Any) -> list[dict[str, Any]]:
    return [vars(record) for record in records]


def _model(ctx: Context, policy: str | None) -> dict[str, Any]:
    if policy is None:
        return {}
    # Most prompts have no policy, and need not load the catalogue's readers.
    from kairo.registry.routing import routing_for_policy

    return {"model": routing_for_policy(installation_of(ctx).model_files, database_of(ctx), policy)}
