"""What the two logs' lists have in common."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Table

from capsmith.runtime import Context
from kairo.identity.access import tenant_filter
from kairo.identity.users import normalize_email
from kairo_api.models import AuditListInput, ExecutionsListInput, ExecutionsSummaryInput


def log_filters(
    ctx: Context,
    log: Table,
    request: AuditListInput | ExecutionsListInput | ExecutionsSummaryInput,
    **equal: str | None,
) -> Iterator[ColumnElement[bool]]:
    yield tenant_filter(ctx, log.c.tenant, request.tenant)
    if request.actor:
        yield log.c.actor == (normalize_email(request.actor) if "@" in request.actor else request.actor)
    if request.until:
        yield log.c.at < request.until
    for name, value in equal.items():
        if value is not None:
            yield log.c[name] == value
