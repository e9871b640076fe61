"""One-time links that sign a person in to the Cockpit."""

from datetime import datetime, timedelta

from sqlalchemy import delete, insert, select

from capsmith.runtime import Context
from kairo.identity.tokens import digest, issue, new_secret, session_permissions
from kairo.identity.users import add_user, find_user
from kairo.installation import database_of
from kairo.logs.audit import Change, Origin, changing
from kairo.storage.columns import now
from kairo.storage.database import Database, Row
from kairo.storage.marks import read_mark, write_mark
from kairo.storage.tables import sign_in_codes
from kairo_api.errors import MembershipNotFound, TenantSuspended, Unauthenticated

OPERATOR = "operator@localhost"
LINK_LIFETIME = timedelta(hours=1)
SESSION_LIFETIME = timedelta(days=7)

_FIRST_LINK_MARK = "first_link_made"
_SERVER_MARK = "served_at"
_USUAL_SERVER = "http://127.0.0.1:8000"
_REFUSAL = "This link was used already, or has expired. `kairo sessions link` makes another."


def make_link(
    change: Change, server: str | None, email: str | None, tenant: str | None
) -> tuple[str, datetime]:
    """Return the link and when it expires."""
    if email is None:
        email = OPERATOR
        if find_user(change, email) is None:
            add_user(change, email, "Operator", "portal_admin")
    session_permissions(change, email, tenant)
    code, expires_at = new_secret(), now() + LINK_LIFETIME
    change.execute(delete(sign_in_codes).where(sign_in_codes.c.expires_at <= now()))
    change.execute(
        insert(sign_in_codes).values(
            code_hash=digest(code),
            email=email,
            tenant=tenant,
            issued_by=change.origin.actor,
            expires_at=expires_at,
        )
    )
    change.record("session.link.created", email, tenant)
    server = server or read_mark(change, _SERVER_MARK) or _USUAL_SERVER
    # A browser never sends the fragment, so the code reaches no access log.
    return f"{server.rstrip('/')}/cockpit#code={code}", expires_at


def note_server(database: Database, server: str) -> None:
    """Links are made by another process, which has only the database to tell it where Kairo listens."""
    if read_mark(database, _SERVER_MARK) != server:
        with database.transaction() as transaction:
            write_mark(transaction, _SERVER_MARK, server)


def first_link(database: Database, server: str) -> str | None:
    """A link for the first server of a database, and None for every later one and every other worker."""
    with changing(database, Origin()) as change:
        if read_mark(change, _FIRST_LINK_MARK):
            return None
        write_mark(change, _FIRST_LINK_MARK, True)
        return make_link(change, server, None, None)[0]


def redeem(ctx: Context, code: str) -> Row:
    """Trade a link's code for a session."""
    database = database_of(ctx)
    valid = (sign_in_codes.c.code_hash == digest(code)) & (sign_in_codes.c.expires_at > now())
    # Read first, so that guesses never hold up the writers.
    link = database.first(select(sign_in_codes).where(valid))
    if link is None:
        raise Unauthenticated(_REFUSAL)
    with changing(database, Origin(link["email"], ctx.surface, ctx.request_id)) as change:
        if not change.execute(delete(sign_in_codes).where(valid)):
            raise Unauthenticated(_REFUSAL)
        try:
            session_permissions(change, link["email"], link["tenant"])
        except TenantSuspended:
            raise Unauthenticated(f"The tenant {link['tenant']} is suspended.") from None
        except MembershipNotFound:
            raise Unauthenticated("The link's user can no longer act for its tenant.") from None
        return issue(
            change,
            link["email"],
            link["tenant"],
            name="sign-in link",
            lifetime=SESSION_LIFETIME,
            issued_by=link["issued_by"],
            issuers=[],  # Only the local operator makes links.
            may_administer_portal=True,
        )
