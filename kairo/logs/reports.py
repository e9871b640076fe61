"""A batch of renders that an SDK made in its own process, as the records of the two logs."""

from datetime import UTC, datetime

from sqlalchemy import select

from capsmith.runtime import Context
from kairo.identity.access import actor_of, served_tenant
from kairo.installation import database_of
from kairo.logs.audit import Origin
from kairo.logs.writer import Entry
from kairo.registry.settings import value_of
from kairo.setting_keys import RENDER_LOGGING
from kairo.storage.columns import now
from kairo.storage.database import Reader
from kairo.storage.tables import prompt_versions
from kairo_api.errors import PromptNotFound, TenantNotFound
from kairo_api.models import ExecutionsRecordInput, RenderGroup


def entries_of(ctx: Context, request: ExecutionsRecordInput) -> list[Entry]:
    database, origin, latest = database_of(ctx), Origin.of(ctx), now().timestamp()
    tenants = {asked: _tenant(ctx, asked) for asked in {group.tenant for group in request.groups}}
    logged = {tenant: value_of(database, RENDER_LOGGING, tenant) for tenant in tenants.values()}
    entries = []
    for group in request.groups:
        tenant = tenants[group.tenant]
        alike = group.model_dump(exclude={"rows"}) | {
            "tenant": tenant,
            "operation": "render",
            "actor": origin.actor,
            "outcome": "failed" if group.error else "succeeded",
            "request_id": ctx.request_id,
        }
        for row in group.rows if logged[tenant] else ():
            at = datetime.fromtimestamp(min(row.at, latest), UTC)  # The application's clock may be fast.
            entries.append(
                Entry(alike | {"at": at, "duration_ms": round(row.duration_ms, 3), "count": row.count})
            )
        if group.error and _is_possible(database, group):
            details = {"error": group.error, "version": group.version}
            event = origin.event("prompt.render.failed", "failed", group.key, tenant, details)
            entries.append(Entry(event=event, repeats=sum(row.count for row in group.rows)))
    return entries


def _tenant(ctx: Context, asked: str | None) -> str | None:
    try:
        return served_tenant(ctx, asked)
    except TenantNotFound:  # It was erased since, and the rest of the batch must still arrive.
        return actor_of(ctx).tenant


def _is_possible(reader: Reader, group: RenderGroup) -> bool:
    """Made-up keys and versions must not each get a record in the audit log."""
    if group.error == PromptNotFound.code:
        return group.version is None
    found = select(prompt_versions.c.key).filter_by(key=group.key, version=group.version or 1)
    return reader.first(found) is not None
