import json
from typing import Any

from sqlalchemy import select

from capsmith.runtime import Context
from capsmith.source.diagnostics import suggest
from kairo.declarations.settings import value_problem, visible_value
from kairo.evaluation.settings import ROLLOUT, rollout_in, value_for
from kairo.identity.access import (
    acting_tenant,
    confined_to,
    require,
    required_tenant,
    sees_all_tenants,
    served_tenant,
)
from kairo.identity.changes import change_by
from kairo.installation import database_of
from kairo.logs.audit import Change
from kairo.registry import setting_changes
from kairo.registry.declared import declared, declared_among
from kairo.registry.features import binding_switches
from kairo.registry.setting_changes import Slot
from kairo.registry.setting_rights import GLOBAL, Rights
from kairo.registry.settings import Layer, applying, in_every_scope, is_secret_key
from kairo.setting_keys import REGISTRY_SYNC, switch_of, switched_by
from kairo.storage.database import Reader, Row
from kairo.storage.paging import Order
from kairo.storage.search import begins_with
from kairo.storage.tables import config_entries
from kairo.storage.tables import config_history as history
from kairo_api.errors import ConfigNotFound, Forbidden, InvalidInput, RevisionNotFound
from kairo_api.models import (
    ConfigEntry,
    ConfigGetInput,
    ConfigHistoryInput,
    ConfigHistoryOutput,
    ConfigListInput,
    ConfigListOutput,
    ConfigRemoveInput,
    ConfigRestoreInput,
    ConfigSetInput,
)

MAX_VALUE_LENGTH = 2**20

_BY_KEY = Order("config", *config_entries.c["key", "tenant"])
_NEWEST_FIRST = Order("config history", history.c.revision, descending=True)


def config_list(ctx: Context, request: ConfigListInput) -> ConfigListOutput:
    database, tenant = database_of(ctx), served_tenant(ctx, request.tenant)
    if sees_all_tenants(ctx, tenant):
        query = in_every_scope(binding_switches(database))
    else:
        query = applying(tenant, binding_switches(database) if tenant else ())
    if request.prefix:
        query = query.where(begins_with(config_entries.c.key, request.prefix))
    if request.scope:
        layers = [layer.value for layer in Layer if layer.scope == request.scope]
        query = query.where(config_entries.c.layer.in_(layers))
    page, rights = _BY_KEY.page(database, query, request), Rights(ctx, database, tenant)
    return ConfigListOutput(
        items=[_to_entry(row, rights, request.subject) for row in page["items"]],
        next_cursor=page["next_cursor"],
    )


def config_get(ctx: Context, request: ConfigGetInput) -> ConfigEntry:
    return _applying(ctx, database_of(ctx), request.key, served_tenant(ctx, request.tenant), request.subject)


def config_set(ctx: Context, request: ConfigSetInput) -> ConfigEntry:
    slot = _slot(ctx, request)
    with change_by(ctx) as change:
        slot.require_revision(change, request.revision)
        if request.percent is None:
            return _set(ctx, change, slot, request.value, request.is_secret)
        now = _applying(ctx, change, slot.key, slot.tenant)
        stable = now.rollout.stable if now.rollout else now.value
        rollout = {"percent": request.percent, "candidate": request.value, "stable": stable}
        return _set(ctx, change, slot, {ROLLOUT: rollout}, request.is_secret, percent=request.percent)


def config_remove(ctx: Context, request: ConfigRemoveInput) -> None:
    slot = _slot(ctx, request)
    with change_by(ctx) as change:
        slot.require_revision(change, request.revision)
        if slot.read(change) is None:
            raise ConfigNotFound(f"Nobody has set a {slot.layer.scope} value for {slot.key}.")
        _keep_portal_switch(ctx, change, slot)
        setting_changes.remove(change, slot)


def config_history(ctx: Context, request: ConfigHistoryInput) -> ConfigHistoryOutput:
    database, slot = database_of(ctx), _slot(ctx, request)
    page = _NEWEST_FIRST.page(database, select(history).filter_by(**slot.in_history), request)
    shown: Row = {"scope": slot.layer.scope, "tenant": slot.tenant}
    if is_secret_key(database, slot.key):
        shown |= {"value": None, "is_secret": True}
    return ConfigHistoryOutput.model_validate(page | {"items": [row | shown for row in page["items"]]})


def config_restore(ctx: Context, request: ConfigRestoreInput) -> ConfigEntry:
    slot, number = _slot(ctx, request), request.to_revision
    with change_by(ctx) as change:
        slot.require_revision(change, request.revision)
        old = change.first(select(history).filter_by(revision=number, **slot.in_history))
        if old is None:
            raise RevisionNotFound(f"The {slot.layer.scope} value of {slot.key} has no revision {number}.")
        if old["removed"]:
            raise InvalidInput.at(
                "to_revision", "This revision removed the value. `config remove` does so too."
            )
        if old["is_secret"] or is_secret_key(change, slot.key):
            raise InvalidInput.at("to_revision", "The old values of a secret key are not kept.")
        return _set(ctx, change, slot, old["value"], False, restored=number)


def _slot(
    ctx: Context, request: ConfigSetInput | ConfigRemoveInput | ConfigHistoryInput | ConfigRestoreInput
) -> Slot:
    if request.scope == "tenant":
        return Slot(request.key, required_tenant(ctx, request.tenant))
    tenant = acting_tenant(ctx, request.tenant)
    if tenant and request.scope is None:
        return Slot(request.key, tenant)
    require(ctx, GLOBAL, "A global value")
    if request.tenant:
        raise InvalidInput.at("tenant", "A global value belongs to no tenant.")
    return Slot(request.key, None)


def _set(
    ctx: Context, change: Change, slot: Slot, value: Any, is_secret: bool, **details: Any
) -> ConfigEntry:
    if slot.key == REGISTRY_SYNC and slot.tenant:
        raise InvalidInput.at("scope", f"{slot.key} applies to the whole registry, so its scope is global.")
    # Secret in one scope is secret in all: forgetting the flag must not store a password.
    was_secret = is_secret_key(change, slot.key)
    is_secret = is_secret or was_secret
    if problem := _value_problem(change, slot.key, value, is_secret):
        raise InvalidInput.at("value", problem)
    _keep_portal_switch(ctx, change, slot, Slot(slot.key, None))
    if is_secret:
        own = confined_to(ctx)
        if own and not was_secret:
            _require_unshared(change, slot.key, own)
        setting_changes.make_secret(change, slot.key, own)
    by_portal_admin = GLOBAL in ctx.caller.permissions
    setting_changes.store(
        change, slot, value, is_secret=is_secret, by_portal_admin=by_portal_admin, **details
    )
    return _applying(ctx, change, slot.key, slot.tenant)


def _keep_portal_switch(ctx: Context, reader: Reader, *slots: Slot) -> None:
    """Refuse a tenant's admin where a portal admin has switched the feature in one of these slots."""
    if Rights(ctx, reader, slots[0].tenant).overruled(*slots):
        raise Forbidden(
            "A portal admin has switched this feature, and it is not declared with `tenant_choice`."
        )


def _require_unshared(reader: Reader, key: str, tenant: str) -> None:
    """Making a key secret hides its plain values, and one tenant must not hide those of others."""
    others = select(config_entries.c.key).where(
        config_entries.c.key == key, config_entries.c.tenant != tenant
    )
    if reader.first(others.limit(1)):
        raise Forbidden(
            "This key has plain values outside your tenant, so only a portal admin's session without a "
            "tenant can make it secret. Ask for that, or choose another key."
        )


def _value_problem(reader: Reader, key: str, value: object, is_secret: bool) -> str | None:
    if problem := value_problem(key, value, is_secret):
        return problem
    try:
        if len(json.dumps(value, allow_nan=False, ensure_ascii=False)) > MAX_VALUE_LENGTH:
            return f"A value has at most {MAX_VALUE_LENGTH:,} characters as JSON."
    except ValueError:
        return "A number in this value is too large."
    feature = switched_by(key)
    if feature is None or declared_among(reader, "feature", [feature]):
        return None
    hint = suggest(key, [switch_of(one["key"]) for one in declared(reader, "feature")]) or "see features.yaml"
    return f"This key would switch a feature that is not declared: {hint}"


def _applying(
    ctx: Context, reader: Reader, key: str, tenant: str | None, subject: str | None = None
) -> ConfigEntry:
    binding = binding_switches(reader, [key]) if tenant and switched_by(key) else ()
    entry = reader.first(applying(tenant, binding).where(config_entries.c.key == key))
    if entry is None:
        raise ConfigNotFound(f"{key} has no value.")
    return _to_entry(entry, Rights(ctx, reader, tenant), subject)


def _to_entry(entry: Row, rights: Rights, subject: str | None) -> ConfigEntry:
    layer, tenant = Layer(entry.pop("layer")), rights.tenant
    if tenant and layer is Layer.GLOBAL:
        entry["revision"] = 0  # What a change by this tenant would replace.
    owner = (entry["tenant"] or tenant) if layer.scope == "tenant" else None
    slot = Slot(entry["key"], owner or tenant)
    stored = visible_value(entry)
    entry["value"], arm = value_for(slot.key, stored, subject, slot.tenant)
    if rollout := rollout_in(stored):
        entry["rollout"] = rollout | {"arm": arm}
    entry["can_set"] = rights.may_set(slot)
    entry["can_remove"] = layer is slot.layer and rights.may_remove(slot)
    return ConfigEntry.model_validate(
        entry | {"tenant": owner, "scope": layer.scope, "is_default": layer.is_default}
    )
