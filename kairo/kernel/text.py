"""A body, or a chat's messages. Each message is a template of its own, so no value can forge a role."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from kairo.kernel.limits import Budget
from kairo.kernel.messages import PART_OPTIONS, Message, content_part
from kairo.kernel.template import Library, Template


class _Part(NamedTuple):
    kind: str
    source: Template
    option: Template


class Text:
    def __init__(self, owner: Mapping[str, Any], library: Library) -> None:
        self.is_chat = "messages" in owner
        messages = owner["messages"] if self.is_chat else [{"role": "user", "template": owner["body"]}]
        # Each is a role with its template or its parts, or else the name of a conversation with None.
        self.messages = [_compile(message, library) for message in messages]

    @classmethod
    def of(cls, owner: Mapping[str, Any], library: Library) -> "Text | None":
        return cls(owner, library) if "body" in owner or "messages" in owner else None

    def render(self, values: dict[str, Any], budget: Budget) -> list[Message]:
        """A body gives one message. A chat leaves out each message and part that is blank."""
        rendered: list[Message] = []
        for name, content in self.messages:
            if isinstance(content, Template):
                filled = content.render(values, budget)
                if not self.is_chat or not is_blank(filled):
                    rendered.append({"role": name, "content": filled})
            elif content is None:
                if conversation := values.get(name):
                    printed = to_json(conversation)
                    budget.write(len(printed))
                    rendered += from_json(printed)  # A copy, since it may be the placeholder's default.
            elif parts := _render_parts(content, values, budget):
                rendered.append({"role": name, "content": parts})
        return rendered


def is_blank(text: str) -> bool:
    return not text or text.isspace()


def _compile(message: Mapping[str, Any], library: Library) -> tuple[str, Template | list[_Part] | None]:
    if "placeholder" in message:
        return message["placeholder"], None
    if "template" in message:
        return message["role"], Template(message["template"], library)
    return message["role"], [
        _Part(kind, Template(part[kind], library), Template(part.get(option, ""), library))
        for part in message["parts"]
        for kind, option in PART_OPTIONS.items()
        if kind in part
    ]


def _render_parts(parts: list[_Part], values: dict[str, Any], budget: Budget) -> list[dict[str, Any]]:
    return [
        content_part(kind, filled, option.render(values, budget).strip())
        for kind, source, option in parts
        if not is_blank(filled := source.render(values, budget))
    ]
