import json
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, Text, func, literal, select, type_coerce, union_all

from capsmith.runtime import Context
from kairo.identity.access import require_unconfined, tenant_filter
from kairo.identity.changes import change_by
from kairo.identity.users import normalize_email
from kairo.installation import database_of
from kairo.logs import retention
from kairo.logs.filters import log_filters
from kairo.storage.columns import now
from kairo.storage.database import Reader
from kairo.storage.paging import Order
from kairo.storage.tables import audit_events, audit_tallies
from kairo_api.errors import InvalidInput
from kairo_api.models import (
    AuditListInput,
    AuditListOutput,
    AuditPruneInput,
    AuditPruneOutput,
    AuditRetentionGetInput,
    AuditRetentionRemoveInput,
    AuditRetentionSetInput,
    Retention,
)

_EPOCH = datetime.fromtimestamp(0, UTC)
_LAST_AT = func.coalesce(audit_tallies.c.last_at, audit_events.c.at)
_EVENTS = select(
    *(column for column in audit_events.c if column.name != "tally"),
    func.coalesce(audit_tallies.c["count"], 1).label("count"),
    _LAST_AT.label("last_at"),
).outerjoin(audit_tallies, audit_tallies.c.tally == audit_events.c.tally)
_ORDER = Order("audit", audit_events.c.at, audit_events.c.id, descending=True)


def audit_list(ctx: Context, request: AuditListInput) -> AuditListOutput:
    database = database_of(ctx)
    query = _EVENTS.where(*log_filters(ctx, audit_events, request))
    if request.action:
        prefix = request.action.lower()
        # Never an empty list, for which SQLite reads all of a tenant's rows.
        query = query.where(audit_events.c.action.in_(_actions_from(database, prefix) or [prefix]))
    if request.target:
        query = query.where(
            _concerns(request.target, tenant_filter(ctx, audit_events.c.tenant, request.tenant))
        )
    if since := request.since:
        # A record that began up to a day earlier may have counted repeats since then.
        earliest = max(since, _EPOCH) - timedelta(days=1)
        query = query.where(audit_events.c.at >= earliest, since <= _LAST_AT)
    return AuditListOutput.model_validate(_ORDER.page(database, query, request))


def _actions_from(reader: Reader, prefix: str) -> list[str]:
    """Steps through the index from one action to the next. With a range, all their rows would be sorted."""
    action = audit_events.c.action
    found: list[str] = []
    while True:
        beyond = action > found[-1] if found else action >= prefix
        row = reader.first(select(action).where(beyond).order_by(action).limit(1))
        if row is None or not row["action"].startswith(prefix):
            return found
        found.append(row["action"])


def _concerns(target: str, visible: ColumnElement[bool]) -> ColumnElement[bool]:
    """An email address also stands for that user's tokens, which the log knows even once the user is gone."""
    if "@" not in target:
        return audit_events.c.target == target
    email = normalize_email(target)
    names_user = type_coerce(audit_events.c.details, Text).contains(
        f'"email":{json.dumps(email)}', autoescape=True
    )
    tokens = select(audit_events.c.target).where(
        audit_events.c.action == "session.created", names_user, visible
    )
    return audit_events.c.target.in_(
        union_all(select(literal(target)), select(literal(email)), tokens.correlate(None))
    )


def audit_prune(ctx: Context, request: AuditPruneInput) -> AuditPruneOutput:
    require_unconfined(ctx, "Pruning the audit log")
    days = request.older_than_days
    before = retention.retained_since(database_of(ctx)) if days is None else now() - timedelta(days=days)
    if before is None:
        raise InvalidInput.at("older_than_days", "Required, since no retention period is set.")
    return AuditPruneOutput(deleted=retention.prune(lambda: change_by(ctx), before), before=before)


def audit_retention_get(ctx: Context, request: AuditRetentionGetInput) -> Retention:
    return Retention(days=retention.retention_days(database_of(ctx)))


def audit_retention_set(ctx: Context, request: AuditRetentionSetInput) -> Retention:
    return _retain(ctx, request.days)


def audit_retention_remove(ctx: Context, request: AuditRetentionRemoveInput) -> Retention:
    return _retain(ctx, None)


def _retain(ctx: Context, days: int | None) -> Retention:
    require_unconfined(ctx, "Changing the retention period")
    with change_by(ctx) as change:
        retention.set_retention(change, days)
    return Retention(days=days)
