"""The rules that keep callers to their tenant and their rights."""

from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, bindparam, false, select, true

from capsmith.runtime import Context
from capsmith.runtime.problems import InsufficientScope
from kairo.identity.actors import Actor, name_in_logs
from kairo.installation import database_of
from kairo.storage.database import Row
from kairo.storage.tables import tenants
from kairo_api.errors import Forbidden, InvalidInput, TenantNotFound, TenantSuspended

ACROSS_TENANTS = "kairo.tenant.manage"
SERVES_TENANTS = "kairo.tenant.serve"

_UNKNOWN_TENANT = "No tenant has the id {!r}. `kairo tenants list` shows them."
_TENANT = select(*tenants.c["name", "status"]).where(tenants.c.id == bindparam("id"))


def actor_of(ctx: Context) -> Actor:
    caller = ctx.caller
    if isinstance(caller, Actor):
        return caller
    subject, tenant_name = name_in_logs(caller), caller.tenant and _tenant_name(ctx, caller.tenant)
    if caller.tenant and tenant_name is None:
        raise InvalidInput.at("tenant", _UNKNOWN_TENANT.format(caller.tenant))
    return Actor(
        subject,
        caller.tenant,
        caller.permissions,
        local=caller.local,
        id=subject,
        name=caller.subject,
        tenant_name=tenant_name,
    )


def acting_tenant(ctx: Context, asked: str | None = None, permission: str = ACROSS_TENANTS) -> str | None:
    """The tenant that a call is for. Every handler that touches a tenant's data gets it here."""
    if not reaches_out(ctx, asked, permission):
        return actor_of(ctx).tenant
    _existing_tenant(ctx, asked)
    return asked


def reaches_out(ctx: Context, asked: str | None, permission: str) -> bool:
    """Whether the call names another tenant than the caller's own. Raises unless they may."""
    own = actor_of(ctx).tenant
    if asked is None or asked == own:
        return False
    if own is not None:
        raise Forbidden(f"You act for the tenant {own}, and cannot reach another.")
    require(ctx, permission, "Naming a tenant")
    return True


def served_tenant(ctx: Context, asked: str | None) -> str | None:
    """The same for what an application reads, which a backend's token may do for any tenant."""
    return acting_tenant(ctx, asked, SERVES_TENANTS)


def rendering_actor(ctx: Context, asked: str | None) -> Actor:
    """The caller, in the tenant that a render is for. It has no role there."""
    actor = actor_of(ctx)
    if not reaches_out(ctx, asked, SERVES_TENANTS):
        return actor
    tenant = _existing_tenant(ctx, asked)
    if tenant["status"] != "active":
        raise TenantSuspended(f"{asked} is suspended.")
    return replace(actor, tenant=asked, tenant_name=tenant["name"])


def required_tenant(ctx: Context, asked: str | None) -> str:
    tenant = acting_tenant(ctx, asked)
    if tenant is None:
        raise InvalidInput.at("tenant", "Name a tenant, since you act for none.")
    return tenant


def tenant_filter(ctx: Context, column: ColumnElement[Any], asked: str | None = None) -> ColumnElement[bool]:
    """The condition on a tenant column for the rows that the caller may see."""
    tenant = acting_tenant(ctx, asked)
    if tenant is not None:
        return column == tenant
    return true() if sees_all_tenants(ctx, tenant) else false()


def sees_all_tenants(ctx: Context, tenant: str | None) -> bool:
    """Whether a list for this acting tenant shows the rows of all."""
    return tenant is None and ACROSS_TENANTS in ctx.caller.permissions


def confined_to(ctx: Context) -> str | None:
    """The one tenant that a session can affect, whatever its roles. The local operator is never confined."""
    return None if ctx.caller.local else ctx.caller.tenant


def require_unconfined(ctx: Context, what: str) -> None:
    if tenant := confined_to(ctx):
        raise Forbidden(f"You act for the tenant {tenant}. {what} needs a session without a tenant.")


def require(ctx: Context, permission: str, what: str) -> None:
    if permission in ctx.caller.out_of_scope:
        raise InsufficientScope(what, permission)
    if permission not in ctx.caller.permissions:
        raise Forbidden(f"{what} needs the permission {permission}.")


def require_grantable(ctx: Context, granted: frozenset[str]) -> None:
    if missing := granted - ctx.caller.permissions:
        if missing <= ctx.caller.out_of_scope:
            raise InsufficientScope("Granting this", *missing)
        raise Forbidden("You cannot grant more than you hold.")


def _existing_tenant(ctx: Context, tenant: str | None) -> Row:
    row = database_of(ctx).first(_TENANT, id=tenant)
    if row is None:
        raise TenantNotFound(_UNKNOWN_TENANT.format(tenant))
    return row


def _tenant_name(ctx: Context, tenant: str) -> str | None:
    row = database_of(ctx).first(_TENANT, id=tenant)
    return row["name"] if row else None
