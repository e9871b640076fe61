import json
from typing import Any

from sqlalchemy import Select, Text, and_, func, select, type_coerce

from capsmith.runtime import Context
from kairo import kernel
from kairo.identity.access import acting_tenant, rendering_actor, sees_all_tenants
from kairo.installation import database_of
from kairo.registry.declared import fields_of, placeholder_fields
from kairo.registry.settings import value_of
from kairo.registry.values_schema import values_schema
from kairo.registry.versions import choose, definition
from kairo.setting_keys import DEFAULT_MODE
from kairo.storage.database import Reader, Row
from kairo.storage.paging import Order
from kairo.storage.search import matches
from kairo.storage.tables import prompt_labels, prompt_pins, prompt_versions, prompts
from kairo_api.models import (
    PromptDetail,
    PromptsCompareInput,
    PromptsCompareOutput,
    PromptsGetInput,
    PromptsListInput,
    PromptsListOutput,
    PromptsVersionsListInput,
    PromptsVersionsListOutput,
    Step,
    VersionChange,
)

MOST_PINS_SHOWN = 100

_DESCRIBING = ("key", "name", "description", "status", "active_version", "updated_at", "tags", "metadata")
_BY_KEY = Order("prompts", prompts.c.key)
_NEWEST_FIRST = Order("versions", prompt_versions.c.version, descending=True)


def prompts_list(ctx: Context, request: PromptsListInput) -> PromptsListOutput:
    database = database_of(ctx)
    mode = func.coalesce(
        prompt_versions.c.execution_mode, value_of(database, DEFAULT_MODE, acting_tenant(ctx))
    )
    active = and_(
        prompt_versions.c.key == prompts.c.key, prompt_versions.c.version == prompts.c.active_version
    )
    query: Select[*tuple[Any, ...]] = (
        select(*prompts.c[_DESCRIBING], mode.label("execution_mode"), prompt_versions.c.context_kind)
        .join(prompt_versions, active)
        .where(prompts.c.status == request.status)
    )
    if request.search:
        query = query.where(matches(prompts, request.search))
    if request.tag:
        # Looks for the tag with its quotation marks. Not by LIKE, which on SQLite ignores letter case.
        tags = type_coerce(prompts.c.tags, Text)
        query = query.where(func.replace(tags, json.dumps(request.tag), "") != tags)
    return PromptsListOutput.model_validate(_BY_KEY.page(database, query, request))


def prompts_get(ctx: Context, request: PromptsGetInput) -> PromptDetail:
    database, tenant = database_of(ctx), rendering_actor(ctx, request.tenant).tenant
    choice = choose(database, request.key, tenant, request.version, request.label, request.subject)
    prompt, described = choice.prompt, definition(database, request.key)
    return PromptDetail.model_validate(
        {
            **{name: described[name] for name in _DESCRIBING},
            **choice.summary(),
            "content_hash": choice.content_hash,
            "labels": _labels(database, request.key),
            "pins": [
                pin | {"label": pin["label"] or None, "active_version": described["active_version"]}
                for pin in _pins(ctx, request.key, tenant)
            ],
            **fields_of(prompt, "execution_mode", "context_kind", "body", "messages", "parameters", "tools"),
            **fields_of(prompt, "input_schema", "output_schema", "model_policy_key", "source"),
            "placeholders": [placeholder_fields(placeholder) for placeholder in prompt.placeholders],
            "values_schema": values_schema(prompt),
            "steps": [fields_of(step, *Step.model_fields) for step in prompt.steps],
        }
    )


def prompts_versions_list(ctx: Context, request: PromptsVersionsListInput) -> PromptsVersionsListOutput:
    database, key = database_of(ctx), request.key
    active, labels = definition(database, key)["active_version"], _labels(database, key)
    pins = database.rows(select(prompt_pins.c.version).filter_by(key=key, tenant=acting_tenant(ctx)))
    query = select(*prompt_versions.c["version", "content_hash", "source_commit", "created_at"]).filter_by(
        key=key
    )
    page = _NEWEST_FIRST.page(database, query, request)
    for row in page["items"]:
        if commit := row.pop("source_commit"):
            row["commit"] = commit
        row["active"] = row["version"] == active
        row["pinned"] = any(pin["version"] == row["version"] for pin in pins)
        row["labels"] = [label for label, version in labels.items() if version == row["version"]]
    return PromptsVersionsListOutput.model_validate(page)


def prompts_compare(ctx: Context, request: PromptsCompareInput) -> PromptsCompareOutput:
    database = database_of(ctx)
    newer = request.to_version or definition(database, request.key)["active_version"]
    new = choose(database, request.key, None, newer)
    old = choose(
        database, request.key, None, request.from_version or _before(database, request.key, new.version)
    )
    comparison = kernel.compare(old.prompt, new.prompt, f"version {old.version}", f"version {new.version}")
    return PromptsCompareOutput(
        key=request.key,
        from_version=old.version,
        to_version=new.version,
        changes=[VersionChange(**vars(change)) for change in comparison.changes],
        diff=comparison.diff,
    )


def _pins(ctx: Context, key: str, tenant: str | None) -> list[Row]:
    query = select(prompt_pins).filter_by(key=key).order_by(*prompt_pins.c["tenant", "label"])
    visible = query if sees_all_tenants(ctx, tenant) else query.filter_by(tenant=tenant)
    return database_of(ctx).rows(visible.limit(MOST_PINS_SHOWN))


def _before(reader: Reader, key: str, version: int) -> int:
    """The first version has none before it. After a rollback to it, the newest is what it replaced."""
    if version > 1:
        return version - 1
    [row] = reader.rows(select(func.max(prompt_versions.c.version).label("newest")).filter_by(key=key))
    return int(row["newest"])


def _labels(reader: Reader, key: str) -> dict[str, int]:
    rows = reader.rows(select(prompt_labels).filter_by(key=key).order_by(prompt_labels.c.label))
    return {row["label"]: row["version"] for row in rows}
