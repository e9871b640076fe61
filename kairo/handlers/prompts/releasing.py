from sqlalchemy import Table, delete, insert, select, update

from capsmith.runtime import Context
from kairo.evaluation.releases import ACTIVE
from kairo.identity.access import required_tenant, tenant_filter
from kairo.identity.changes import change_by
from kairo.installation import database_of
from kairo.logs.audit import Change
from kairo.registry.rollouts import end_rollouts
from kairo.registry.versions import labelled_version, require_releasable
from kairo.storage.columns import now
from kairo.storage.paging import Order
from kairo.storage.tables import prompt_labels, prompt_pins, prompts
from kairo_api.errors import PinNotFound
from kairo_api.models import (
    PromptsActivateInput,
    PromptsLabelsRemoveInput,
    PromptsLabelsSetInput,
    PromptsPinsListInput,
    PromptsPinsListOutput,
    PromptsPinsRemoveInput,
    PromptsPinsSetInput,
    Release,
)

_PINS = Order("pins", *prompt_pins.c["key", "tenant", "label"])


def prompts_activate(ctx: Context, request: PromptsActivateInput) -> Release:
    key, version = request.key, request.version
    with change_by(ctx) as change:
        previous = require_releasable(change, key, version)["active_version"]
        end_rollouts(change, [key], ACTIVE)
        if previous != version:
            change.execute(
                update(prompts).filter_by(key=key).values(active_version=version, updated_at=now())
            )
            change.record("prompt.version.activated", key, version=version, previous_version=previous)
    return Release(key=key, version=version, previous_version=previous)


def prompts_labels_set(ctx: Context, request: PromptsLabelsSetInput) -> Release:
    key, label, version = request.key, request.label, request.version
    with change_by(ctx) as change:
        previous = _set_pointer(change, prompt_labels, key, version, label=label)
        end_rollouts(change, [key], label)
        if previous != version:
            change.record("prompt.label.set", key, label=label, version=version, previous_version=previous)
    return Release(key=key, version=version, previous_version=previous)


def prompts_labels_remove(ctx: Context, request: PromptsLabelsRemoveInput) -> None:
    key, label = request.key, request.label
    with change_by(ctx) as change:
        previous = labelled_version(change, key, label)
        _remove_pointer(change, prompt_labels, key, label=label)
        end_rollouts(change, [key], label)
        change.record("prompt.label.removed", key, label=label, previous_version=previous)


def prompts_pins_list(ctx: Context, request: PromptsPinsListInput) -> PromptsPinsListOutput:
    query = (
        select(prompt_pins, prompts.c.active_version)
        .join(prompts, prompts.c.key == prompt_pins.c.key)
        .where(tenant_filter(ctx, prompt_pins.c.tenant, request.tenant))
    )
    if request.key:
        query = query.where(prompt_pins.c.key == request.key)
    page = _PINS.page(
        database_of(ctx), query, request, lambda pins: (pin | {"label": pin["label"] or None} for pin in pins)
    )
    return PromptsPinsListOutput.model_validate(page)


def prompts_pins_set(ctx: Context, request: PromptsPinsSetInput) -> Release:
    key, version, tenant = request.key, request.version, required_tenant(ctx, request.tenant)
    label = request.label
    with change_by(ctx) as change:
        previous = _set_pointer(change, prompt_pins, key, version, tenant=tenant, label=label or ACTIVE)
        if label:
            labelled_version(change, key, label)  # A pin for a mistyped label would hold nobody.
        if previous != version:
            change.record(
                "prompt.pin.set", key, tenant, label=label, version=version, previous_version=previous
            )
    return Release(key=key, version=version, previous_version=previous)


def prompts_pins_remove(ctx: Context, request: PromptsPinsRemoveInput) -> None:
    key, label, tenant = request.key, request.label, required_tenant(ctx, request.tenant)
    with change_by(ctx) as change:
        previous = _remove_pointer(change, prompt_pins, key, tenant=tenant, label=label or ACTIVE)
        if previous is None:
            calls = f"the label {label}" if label else "calls without a label"
            raise PinNotFound(f"{tenant} has no pin on {key} for {calls}.")
        change.record("prompt.pin.removed", key, tenant, label=label, previous_version=previous)


def _set_pointer(change: Change, pointers: Table, key: str, version: int, **which: str) -> int | None:
    """Point a label or a pin at a version, and return the one that it had."""
    require_releasable(change, key, version)
    previous = _remove_pointer(change, pointers, key, **which)
    change.execute(insert(pointers).values(key=key, version=version, **which))
    return previous


def _remove_pointer(change: Change, pointers: Table, key: str, **which: str) -> int | None:
    row = change.first(select(pointers.c.version).filter_by(key=key, **which))
    change.execute(delete(pointers).filter_by(key=key, **which))
    return row["version"] if row else None
