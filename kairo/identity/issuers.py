"""A token that one user issues for another lasts only while its issuers could issue it again.

Whoever issues a token has seen it, and can use it to issue more. So a session stores its whole chain of
issuers, and losing the right ends the chain at any depth in one step.
"""

import json

from sqlalchemy import Text, select, type_coerce, update

from kairo.identity.actors import Actor
from kairo.identity.tokens import SESSION_FIELDS, is_active, revoke
from kairo.identity.users import find_user
from kairo.logs.audit import Change
from kairo.storage.database import Reader, Row, in_lists
from kairo.storage.tables import memberships, sessions, users


def issuers_for(reader: Reader, actor: Actor, email: str) -> list[str]:
    """The issuers of a token that this actor makes for this user. Nobody depends on themselves."""
    if actor.local:
        return []
    own = reader.first(select(sessions.c.issuers).where(sessions.c.id == actor.session_id))
    chain = [*(own["issuers"] if own else []), actor.subject]
    return [issuer for issuer in chain if issuer != email]


def live_issuers(reader: Reader) -> set[str]:
    """Everyone on whom an active token depends."""
    chains = reader.rows(select(sessions.c.issuers).where(is_active()).distinct())
    return {issuer for chain in chains for issuer in chain["issuers"]}


def revoke_beyond_rights(change: Change, issuer: str) -> list[Row]:
    """Call this after changing a user's roles. Returns the sessions that ended."""
    user = find_user(change, issuer)
    if user and user["portal_role"] == "portal_admin":
        return []
    roles = select(memberships.c.tenant).filter_by(email=issuer, role="tenant_admin")
    administered = {row["tenant"] for row in change.rows(roles)}
    candidates = change.rows(
        select(*SESSION_FIELDS, sessions.c.may_administer_portal, users.c.portal_role)
        .join_from(sessions, users)
        .where(
            is_active(), type_coerce(sessions.c.issuers, Text).contains(json.dumps(issuer), autoescape=True)
        )
        .order_by(sessions.c.created_at)
    )
    ended, narrowed = [], []
    for session in candidates:
        portal_role, may_administer_portal = session.pop("portal_role"), session.pop("may_administer_portal")
        if issuer not in session["issuers"]:
            continue
        if session["tenant"] not in administered or (may_administer_portal and portal_role == "portal_admin"):
            ended.append(session | {"status": "revoked"})
        elif may_administer_portal:
            narrowed.append(session["id"])
    revoke(change, ended, issuer=issuer)
    for ids in in_lists(narrowed):
        change.execute(update(sessions).where(sessions.c.id.in_(ids)).values(may_administer_portal=False))
    return ended
