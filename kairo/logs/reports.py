"""A batch of renders that an SDK made in its own process, as the records of the two logs."""

from datetime import UTC, datetime

from sqlalchemy import select

from capsmith.runtime import Context
from kairo.identity.access import SERVES_TENANTS, actor_of, reaches_out
from kairo.installation import database_of
from kairo.logs.audit import Origin
from kairo.logs.writer import Entry
from kairo.registry.settings import or_built_in, stored_value, value_of
from kairo.setting_keys import RENDER_LOGGING
from kairo.storage.columns import now
from kairo.storage.database import Reader, in_lists
from kairo.storage.tables import prompt_versions, tenants
from kairo_api.errors import PromptNotFound
from kairo_api.models import ExecutionsRecordInput, RenderGroup


def entries_of(ctx: Context, request: ExecutionsRecordInput) -> list[Entry]:
    database, origin, latest = database_of(ctx), Origin.of(ctx), now().timestamp()
    own, logged = actor_of(ctx).tenant, _logged_by_tenant(ctx, request.groups)
    versions = _stored_versions(database, [group for group in request.groups if group.error])
    entries = []
    for group in request.groups:
        # A tenant may have been erased since, and the rest of the batch must still arrive.
        tenant = group.tenant if group.tenant is not None and group.tenant in logged else own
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
        if group.error and _is_possible(versions, group):
            details = {"error": group.error, "version": group.version}
            event = origin.event("prompt.render.failed", "failed", group.key, tenant, details)
            entries.append(Entry(event=event, repeats=sum(row.count for row in group.rows)))
    return entries


def _logged_by_tenant(ctx: Context, groups: list[RenderGroup]) -> dict[str | None, bool]:
    """Whether the execution log is on, for the caller's own tenant and for each named one that exists."""
    database, own = database_of(ctx), actor_of(ctx).tenant
    named = [one for one in {group.tenant for group in groups} if reaches_out(ctx, one, SERVES_TENANTS)]
    logged = {own: value_of(database, RENDER_LOGGING, own)}
    for some in in_lists(named):
        query = select(tenants.c.id, stored_value(RENDER_LOGGING, tenants.c.id).label("value"))
        rows = database.rows(query.where(tenants.c.id.in_(some)))
        logged |= {row["id"]: or_built_in(RENDER_LOGGING, row["value"]) for row in rows}
    return logged


def _stored_versions(reader: Reader, groups: list[RenderGroup]) -> set[tuple[str, int]]:
    versions = select(*prompt_versions.c["key", "version"])
    return {
        (row["key"], row["version"])
        for keys in in_lists({group.key for group in groups})
        for row in reader.rows(versions.where(prompt_versions.c.key.in_(keys)))
    }


def _is_possible(versions: set[tuple[str, int]], group: RenderGroup) -> bool:
    """Made-up keys and versions must not each get a record in the audit log."""
    if group.error == PromptNotFound.code:
        return group.version is None
    return (group.key, group.version or 1) in versions
