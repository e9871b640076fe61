"""Ending a roll-out, which every move of its label or of the active version does."""

from collections.abc import Collection
from operator import itemgetter

from sqlalchemy import delete

from kairo.logs.audit import Change
from kairo.storage.database import in_lists
from kairo.storage.tables import prompt_rollouts


def end_rollouts(change: Change, keys: Collection[str], label: str) -> bool:
    """Whether any of these prompts had one. A release or a rollback must reach the candidate's share too."""
    ending = delete(prompt_rollouts).filter_by(label=label).returning(prompt_rollouts)
    ended = [
        row for some in in_lists(keys) for row in change.rows(ending.where(prompt_rollouts.c.key.in_(some)))
    ]
    for row in sorted(ended, key=itemgetter("key")):
        details = {"label": label or None, "version": row["version"], "percent": row["percent"]}
        change.record("prompt.rollout.ended", row["key"], **details)
    return bool(ended)
