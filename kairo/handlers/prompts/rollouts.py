from functools import partial

from sqlalchemy import and_, func, select

from capsmith.runtime import Context
from kairo.evaluation.releases import ACTIVE
from kairo.identity.changes import change_by
from kairo.installation import database_of
from kairo.registry.rollouts import end_rollouts
from kairo.registry.versions import labelled_version, require_releasable
from kairo.storage.database import Row
from kairo.storage.paging import Order
from kairo.storage.tables import prompt_labels, prompt_rollouts, prompts
from kairo_api.errors import InvalidInput, RolloutNotFound
from kairo_api.models import (
    PromptsRolloutsListInput,
    PromptsRolloutsListOutput,
    PromptsRolloutsRemoveInput,
    PromptsRolloutsSetInput,
    Rollout,
)

_ORDER = Order("rollouts", *prompt_rollouts.c["key", "label"])
_ALL = (
    select(
        prompt_rollouts,
        func.coalesce(prompt_labels.c.version, prompts.c.active_version).label("stable_version"),
    )
    .join(prompts, prompts.c.key == prompt_rollouts.c.key)
    .outerjoin(
        prompt_labels,
        and_(prompt_labels.c.key == prompts.c.key, prompt_labels.c.label == prompt_rollouts.c.label),
    )
)


def prompts_rollouts_list(ctx: Context, request: PromptsRolloutsListInput) -> PromptsRolloutsListOutput:
    query = _ALL.where(prompt_rollouts.c.key == request.key) if request.key else _ALL
    return PromptsRolloutsListOutput.model_validate(
        _ORDER.page(database_of(ctx), query, request, partial(map, _shown))
    )


def prompts_rollouts_set(ctx: Context, request: PromptsRolloutsSetInput) -> Rollout:
    key, label = request.key, request.label
    place = {"key": key, "label": label or ACTIVE}
    with change_by(ctx) as change:
        stable = require_releasable(change, key, request.version)["active_version"]
        if label:
            stable = labelled_version(change, key, label)
        if stable == request.version:
            whose = f"The label {label} is on version {stable}" if label else f"Version {stable} is active"
            raise InvalidInput.at("version", f"{whose} already, so it cannot be the candidate.")
        before = change.first(
            select(*prompt_rollouts.c["version", "percent", "sticky_by"]).filter_by(**place)
        )
        sticky_by = request.sticky_by or (before["sticky_by"] if before else "subject")
        rollout = {"version": request.version, "percent": request.percent, "sticky_by": sticky_by}
        if rollout != before:
            change.execute(database_of(ctx).upsert(prompt_rollouts).values(**place, **rollout))
            change.record("prompt.rollout.set", key, label=label, **rollout, previous=before)
    return Rollout.model_validate(_shown(place | rollout | {"stable_version": stable}))


def prompts_rollouts_remove(ctx: Context, request: PromptsRolloutsRemoveInput) -> None:
    with change_by(ctx) as change:
        if not end_rollouts(change, [request.key], request.label or ACTIVE):
            where = f"the label {request.label}" if request.label else "its active version"
            raise RolloutNotFound(f"{request.key} has no roll-out for {where}.")


def _shown(row: Row) -> Row:
    return row | {"label": row["label"] or None}
