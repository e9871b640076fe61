from sqlalchemy import delete, select, update

from capsmith.runtime import Context
from kairo.identity.actors import normal_email, require_holding
from kairo.identity.changes import change_by
from kairo.identity.users import USERS, add_user, existing_user, find_user
from kairo.installation import database_of
from kairo.logs.audit import differences
from kairo.storage.paging import Order
from kairo.storage.search import matches, search_text
from kairo.storage.tables import memberships, users
from kairo_api import ROLES
from kairo_api.errors import UserExists
from kairo_api.models import (
    User,
    UsersCreateInput,
    UsersListInput,
    UsersListOutput,
    UsersRemoveInput,
    UsersUpdateInput,
)

_ORDER = Order("users", users.c.email)


def users_list(ctx: Context, request: UsersListInput) -> UsersListOutput:
    query = USERS.where(matches(users, request.search)) if request.search else USERS
    return UsersListOutput.model_validate(_ORDER.page(database_of(ctx), query, request))


def users_create(ctx: Context, request: UsersCreateInput) -> User:
    email = normal_email(request.email)
    require_holding(ctx, ROLES[request.portal_role])
    with change_by(ctx) as change:
        if find_user(change, email):
            raise UserExists(f"The user {email} exists already.")
        return User.model_validate(add_user(change, email, request.name or email, request.portal_role))


def users_update(ctx: Context, request: UsersUpdateInput) -> User:
    email = normal_email(request.email)
    if request.portal_role:
        require_holding(ctx, ROLES[request.portal_role])
    with change_by(ctx) as change:
        user = existing_user(change, email)
        if changes := differences(user, name=request.name, portal_role=request.portal_role):
            text = search_text(email, request.name or user["name"])
            change.execute(update(users).where(users.c.email == email).values(search_text=text, **changes))
            change.record("user.changed", email, previous={name: user[name] for name in changes}, **changes)
    return User.model_validate(user | changes)


def users_remove(ctx: Context, request: UsersRemoveInput) -> None:
    email = normal_email(request.email)
    with change_by(ctx) as change:
        existing_user(change, email)
        # Each tenant learns in its own log that it lost a member.
        for membership in change.rows(select(memberships).where(memberships.c.email == email)):
            change.record("membership.removed", email, membership["tenant"], role=membership["role"])
        change.execute(delete(users).where(users.c.email == email))
        change.record("user.removed", email)
