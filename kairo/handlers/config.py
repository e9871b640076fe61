import json

from sqlalchemy import delete, insert

from capsmith.runtime import Context
from capsmith.source.diagnostics import suggest
from kairo.declarations.settings import value_problem
from kairo.identity.actors import acting_tenant, require, required_tenant
from kairo.identity.changes import change_by
from kairo.installation import database_of
from kairo.registry.declared import declared
from kairo.registry.settings import EVERYONE, Layer, applying, entry_of
from kairo.setting_keys import REGISTRY_SYNC, switch_of, switched_by
from kairo.storage.columns import now
from kairo.storage.database import Reader, Row
from kairo.storage.paging import Order
from kairo.storage.search import begins_with
from kairo.storage.tables import config_entries
from kairo_api.errors import ConfigNotFound, InvalidInput
from kairo_api.models import (
    ConfigEntry,
    ConfigGetInput,
    ConfigListInput,
    ConfigListOutput,
    ConfigRemoveInput,
    ConfigSetInput,
)

LARGEST_VALUE = 2**20

_ORDER = Order("config", config_entries.c.key)


def config_list(ctx: Context, request: ConfigListInput) -> ConfigListOutput:
    tenant = acting_tenant(ctx, request.tenant)
    query = applying(tenant)
    if request.prefix:
        query = query.where(begins_with(config_entries.c.key, request.prefix))
    page = _ORDER.page(database_of(ctx), query, request)
    return ConfigListOutput(
        items=[_shown(row, tenant) for row in page["items"]], next_cursor=page["next_cursor"]
    )


def config_get(ctx: Context, request: ConfigGetInput) -> ConfigEntry:
    tenant = acting_tenant(ctx, request.tenant)
    entry = entry_of(database_of(ctx), request.key, tenant)
    if entry is None:
        raise ConfigNotFound(f"{request.key} has no value.")
    return _shown(entry, tenant)


def config_set(ctx: Context, request: ConfigSetInput) -> ConfigEntry:
    key, value, tenant = request.key, request.value, _owner(ctx, request)
    if key == REGISTRY_SYNC and tenant:
        raise InvalidInput.at("scope", f"{key} applies to the whole registry, so its scope is global.")
    place = _place(key, tenant)
    with change_by(ctx) as change:
        before = entry_of(change, key, tenant)
        # Once a secret, always one: forgetting the flag must not store a password.
        is_secret = request.is_secret or bool(before and before["is_secret"])
        if problem := _problem(change, key, value, is_secret):
            raise InvalidInput.at("value", problem)
        entry = place | {
            "value": value,
            "is_secret": is_secret,
            "updated_at": now(),
            "updated_by": change.origin.actor,
        }
        change.execute(delete(config_entries).filter_by(**place))
        change.execute(insert(config_entries).values(description="", **entry))
        # The log is for ever, so it keeps no value that could be a secret pasted by mistake.
        switch = {"value": value} if isinstance(value, bool) else {}
        change.record(
            "config.entry.changed", key, tenant, scope=_scope(tenant), is_secret=is_secret, **switch
        )
        stored = entry_of(change, key, tenant)
    assert stored
    return _shown(stored, tenant)


def config_remove(ctx: Context, request: ConfigRemoveInput) -> None:
    tenant = _owner(ctx, request)
    with change_by(ctx) as change:
        if not change.execute(delete(config_entries).filter_by(**_place(request.key, tenant))):
            raise ConfigNotFound(f"Nobody has set a {_scope(tenant)} value for {request.key}.")
        change.record("config.entry.changed", request.key, tenant, scope=_scope(tenant), removed=True)


def _owner(ctx: Context, request: ConfigSetInput | ConfigRemoveInput) -> str | None:
    """The tenant whose value is meant, or None for the global one."""
    if request.scope == "tenant":
        return required_tenant(ctx, request.tenant)
    tenant = acting_tenant(ctx, request.tenant)
    if tenant and request.scope is None:
        return tenant
    require(ctx, "kairo.config.global.manage", "A global value")
    if request.tenant:
        raise InvalidInput.at("tenant", "A global value belongs to no tenant.")
    return None


def _place(key: str, tenant: str | None) -> Row:
    return {
        "key": key,
        "tenant": tenant or EVERYONE,
        "layer": (Layer.TENANT if tenant else Layer.GLOBAL).value,
    }


def _scope(tenant: str | None) -> str:
    return "tenant" if tenant else "global"


def _problem(reader: Reader, key: str, value: object, is_secret: bool) -> str | None:
    if problem := value_problem(key, value, is_secret):
        return problem
    try:
        if len(json.dumps(value, allow_nan=False, ensure_ascii=False)) > LARGEST_VALUE:
            return f"A value has at most {LARGEST_VALUE:,} characters as JSON."
    except ValueError:
        return "A number in this value is too large."
    if switched_by(key) is None:
        return None
    switches = [switch_of(feature["key"]) for feature in declared(reader, "feature")]
    if key in switches:
        return None
    hint = suggest(key, switches) or "see features.yaml"
    return f"This key would switch a feature that is not declared: {hint}"


def _shown(entry: Row, tenant: str | None) -> ConfigEntry:
    layer = Layer(entry.pop("layer"))
    owner = tenant if layer.scope == "tenant" else None
    return ConfigEntry.model_validate(
        entry | {"tenant": owner, "scope": layer.scope, "is_default": layer.is_default}
    )
