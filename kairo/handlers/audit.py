from datetime import UTC, datetime, timedelta

from sqlalchemy import func, select

from capsmith.runtime import Context
from kairo.installation import database_of
from kairo.logs.filters import log_filters
from kairo.storage.paging import Order
from kairo.storage.tables import audit_events, audit_tallies
from kairo_api.models import AuditListInput, AuditListOutput

_EPOCH = datetime.fromtimestamp(0, UTC)
_LAST_AT = func.coalesce(audit_tallies.c.last_at, audit_events.c.at)
_EVENTS = select(
    *(column for column in audit_events.c if column.name != "tally"),
    func.coalesce(audit_tallies.c["count"], 1).label("count"),
    _LAST_AT.label("last_at"),
).outerjoin(audit_tallies, audit_tallies.c.tally == audit_events.c.tally)
_ORDER = Order("audit", audit_events.c.at, audit_events.c.id, descending=True)


def audit_list(ctx: Context, request: AuditListInput) -> AuditListOutput:
    query = _EVENTS.where(
        *log_filters(ctx, audit_events, request, action=request.action, target=request.target)
    )
    if since := request.since:
        # A record that began up to a day earlier may have counted repeats since then.
        earliest = max(since, _EPOCH) - timedelta(days=1)
        query = query.where(audit_events.c.at >= earliest, since <= _LAST_AT)
    return AuditListOutput.model_validate(_ORDER.page(database_of(ctx), query, request))
