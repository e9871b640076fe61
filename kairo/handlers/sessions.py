from datetime import timedelta

from sqlalchemy import ColumnElement, case, select, update

from capsmith.runtime import Context
from kairo.identity import links
from kairo.identity.actors import acting_tenant, actor_of, normal_email, require_holding, visible
from kairo.identity.changes import change_by
from kairo.identity.tokens import issue, session_permissions
from kairo.installation import database_of
from kairo.storage.columns import now
from kairo.storage.paging import Order
from kairo.storage.tables import sessions
from kairo_api import ROLES
from kairo_api.errors import SessionNotFound
from kairo_api.models import (
    NewSession,
    SessionsCreateInput,
    SessionsLinkInput,
    SessionsLinkOutput,
    SessionsListInput,
    SessionsListOutput,
    SessionsRevokeInput,
    SessionsSignInInput,
    SessionsSignOutInput,
)

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}
_ORDER = Order("sessions", sessions.c.created_at, sessions.c.id, descending=True)


def sessions_list(ctx: Context, request: SessionsListInput) -> SessionsListOutput:
    status = case(
        (sessions.c.revoked_at.is_not(None), "revoked"),
        (sessions.c.expires_at <= now(), "expired"),
        else_="active",
    )
    shown = sessions.c["id", "email", "tenant", "name", "issued_by", "created_at", "expires_at"]
    query = select(*shown, status.label("status")).where(_within_reach(ctx, request.tenant))
    if request.email:
        query = query.where(sessions.c.email == normal_email(request.email))
    if request.status:
        query = query.where(status == request.status)
    return SessionsListOutput.model_validate(_ORDER.page(database_of(ctx), query, request))


def sessions_create(ctx: Context, request: SessionsCreateInput) -> NewSession:
    tenant, email = acting_tenant(ctx, request.tenant), normal_email(request.email)
    lifetime = timedelta(**{_UNITS[request.expires_in[-1]]: int(request.expires_in[:-1])})
    with change_by(ctx) as change:
        require_holding(ctx, session_permissions(change, email, tenant))
        session = issue(
            change,
            email,
            tenant,
            name=request.name,
            lifetime=lifetime,
            issued_by=change.origin.actor,
            may_administer_portal=ROLES["portal_admin"] <= ctx.caller.permissions,
        )
    return NewSession.model_validate(session)


def sessions_revoke(ctx: Context, request: SessionsRevokeInput) -> None:
    _revoke(ctx, str(request.id))


def sessions_link(ctx: Context, request: SessionsLinkInput) -> SessionsLinkOutput:
    tenant, email = acting_tenant(ctx, request.tenant), request.email and normal_email(request.email)
    with change_by(ctx) as change:
        link, expires_at = links.make_link(change, request.server, email, tenant)
    return SessionsLinkOutput(link=link, expires_at=expires_at)


def sessions_sign_in(ctx: Context, request: SessionsSignInInput) -> NewSession:
    return NewSession.model_validate(links.redeem(ctx, request.code))


def sessions_sign_out(ctx: Context, request: SessionsSignOutInput) -> None:
    session_id = actor_of(ctx).session_id
    if session_id is None:
        raise SessionNotFound("The local operator has no session to end.")
    _revoke(ctx, session_id)


def _within_reach(ctx: Context, asked: str | None = None) -> ColumnElement[bool]:
    if "kairo.session.manage" in ctx.caller.permissions:
        return visible(ctx, sessions.c.tenant, asked)
    own, tenant = sessions.c.email == actor_of(ctx).subject, acting_tenant(ctx, asked)
    # A tenant's admin may hold this token, so it must not reach the user's sessions elsewhere.
    return own & (sessions.c.tenant == tenant) if tenant else own


def _revoke(ctx: Context, session_id: str) -> None:
    query = select(sessions).where(sessions.c.id == session_id, _within_reach(ctx))
    with change_by(ctx) as change:
        session = change.first(query)
        if session is None:
            raise SessionNotFound()
        if session["revoked_at"] is None:
            change.execute(update(sessions).filter_by(id=session_id).values(revoked_at=now()))
            change.record("session.revoked", session_id, session["tenant"], email=session["email"])
