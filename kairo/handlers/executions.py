from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import BigInteger, ColumnElement, case, cast, delete, func, select

from capsmith.runtime import Context
from kairo.identity.access import acting_tenant, tenant_filter
from kairo.identity.changes import change_by
from kairo.installation import database_of, installation_of
from kairo.logs.filters import log_filters
from kairo.logs.reports import entries_of
from kairo.storage.columns import now
from kairo.storage.paging import Order
from kairo.storage.tables import executions
from kairo_api.errors import InvalidInput
from kairo_api.models import (
    ExecutionsListInput,
    ExecutionsListOutput,
    ExecutionsPruneInput,
    ExecutionsPruneOutput,
    ExecutionsRecordInput,
    ExecutionsSummaryInput,
    ExecutionsSummaryOutput,
)

# Rows to a transaction, so that renders are not held up while millions go.
PRUNED_AT_ONCE = 20_000
RECORDED_AT_ONCE = 5_000

_ORDER = Order("executions", executions.c.at, executions.c.id, descending=True)


def executions_list(ctx: Context, request: ExecutionsListInput) -> ExecutionsListOutput:
    query = select(*(column for column in executions.c if column.name != "batch")).where(
        *_filters(ctx, request)
    )
    return ExecutionsListOutput.model_validate(_ORDER.page(database_of(ctx), query, request))


def executions_summary(ctx: Context, request: ExecutionsSummaryInput) -> ExecutionsSummaryOutput:
    group, count = executions.c["key", "label", "version", "selected_by", "arm"], executions.c["count"]
    failed = case((executions.c.outcome == "failed", count), else_=0)
    sums = (
        cast(func.sum(part), BigInteger).label(name) for name, part in (("count", count), ("failed", failed))
    )
    query = (
        select(*group, *sums)
        .where(executions.c.version.is_not(None), *_filters(ctx, request))
        .group_by(*group)
        .order_by(*(column.nulls_first() for column in group))
    )
    return ExecutionsSummaryOutput.model_validate({"items": database_of(ctx).rows(query)})


def _filters(
    ctx: Context, request: ExecutionsListInput | ExecutionsSummaryInput
) -> Iterator[ColumnElement[bool]]:
    yield from log_filters(ctx, executions, request, key=request.key, outcome=request.outcome)
    if request.since:
        yield executions.c.at >= request.since


def executions_record(ctx: Context, request: ExecutionsRecordInput) -> None:
    if sum(len(group.rows) for group in request.groups) > RECORDED_AT_ONCE:
        raise InvalidInput.at("groups", f"A batch has at most {RECORDED_AT_ONCE:,} rows.")
    installation_of(ctx).logs.add_once(str(request.batch), entries_of(ctx, request))


def executions_prune(ctx: Context, request: ExecutionsPruneInput) -> ExecutionsPruneOutput:
    tenant = acting_tenant(ctx, request.tenant)
    before = now() - timedelta(days=request.older_than_days)
    old = select(executions.c.id).where(
        tenant_filter(ctx, executions.c.tenant, tenant), executions.c.at < before
    )
    total, deleted = 0, PRUNED_AT_ONCE
    while deleted == PRUNED_AT_ONCE:
        with change_by(ctx) as change:
            deleted = change.execute(delete(executions).where(executions.c.id.in_(old.limit(PRUNED_AT_ONCE))))
            if deleted:
                change.record(
                    "execution.log.pruned", "executions", tenant, deleted=deleted, before=before.isoformat()
                )
        total += deleted
    return ExecutionsPruneOutput(deleted=total, before=before)
