"""Callers as Kairo knows them."""

from dataclasses import dataclass
from functools import cache

from capsmith.runtime import Caller
from kairo_api import ROLES


@dataclass(frozen=True, kw_only=True)
class Actor(Caller):
    """A user, whose `subject` is an email address, or else the local operator."""

    id: str
    name: str
    session_id: str | None = None
    identity: str | None = None  # In place of a session, under single sign-on.
    portal_role: str | None = None
    tenant_role: str | None = None
    tenant_name: str | None = None


@cache
def permissions_of(portal_role: str, tenant_role: str | None) -> frozenset[str]:
    return ROLES[portal_role] | (ROLES[tenant_role] if tenant_role else frozenset())


def name_in_logs(caller: Caller) -> str:
    """The system user is marked, so that one named `system` cannot pass for Kairo itself."""
    return caller.subject if isinstance(caller, Actor) or caller.anonymous else f"local:{caller.subject}"
