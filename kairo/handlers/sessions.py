from datetime import timedelta

from sqlalchemy import ColumnElement, case, select, update

from capsmith.runtime import Context
from kairo.identity import links
from kairo.identity.access import acting_tenant, actor_of, require_grantable, tenant_filter
from kairo.identity.changes import change_by
from kairo.identity.issuers import issuers_for
from kairo.identity.tokens import SESSION_FIELDS, is_active, issue, revoke, session_permissions
from kairo.identity.users import normalize_email
from kairo.installation import database_of
from kairo.storage.columns import now
from kairo.storage.paging import Order
from kairo.storage.tables import sessions
from kairo_api import ROLES
from kairo_api.errors import CannotAdopt, SessionNotFound
from kairo_api.models import (
    NewSession,
    Session,
    SessionsAdoptInput,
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
    query = select(*SESSION_FIELDS, status.label("status")).where(_within_reach(ctx, request.tenant))
    if request.email:
        query = query.where(sessions.c.email == normalize_email(request.email))
    if request.status:
        query = query.where(status == request.status)
    return SessionsListOutput.model_validate(_ORDER.page(database_of(ctx), query, request))


def sessions_create(ctx: Context, request: SessionsCreateInput) -> NewSession:
    tenant, email = acting_tenant(ctx, request.tenant), normalize_email(request.email)
    actor = actor_of(ctx)
    lifetime = timedelta(**{_UNITS[request.expires_in[-1]]: int(request.expires_in[:-1])})
    with change_by(ctx) as change:
        require_grantable(ctx, session_permissions(change, email, tenant))
        session = issue(
            change,
            email,
            tenant,
            name=request.name,
            lifetime=lifetime,
            issued_by=change.origin.actor,
            issuers=issuers_for(change, actor, email),
            may_administer_portal=_administers_portal(ctx),
        )
    return NewSession.model_validate(session)


def sessions_adopt(ctx: Context, request: SessionsAdoptInput) -> Session:
    actor, chosen = actor_of(ctx), sessions.c.id == str(request.id)
    query = select(*SESSION_FIELDS).where(chosen, is_active(), _within_reach(ctx))
    with change_by(ctx) as change:
        session = change.first(query)
        if session is None:
            raise SessionNotFound("No active session that you can see has this id.")
        require_grantable(ctx, session_permissions(change, session["email"], session["tenant"]))
        previous, issuers = session["issuers"], issuers_for(change, actor, session["email"])
        if not previous:
            raise CannotAdopt("This token depends on no issuer already.")
        if set(previous) <= set(issuers):
            raise CannotAdopt(
                f"This token depends on {', '.join(previous)}, and so would any that you issue. "
                "Another admin, or the local operator, can adopt it."
            )
        may_administer = sessions.c.may_administer_portal if _administers_portal(ctx) else False
        change.execute(
            update(sessions).where(chosen).values(issuers=issuers, may_administer_portal=may_administer)
        )
        change.record(
            "session.adopted",
            session["id"],
            session["tenant"],
            issuers=issuers,
            previous={"issuers": previous},
        )
    return Session.model_validate(session | {"issuers": issuers, "status": "active"})


def sessions_revoke(ctx: Context, request: SessionsRevokeInput) -> None:
    _revoke(ctx, str(request.id))


def sessions_link(ctx: Context, request: SessionsLinkInput) -> SessionsLinkOutput:
    tenant, email = acting_tenant(ctx, request.tenant), request.email and normalize_email(request.email)
    with change_by(ctx) as change:
        link, expires_at = links.make_link(change, request.server, email, tenant)
    return SessionsLinkOutput(link=link, expires_at=expires_at)


def sessions_sign_in(ctx: Context, request: SessionsSignInInput) -> NewSession:
    return NewSession.model_validate(links.redeem(ctx, request.code))


def sessions_sign_out(ctx: Context, request: SessionsSignOutInput) -> None:
    session_id = actor_of(ctx).session_id
    if session_id is None:
        raise SessionNotFound("Only a token of Kairo's own has a session to end.")
    _revoke(ctx, session_id)


def _administers_portal(ctx: Context) -> bool:
    return ROLES["portal_admin"] <= ctx.caller.permissions


def _within_reach(ctx: Context, asked: str | None = None) -> ColumnElement[bool]:
    if "kairo.session.manage" in ctx.caller.permissions:
        return tenant_filter(ctx, sessions.c.tenant, asked)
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
            revoke(change, [session])
