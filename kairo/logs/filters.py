"""What the two logs' lists have in common."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Table

from capsmith.runtime import Context
from kairo.identity.actors import normal_email, visible
from kairo_api.models import AuditListInput, ExecutionsListInput


def conditions(
    ctx: Context, log: Table, request: AuditListInput | ExecutionsListInput, **equal: str | None
) -> Iterator[ColumnElement[bool]]:
    yield visible(ctx, log.c.tenant, request.tenant)
    if request.actor:
        yield log.c.actor == (normal_email(request.actor) if "@" in request.actor else request.actor)
    if request.until:
        yield log.c.at < request.until
    for name, value in equal.items():
        if value is not None:
            yield log.c[name] == value
