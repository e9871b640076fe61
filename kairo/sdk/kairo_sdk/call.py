"""A rendered prompt, with the rest of its model call."""

from copy import deepcopy
from typing import Any

from kairo import kernel
from kairo.kernel.messages import Message
from kairo.kernel.results import Checked, Rendered, Validation
from kairo_sdk import anthropic_arguments, errors, openai_arguments
from kairo_sdk.state import Plan

_VENDORS = ("openai", "anthropic")
_ALWAYS = ("key", "version", "selected_by", "text", "parameters", "tools", "tags", "metadata")
_IF_PRESENT = ("arm", "messages", "output_schema", "model")


class Call:
    """The fields of `prompts.render`. What renders share is copied when read, so it is yours to change."""

    __slots__ = ("_plan", "_rendered")

    def __init__(self, plan: Plan, rendered: Rendered) -> None:
        self._plan = plan
        self._rendered = rendered

    def __repr__(self) -> str:
        return f"<Call {self.key}, version {self.version}>"

    @property
    def text(self) -> str:
        return self._rendered.text

    @property
    def messages(self) -> list[Message] | None:
        """None for a prompt that has a body."""
        return self._rendered.messages

    @property
    def key(self) -> str:
        return self._plan.outcome.key

    @property
    def version(self) -> int:
        return self._plan.selection.version

    @property
    def selected_by(self) -> str:
        return self._plan.selection.selected_by

    @property
    def arm(self) -> str | None:
        """`stable` or `candidate`, while a roll-out applies."""
        return self._plan.selection.arm

    @property
    def parameters(self) -> dict[str, Any]:
        return deepcopy(self._plan.prompt.parameters)

    @property
    def tools(self) -> list[dict[str, Any]]:
        return deepcopy(self._plan.prompt.tools)

    @property
    def output_schema(self) -> dict[str, Any] | None:
        return deepcopy(self._plan.prompt.output_schema)

    @property
    def model(self) -> dict[str, Any] | None:
        return deepcopy(self._plan.model)

    @property
    def tags(self) -> list[str]:
        return list(self._plan.described["tags"])

    @property
    def metadata(self) -> dict[str, Any]:
        return deepcopy(dict(self._plan.described["metadata"]))

    @property
    def validation(self) -> Validation:
        return deepcopy(self._rendered.validation)

    def to_dict(self) -> dict[str, Any]:
        """The JSON that `prompts.render` answers with."""
        present = {name: value for name in _IF_PRESENT if (value := getattr(self, name)) is not None}
        return (
            {name: getattr(self, name) for name in _ALWAYS} | present | {"validation": vars(self.validation)}
        )

    def check_output(self, output: Any) -> Checked:
        """A model's answer against this version's `output_schema`, as `prompts.check_output` does."""
        try:
            return self._plan.prompt.check_output(output)
        except kernel.NoOutputSchema as error:
            raise errors.NoOutputSchema(str(error)) from None
        except kernel.TooLarge as error:
            raise errors.RenderTooLarge(str(error)) from None

    def for_openai(self, *, vendor: str | None = None, **overrides: Any) -> dict[str, Any]:
        """The arguments of `client.chat.completions.create`. An override of None removes one."""
        return openai_arguments.build(*self._parts("openai", vendor, overrides))

    def for_anthropic(self, *, vendor: str | None = None, **overrides: Any) -> dict[str, Any]:
        """The arguments of `client.messages.create`. An override of None removes one."""
        return anthropic_arguments.build(*self._parts("anthropic", vendor, overrides))

    def _parts(
        self, sdk: str, vendor: str | None, overrides: dict[str, Any]
    ) -> tuple[list[Message], dict[str, Any], dict[str, Any] | None]:
        parameters = self.parameters
        sections = {name: parameters.pop(name, None) or {} for name in _VENDORS}
        if self._plan.model and "model" not in overrides and "model" not in sections[sdk]:
            parameters["model"] = _native_id(self._plan.model, sdk, vendor)
        parameters |= {"tools": self.tools} | sections[sdk] | overrides
        messages = [{"role": "user", "content": self.text}] if self.messages is None else self.messages
        schema = self.output_schema
        # Vendors hold an answer only to the schema of an object.
        is_object = schema and schema.get("type", "properties" in schema and "object") == "object"
        return messages, parameters, schema | {"type": "object"} if schema and is_object else None


def _native_id(choice: dict[str, Any], sdk: str, vendor: str | None) -> str:
    """The SDK's own vendor first. Any other that has no method here may be reached through its base URL."""
    if choice["selected"] is None:
        raise errors.NoModel(choice["reason"])
    models = [choice["selected"], *choice["fallbacks"]]
    usable = [model for model in models if model["vendor"] == (vendor or sdk)]
    if not usable and not vendor:
        usable = [model for model in models if model["vendor"] not in _VENDORS]
    if not usable:
        raise errors.NoModel(
            f"The prompt's policy has no model of {vendor or sdk}. Pass `model` or `vendor`."
        )
    return str(usable[0]["native_id"])
