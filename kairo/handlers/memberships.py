from sqlalchemy import delete, insert, select, update

from capsmith.runtime import Context
from kairo.identity.access import require, require_grantable, required_tenant, tenant_filter
from kairo.identity.changes import change_by
from kairo.identity.issuers import revoke_beyond_rights
from kairo.identity.users import existing_user, normalize_email
from kairo.installation import database_of
from kairo.storage.columns import now
from kairo.storage.paging import Order
from kairo.storage.tables import memberships, sessions, users
from kairo_api import ROLES
from kairo_api.errors import MembershipNotFound
from kairo_api.models import (
    ChangedMembership,
    MembershipsListInput,
    MembershipsListOutput,
    MembershipsRemoveInput,
    MembershipsSetInput,
    Removal,
)

_ORDER = Order("memberships", memberships.c.tenant, memberships.c.email)


def memberships_list(ctx: Context, request: MembershipsListInput) -> MembershipsListOutput:
    query = (
        select(memberships, users.c.name)
        .join(users)
        .where(tenant_filter(ctx, memberships.c.tenant, request.tenant))
    )
    if request.email:
        query = query.where(memberships.c.email == normalize_email(request.email))
    return MembershipsListOutput.model_validate(_ORDER.page(database_of(ctx), query, request))


def memberships_set(ctx: Context, request: MembershipsSetInput) -> ChangedMembership:
    tenant, email, role = required_tenant(ctx, request.tenant), normalize_email(request.email), request.role
    require_grantable(ctx, ROLES[role])
    member = {"tenant": tenant, "email": email}
    with change_by(ctx) as change:
        membership = change.first(select(memberships).filter_by(**member))
        if membership is None:
            # Or a tenant's admin could learn who has an account, and then act in that person's name.
            require(ctx, "kairo.user.manage", "Adding a user to a tenant")
        user = existing_user(change, email)
        if membership is None:
            membership = member | {"role": role, "created_at": now()}
            change.execute(insert(memberships).values(membership))
            change.record("membership.created", email, tenant, role=role)
        elif membership["role"] != role:
            change.execute(update(memberships).filter_by(**member).values(role=role))
            change.record(
                "membership.changed", email, tenant, role=role, previous={"role": membership["role"]}
            )
        answer = {"role": role, "name": user["name"], "revoked_sessions": revoke_beyond_rights(change, email)}
    return ChangedMembership.model_validate(membership | answer)


def memberships_remove(ctx: Context, request: MembershipsRemoveInput) -> Removal:
    tenant, email = required_tenant(ctx, request.tenant), normalize_email(request.email)
    with change_by(ctx) as change:
        if not change.execute(delete(memberships).filter_by(tenant=tenant, email=email)):
            raise MembershipNotFound(f"{email} is not a member of {tenant}.")
        # Or they would work again if the user came back.
        live = update(sessions).filter_by(tenant=tenant, email=email, revoked_at=None)
        revoked = change.execute(live.values(revoked_at=now()))
        change.record("membership.removed", email, tenant, sessions_revoked=revoked)
        return Removal.model_validate({"revoked_sessions": revoke_beyond_rights(change, email)})
