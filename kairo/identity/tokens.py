"""Issuing tokens and finding their holders. Nothing is cached, so a revocation holds at once."""

import hashlib
import secrets
import uuid
from datetime import timedelta

from sqlalchemy import ColumnElement, and_, bindparam, insert, or_, select, update

from kairo.identity.actors import Actor, permissions_of
from kairo.identity.users import existing_user
from kairo.logs.audit import Change
from kairo.storage.columns import now
from kairo.storage.database import Reader, Row, in_lists
from kairo.storage.tables import memberships, sessions, tenants, users
from kairo_api.errors import MembershipNotFound, TenantSuspended

# Lets a secret scanner recognise a token, and keeps one from starting with a dash.
PREFIX = "kairo_"

SESSION_FIELDS = sessions.c[
    "id", "email", "tenant", "name", "issued_by", "issuers", "created_at", "expires_at"
]

_HOLDER = (
    select(
        sessions.c.id.label("session_id"),
        sessions.c.tenant,
        sessions.c.may_administer_portal,
        users.c.id,
        users.c.email,
        users.c.name,
        users.c.portal_role,
        memberships.c.role.label("tenant_role"),
        tenants.c.name.label("tenant_name"),
    )
    .join(users, users.c.email == sessions.c.email)
    .outerjoin(tenants, tenants.c.id == sessions.c.tenant)
    .outerjoin(
        memberships, and_(memberships.c.tenant == sessions.c.tenant, memberships.c.email == sessions.c.email)
    )
    .where(
        sessions.c.revoked_at.is_(None),
        sessions.c.expires_at > bindparam("now"),
        or_(sessions.c.tenant.is_(None), and_(memberships.c.role.is_not(None), tenants.c.status == "active")),
    )
)
_BY_TOKEN = _HOLDER.where(sessions.c.token_hash == bindparam("token_hash"))
_BY_SESSION = _HOLDER.where(sessions.c.id == bindparam("session_id"))


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """A fast hash is enough for 256 random bits, which no one can search for."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def is_active() -> ColumnElement[bool]:
    return sessions.c.revoked_at.is_(None) & (sessions.c.expires_at > now())


def holder_of(reader: Reader, token: str) -> Actor | None:
    return _actor(reader.first(_BY_TOKEN, token_hash=digest(token), now=now()))


def suspended_tenant_of(reader: Reader, token: str) -> str | None:
    """The tenant whose suspension is all that stands in this token's way."""
    row = reader.first(
        select(sessions.c.tenant)
        .join(tenants, tenants.c.id == sessions.c.tenant)
        .where(sessions.c.token_hash == digest(token), is_active(), tenants.c.status == "suspended")
    )
    return row["tenant"] if row else None


def holder_of_session(reader: Reader, session_id: str) -> Actor | None:
    return _actor(reader.first(_BY_SESSION, session_id=session_id, now=now()))


def _actor(row: Row | None) -> Actor | None:
    if row is None:
        return None
    portal_role = row["portal_role"] if row["may_administer_portal"] else "portal_user"
    return Actor(
        row["email"],
        row["tenant"],
        permissions_of(portal_role, row["tenant_role"]),
        id=row["id"],
        name=row["name"],
        session_id=row["session_id"],
        portal_role=portal_role,
        tenant_role=row["tenant_role"],
        tenant_name=row["tenant_name"],
    )


def session_permissions(reader: Reader, email: str, tenant: str | None) -> frozenset[str]:
    """What a session of this user in this tenant could do. Raises if there can be no such session."""
    if tenant is None:
        return permissions_of(existing_user(reader, email)["portal_role"], None)
    # One answer for a stranger and for nobody, so that a tenant's admin cannot tell who has an account.
    member = reader.first(
        select(memberships.c.role, tenants.c.status, users.c.portal_role)
        .join_from(memberships, tenants)
        .join_from(memberships, users)
        .where(memberships.c.tenant == tenant, memberships.c.email == email)
    )
    if member is None:
        raise MembershipNotFound(f"{email} is not a member of {tenant}. `kairo memberships set` adds them.")
    if member["status"] != "active":
        raise TenantSuspended(f"{tenant} is suspended.")
    return permissions_of(member["portal_role"], member["role"])


def issue(
    change: Change,
    email: str,
    tenant: str | None,
    *,
    name: str | None,
    lifetime: timedelta,
    issued_by: str,
    issuers: list[str],
    may_administer_portal: bool,
) -> Row:
    """Return the new session with its token."""
    token, session_id, created_at = PREFIX + new_secret(), str(uuid.uuid4()), now()
    expires_at = created_at + lifetime
    session = {
        "id": session_id,
        "email": email,
        "tenant": tenant,
        "name": name,
        "issued_by": issued_by,
        "issuers": issuers,
        "created_at": created_at,
        "expires_at": expires_at,
    }
    change.execute(
        insert(sessions).values(
            token_hash=digest(token), may_administer_portal=may_administer_portal, **session
        )
    )
    change.record("session.created", session_id, tenant, email=email, expires_at=expires_at.isoformat())
    return session | {"status": "active", "token": token}


def revoke(change: Change, ending: list[Row], **details: str) -> None:
    for ids in in_lists(session["id"] for session in ending):
        change.execute(update(sessions).where(sessions.c.id.in_(ids)).values(revoked_at=now()))
    for session in ending:
        change.record("session.revoked", session["id"], session["tenant"], email=session["email"], **details)
