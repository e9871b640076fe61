"""From an identity provider's token to a user. Only Kairo's own roles count, and nothing is cached."""

import json
from collections.abc import Mapping
from typing import Any

from sqlalchemy import bindparam, delete, insert, select

from capsmith.runtime import nonempty_env
from kairo.identity.actors import Actor, permissions_of
from kairo.identity.tokens import digest
from kairo.identity.users import MAX_EMAIL_LENGTH, add_user, find_user, normalize_email
from kairo.logs.audit import Change, Origin, changing
from kairo.storage.columns import now
from kairo.storage.database import Database, Reader
from kairo.storage.tables import identities, memberships, tenants, users
from kairo_api.errors import Forbidden

_MAX_NAME_LENGTH = 200
_MEMBERSHIPS = (
    select(
        *users.c["id", "email", "name", "portal_role"],
        memberships.c.tenant,
        memberships.c.role.label("tenant_role"),
        tenants.c.name.label("tenant_name"),
        tenants.c.status,
    )
    .join_from(identities, users)
    .outerjoin(memberships, memberships.c.email == users.c.email)
    .outerjoin(tenants, tenants.c.id == memberships.c.tenant)
    .where(identities.c.digest == bindparam("identity"))
)


def holder_of_claims(database: Database, claims: Mapping[str, Any], tenant: str | None) -> Actor | None:
    identity = _digest(claims["iss"], claims["sub"])
    if actor := holder_of_identity(database, identity, tenant):
        return actor
    email = _verified_email(claims)
    # First here, so that strangers hold up no writer.
    _check_linkable(database, identity, claims["iss"], email)
    with changing(database, Origin(email)) as change:
        if holder_of_identity(change, identity, None) is None:  # Or a call beside this one was first.
            _check_linkable(change, identity, claims["iss"], email)
            if find_user(change, email) is None:
                add_user(change, email, _name(claims) or email, "portal_user")
            link(change, email, claims["iss"], claims["sub"])
    return holder_of_identity(database, identity, tenant)


def holder_of_identity(reader: Reader, identity: str, tenant: str | None) -> Actor | None:
    """`tenant` is the one that they chose. Raises `Forbidden` if they cannot act for it."""
    rows = reader.rows(_MEMBERSHIPS, identity=identity)
    if not rows:
        return None
    user = rows[0]
    active = {row["tenant"]: row for row in rows if row["status"] == "active"}
    if user["portal_role"] == "portal_user":  # A wider role works across tenants, and needs none.
        # Whoever was removed from their last tenant gets no more than a stranger.
        if user["tenant"] is None and not _may_sign_up(user["email"]):
            raise Forbidden(f"{user['email']} is a member of no tenant. Ask an admin to add you to one.")
        if tenant is None and (len(rows) == 1 or not active):
            tenant = user["tenant"]
    if tenant is not None and tenant not in active:
        member = any(row["tenant"] == tenant for row in rows)
        raise Forbidden(f"{tenant} is suspended." if member else f"You are no member of {tenant[:100]!r}.")
    membership = active.get(tenant, {})
    return Actor(
        user["email"],
        tenant,
        permissions_of(user["portal_role"], membership.get("tenant_role")),
        tenants=tuple(sorted(active)),
        id=user["id"],
        name=user["name"],
        identity=identity,
        portal_role=user["portal_role"],
        tenant_role=membership.get("tenant_role"),
        tenant_name=membership.get("tenant_name"),
    )


def link(change: Change, email: str, issuer: str, subject: str) -> None:
    """A user has one identity at an issuer, and an identity one user, so this replaces either's last link."""
    identity = _digest(issuer, subject)
    own = (identities.c.email == email) & (identities.c.issuer == issuer)
    change.execute(delete(identities).where(own | (identities.c.digest == identity)))
    change.execute(insert(identities).values(digest=identity, issuer=issuer, email=email, linked_at=now()))
    change.record("user.linked", email, issuer=issuer, subject=subject)


def _digest(issuer: str, subject: str) -> str:
    return digest(json.dumps([issuer, subject]))


def _verified_email(claims: Mapping[str, Any]) -> str:
    # Cognito writes the flag as text, and Entra ID has its own name for it.
    verified = claims.get("email_verified", claims.get("xms_edov")) in (True, "true")
    email = claims.get("email")
    if verified and isinstance(email, str) and "@" in email and email.isprintable():
        lower = email.lower()
        # The Kelvin sign's lower case is `k`, which would make one mailbox pass for another.
        if len(lower) <= MAX_EMAIL_LENGTH and email.isascii() == normalize_email(email).isascii():
            return normalize_email(email)
    raise Forbidden(
        "Kairo does not know you yet, and your access token has no verified email address. "
        "Have the provider add the claims email and email_verified, or the operator run `kairo users link`."
    )


def _name(claims: Mapping[str, Any]) -> str:
    name = claims.get("name")
    return name.strip()[:_MAX_NAME_LENGTH] if isinstance(name, str) and name.isprintable() else ""


def _check_linkable(reader: Reader, identity: str, issuer: str, email: str) -> None:
    if find_user(reader, email) is None:
        # A removed user's row stays, without the address, or they could sign up again at once.
        removed = reader.first(select(identities).filter_by(digest=identity, email=None))
        if removed or not _may_sign_up(email):
            raise Forbidden(f"Kairo has no user {email}. Ask an admin to create one.")
    other = select(identities).filter_by(email=email, issuer=issuer).where(identities.c.digest != identity)
    if reader.first(other):  # An address may pass to a new employee, who must not inherit its rights.
        raise Forbidden(
            f"{email} is linked to another account at your provider. The operator can run `kairo users link`."
        )


def _may_sign_up(email: str) -> bool:
    allowed = (nonempty_env("KAIRO_OIDC_SIGN_UP") or "").lower().replace(",", " ").split()
    return "*" in allowed or email.rpartition("@")[2] in (domain.removeprefix("@") for domain in allowed)
