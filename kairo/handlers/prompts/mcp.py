"""Prompts as MCP clients list and get them."""

from functools import partial
from typing import Any

from sqlalchemy import and_, func, select

from capsmith.runtime import Context
from kairo.evaluation.releases import ACTIVE
from kairo.identity.access import acting_tenant
from kairo.installation import database_of
from kairo.kernel.messages import text_of
from kairo.registry.execution import CONTEXT_KEYS, Execution
from kairo.registry.settings import value_of
from kairo.registry.versions import Choice, choose, compiled, definition
from kairo.setting_keys import DEFAULT_MODE
from kairo.storage.database import Row
from kairo.storage.paging import Order
from kairo.storage.tables import prompt_pins, prompt_rollouts, prompt_versions, prompts
from kairo_api.models import (
    PromptsMcpGetInput,
    PromptsMcpGetOutput,
    PromptsMcpListInput,
    PromptsMcpListOutput,
    TextMessage,
)

_ORDER = Order("mcp prompts", prompts.c.key)


def prompts_mcp_list(ctx: Context, request: PromptsMcpListInput) -> PromptsMcpListOutput:
    database, tenant = database_of(ctx), acting_tenant(ctx)
    default_mode = value_of(database, DEFAULT_MODE, tenant)
    version = func.coalesce(prompt_pins.c.version, prompts.c.active_version)
    query = (
        select(
            *prompts.c["key", "name", "description"],
            prompt_versions.c.content_hash,
            prompt_rollouts.c.percent,
        )
        .select_from(prompts)
        .outerjoin(
            prompt_pins,
            and_(
                prompt_pins.c.key == prompts.c.key,
                prompt_pins.c.tenant == tenant,
                prompt_pins.c.label == ACTIVE,
            ),
        )
        .outerjoin(
            prompt_rollouts, and_(prompt_rollouts.c.key == prompts.c.key, prompt_rollouts.c.label == ACTIVE)
        )
        .join(
            prompt_versions,
            and_(prompt_versions.c.key == prompts.c.key, prompt_versions.c.version == version),
        )
        .where(
            prompts.c.status == "active",
            func.coalesce(prompt_versions.c.execution_mode, default_mode) == "single",
        )
    )

    def described(row: Row) -> Row:
        if row["percent"]:
            prompt = choose(database, row["key"], tenant).prompt
        else:
            prompt = compiled(database, row["key"], row["content_hash"], default_mode)
        return {
            "name": row["key"],
            "title": row["name"],
            "description": row["description"] or row["name"],
            "arguments": [
                _argument(placeholder)
                for placeholder in prompt.placeholders
                if placeholder.context_kind is None or placeholder.key not in CONTEXT_KEYS
            ],
        }

    return PromptsMcpListOutput.model_validate(_ORDER.page(database, query, request, partial(map, described)))


def prompts_mcp_get(ctx: Context, request: PromptsMcpGetInput) -> PromptsMcpGetOutput:
    def render(choice: Choice, context: dict[str, Any]) -> list[TextMessage]:
        rendered = choice.prompt.render(choice.prompt.values_from_text(request.arguments), context)
        if rendered.messages is None:
            return [TextMessage(role="user", content=rendered.text)]
        texts = ((message["role"], text_of(message)) for message in rendered.messages)
        return [TextMessage(role=role, content=text) for role, text in texts if text]

    messages = Execution(ctx, "render", request.name).perform(render)
    described = definition(database_of(ctx), request.name)
    return PromptsMcpGetOutput(description=described["description"] or described["name"], messages=messages)


def _argument(placeholder: Any) -> Row:
    """Arguments are all text, so the description says how to write any other type."""
    form = "" if placeholder.type == "string" else f" ({placeholder.type}, written as JSON)"
    description = (placeholder.description or placeholder.key) + form
    return {"name": placeholder.key, "description": description, "required": placeholder.required}
