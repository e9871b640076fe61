from sqlalchemy import select, update

from capsmith.runtime import Context, nonempty_env
from kairo.erasure.sweep import erase
from kairo.erasure.users import ErasedUsers, remove_users
from kairo.identity.access import confined_to, require_grantable, require_unconfined
from kairo.identity.changes import change_by
from kairo.identity.issuers import revoke_beyond_rights
from kairo.identity.single_sign_on import link
from kairo.identity.users import USERS, add_user, existing_user, find_user, normalize_email
from kairo.installation import database_of
from kairo.logs.audit import Origin, changed_fields
from kairo.storage.database import Reader, Row
from kairo.storage.paging import Order
from kairo.storage.search import matches, search_text
from kairo.storage.tables import memberships, users
from kairo_api import ROLES
from kairo_api.errors import InvalidInput, LastAdmin, UserExists, UserNotFound
from kairo_api.models import (
    ChangedUser,
    Removal,
    User,
    UserErasure,
    UsersCreateInput,
    UsersEraseInput,
    UsersLinkInput,
    UsersListInput,
    UsersListOutput,
    UsersRemoveInput,
    UsersUpdateInput,
)

_ORDER = Order("users", users.c.email)


def users_list(ctx: Context, request: UsersListInput) -> UsersListOutput:
    query = USERS.where(matches(users, request.search)) if request.search else USERS
    if tenant := confined_to(ctx):
        query = query.where(users.c.email.in_(select(memberships.c.email).filter_by(tenant=tenant)))
    return UsersListOutput.model_validate(_ORDER.page(database_of(ctx), query, request))


def users_create(ctx: Context, request: UsersCreateInput) -> User:
    email = normalize_email(request.email)
    _require_granting(ctx, request.portal_role)
    with change_by(ctx) as change:
        if find_user(change, email):
            raise UserExists(f"The user {email} exists already.")
        return User.model_validate(add_user(change, email, request.name or email, request.portal_role))


def users_update(ctx: Context, request: UsersUpdateInput) -> ChangedUser:
    email = normalize_email(request.email)
    if request.portal_role:
        _require_granting(ctx, request.portal_role)
    with change_by(ctx) as change:
        user = _user_within_reach(ctx, change, email)
        if changes := changed_fields(user, name=request.name, portal_role=request.portal_role):
            if "portal_role" in changes:
                _keep_last_admin(ctx, change, user)
            text = search_text(email, request.name or user["name"])
            change.execute(update(users).where(users.c.email == email).values(search_text=text, **changes))
            change.record("user.changed", email, previous={name: user[name] for name in changes}, **changes)
        revoked = revoke_beyond_rights(change, email)
    return ChangedUser.model_validate(user | changes | {"revoked_sessions": revoked})


def users_remove(ctx: Context, request: UsersRemoveInput) -> Removal:
    email = normalize_email(request.email)
    with change_by(ctx) as change:
        _keep_last_admin(ctx, change, _user_within_reach(ctx, change, email))
        return Removal.model_validate({"revoked_sessions": remove_users(change, [email])})


def users_erase(ctx: Context, request: UsersEraseInput) -> UserErasure:
    require_unconfined(ctx, "Erasing a user")  # Their records may lie in any tenant's log.
    email = normalize_email(request.email)
    with change_by(ctx) as change:
        if user := find_user(change, email):
            _keep_last_admin(ctx, change, user)
        revoked = remove_users(change, [email]) if user else []
    erased = ErasedUsers([email])
    answer = erase(database_of(ctx), Origin.of(ctx), erased)
    if not answer["rewritten"] and not answer["still_named_in"]:
        raise UserNotFound(f"No user has the address {email}, and no record names it.")
    return UserErasure(
        alias=erased.aliases[email], revoked_sessions=erased.replaced(revoked, email), **answer
    )


def users_link(ctx: Context, request: UsersLinkInput) -> None:
    """For the local operator alone: an admin who linked their own account would keep that user's rights."""
    email, issuer = normalize_email(request.email), request.issuer or nonempty_env("KAIRO_OIDC_ISSUER")
    if issuer is None:
        raise InvalidInput.at("issuer", "Name the issuer, since KAIRO_OIDC_ISSUER is not set.")
    with change_by(ctx) as change:
        existing_user(change, email)
        link(change, email, issuer, request.subject)


def _require_granting(ctx: Context, portal_role: str) -> None:
    require_grantable(ctx, ROLES[portal_role])
    if portal_role != "portal_user":
        require_unconfined(ctx, f"Making a {portal_role.replace('_', ' ')}")


def _user_within_reach(ctx: Context, reader: Reader, email: str) -> Row:
    """A change to a user holds in all their tenants, and a portal admin acts in every one."""
    user = existing_user(reader, email)
    tenants = [row["tenant"] for row in reader.rows(select(memberships.c.tenant).filter_by(email=email))]
    if tenants != [confined_to(ctx)] or user["portal_role"] != "portal_user":
        require_unconfined(
            ctx, "Changing a portal admin or backend, or a user who is not that tenant's alone,"
        )
    return user


def _keep_last_admin(ctx: Context, reader: Reader, user: Row) -> None:
    """The local operator needs no role, and so can always make another."""
    if user["portal_role"] != "portal_admin" or ctx.caller.local:
        return
    others = USERS.where(users.c.portal_role == "portal_admin", users.c.email != user["email"])
    if reader.first(others.limit(1)) is None:
        raise LastAdmin(f"{user['email']} is the last portal admin. Make another first.")
