"""OpenFeature's remote evaluation protocol, for features and for settings that are not secret."""

import hashlib
import json
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import case, func, select, true

from capsmith.runtime import Context
from capsmith.runtime.conditional import names_tag
from kairo.evaluation.settings import value_for
from kairo.identity.access import rendering_actor
from kairo.installation import database_of
from kairo.registry.declared import declared, declared_among
from kairo.registry.features import with_state
from kairo.registry.revision import Revision
from kairo.registry.settings import Layer, applying
from kairo.setting_keys import switched_by
from kairo.storage.database import Database, Row
from kairo.storage.paging import PAGE_BYTES, ByteLength, Query
from kairo_api.errors import FlagNotFound, InvalidInput, TargetingKeyMissing, TenantNotFound, TenantSuspended
from kairo_api.models import (
    EvaluationContext,
    FlagEvaluation,
    OfrepEvaluateAllInput,
    OfrepEvaluateAllOutput,
    OfrepEvaluateInput,
)

_LONGEST_KEPT_SUBJECT = 200  # A targetingKey may be as long as a request.
_UNPLACED = "This feature is on for a percentage, so the context needs a targetingKey or a tenant."
_TOO_LARGE = "The settings are too large for one answer together. Evaluate this one by its key."


class _Viewpoint(NamedTuple):
    """All that the flags depend on, besides the database."""

    tenant: str | None
    subject: str | None
    reads_settings: bool


def ofrep_evaluate(ctx: Context, request: OfrepEvaluateInput) -> FlagEvaluation:
    flag = next(_flags(database_of(ctx), _viewpoint(ctx, request.context), request.key), None)
    if flag is None:
        raise FlagNotFound(f"{request.key} is no feature, and no setting that you can read.")
    if "errorCode" in flag:
        raise TargetingKeyMissing(_UNPLACED)
    return FlagEvaluation.model_validate(flag)


def ofrep_evaluate_all(ctx: Context, request: OfrepEvaluateAllInput) -> OfrepEvaluateAllOutput:
    database, viewpoint = database_of(ctx), _viewpoint(ctx, request.context)
    if request.if_none_match and len(viewpoint.subject or "") <= _LONGEST_KEPT_SUBJECT:
        etag = _current_etag(Revision.of(database), viewpoint)
        if names_tag(request.if_none_match, etag):  # The runtime makes this a 304, which has no body.
            return OfrepEvaluateAllOutput(flags=[], etag=etag)
    flags = list(_flags(database, viewpoint))
    return OfrepEvaluateAllOutput.model_validate({"flags": flags, "etag": _etag(flags)})


def _viewpoint(ctx: Context, context: EvaluationContext | None) -> _Viewpoint:
    subject, asked = (context.targeting_key, context.tenant) if context else (None, None)
    try:
        tenant = rendering_actor(ctx, asked).tenant
    except (TenantNotFound, TenantSuspended) as error:
        # A provider takes any 404 for a missing flag.
        raise InvalidInput.at("context.tenant", error.detail) from None
    return _Viewpoint(tenant, subject, "kairo.config.registry.read" in ctx.caller.permissions)


@lru_cache(10_000)
def _current_etag(revision: Revision, viewpoint: _Viewpoint) -> str:
    """Providers poll, and most polls find no change."""
    return _etag(list(_flags(revision.database, viewpoint)))


def _etag(flags: list[Row]) -> str:
    """Of the answer itself, so another context or a change elsewhere can never be taken for this one."""
    return f'"{hashlib.sha256(json.dumps(flags).encode()).hexdigest()[:32]}"'


def _flags(database: Database, viewpoint: _Viewpoint, key: str | None = None) -> Iterator[Row]:
    """The features, and then the settings: all of them, or the one with this key."""
    tenant, subject, reads_settings = viewpoint
    features = declared(database, "feature") if key is None else declared_among(database, "feature", [key])
    for state in with_state(database, features, tenant, subject) if features else ():
        yield _feature(state, is_placed=bool(subject or tenant))
    if not reads_settings:
        return
    taken = {feature["key"] for feature in features}
    for entry in database.rows(_settings(tenant, key)):
        if entry["key"] not in taken and switched_by(entry["key"]) is None:
            yield _setting(entry, subject, tenant)


def _settings(tenant: str | None, key: str | None) -> Query:
    """The protocol has no pages, so of all settings only the smallest, up to a page's size, are loaded."""
    entries = applying(tenant, ()).subquery().c
    size = ByteLength(entries.value)
    fits = true() if key is not None else func.sum(size).over(order_by=(size, entries.key)) <= PAGE_BYTES
    return (
        select(entries.key, entries.layer, fits.label("fits"), case((fits, entries.value)).label("value"))
        .where(~entries.is_secret, true() if key is None else entries.key == key)
        .order_by(entries.key)
    )


def _setting(entry: Row, subject: str | None, tenant: str | None) -> Row:
    if not entry["fits"]:
        return {"key": entry["key"], "errorCode": "GENERAL", "errorDetails": _TOO_LARGE}
    layer = Layer(entry["layer"])
    value, arm = value_for(entry["key"], entry["value"], subject, tenant)
    flag = _resolved(entry["key"], "setting", arm or layer.origin, layer.origin, layer.scope == "tenant")
    # OFREP has no null. Without a value, a provider uses the default in the caller's code.
    return flag | ({} if value is None else {"value": value}) | ({"reason": "SPLIT"} if arm else {})


def _feature(state: Row, *, is_placed: bool) -> Row:
    is_split = 0 < state.get("percent", 0) < 100
    if is_split and not is_placed:
        return {"key": state["key"], "errorCode": "TARGETING_KEY_MISSING", "errorDetails": _UNPLACED}
    origin, enabled = state["origin"], state["enabled"]
    flag = _resolved(state["key"], "feature", "on" if enabled else "off", origin, origin == "tenant")
    return flag | {"value": enabled} | ({"reason": "SPLIT"} if is_split else {})


def _resolved(key: str, kind: str, variant: str, origin: str, is_tenants: bool) -> Row:
    reason = "TARGETING_MATCH" if is_tenants else "STATIC"
    return {"key": key, "reason": reason, "variant": variant, "metadata": {"kind": kind, "origin": origin}}
