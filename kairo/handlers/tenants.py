from sqlalchemy import insert, select, update

from capsmith.runtime import Context
from kairo.erasure.sweep import erase
from kairo.erasure.tenants import ErasedTenant, delete_tenant, members_of
from kairo.erasure.users import ErasedUsers, remove_users
from kairo.identity.access import confined_to, require, require_unconfined, tenant_filter
from kairo.identity.changes import change_by
from kairo.installation import database_of
from kairo.logs.audit import Origin, changed_fields
from kairo.storage.columns import now
from kairo.storage.database import in_lists
from kairo.storage.paging import Order
from kairo.storage.tables import tenants
from kairo_api.errors import TenantExists, TenantNotFound
from kairo_api.models import (
    Tenant,
    TenantErasure,
    TenantsCreateInput,
    TenantsEraseInput,
    TenantsListInput,
    TenantsListOutput,
    TenantsUpdateInput,
)

_ORDER = Order("tenants", tenants.c.id)


def tenants_list(ctx: Context, request: TenantsListInput) -> TenantsListOutput:
    query = select(tenants).where(tenant_filter(ctx, tenants.c.id))
    return TenantsListOutput.model_validate(_ORDER.page(database_of(ctx), query, request))


def tenants_create(ctx: Context, request: TenantsCreateInput) -> Tenant:
    require_unconfined(ctx, "Creating a tenant")
    tenant = Tenant(id=request.id, name=request.name or request.id, status="active", created_at=now())
    with change_by(ctx) as change:
        if change.first(select(tenants).where(tenants.c.id == tenant.id)):
            raise TenantExists(f"The tenant {tenant.id} exists already.")
        change.execute(insert(tenants).values(dict(tenant)))
        change.record("tenant.created", tenant.id, tenant.id, name=tenant.name)
    return tenant


def tenants_update(ctx: Context, request: TenantsUpdateInput) -> Tenant:
    if request.id != confined_to(ctx):
        require_unconfined(ctx, "Changing another")
    with change_by(ctx) as change:
        tenant = change.first(select(tenants).where(tenants.c.id == request.id))
        if tenant is None:
            raise TenantNotFound(f"No tenant has the id {request.id}.")
        if changes := changed_fields(tenant, name=request.name, status=request.status):
            change.execute(update(tenants).where(tenants.c.id == request.id).values(changes))
            previous = {name: tenant[name] for name in changes}
            change.record("tenant.changed", request.id, request.id, previous=previous, **changes)
    return Tenant.model_validate(tenant | changes)


def tenants_erase(ctx: Context, request: TenantsEraseInput) -> TenantErasure:
    require_unconfined(ctx, "Erasing a tenant")
    if request.with_users:
        require(ctx, "kairo.user.manage", "Erasing its users")
    with change_by(ctx) as change:
        members = members_of(change, request.id)
        leaving = [email for email, only_here in members.items() if only_here and request.with_users]
        for emails in in_lists(leaving):
            remove_users(change, emails)
        if delete_tenant(change, request.id):
            change.record("tenant.removed", request.id, request.id)
    tenant = ErasedTenant(request.id)
    answer = erase(database_of(ctx), Origin.of(ctx), tenant, *map(ErasedUsers, in_lists(leaving)))
    if not answer["rewritten"] and not answer["still_named_in"]:
        raise TenantNotFound(f"No tenant has the id {request.id}, and no record names it.")
    return TenantErasure(
        **answer,
        alias=tenant.alias,
        erased_users=len(leaving),
        remaining_users=sorted(members.keys() - leaving),
    )
