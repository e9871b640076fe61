"""Ending a roll-out, which every move of its label or of the active version does."""

from collections.abc import Collection

from sqlalchemy import delete, select

from kairo.logs.audit import Change
from kairo.storage.tables import prompt_rollouts


def end_rollouts(change: Change, keys: Collection[str], label: str) -> bool:
    """Whether any of these prompts had one. A release or a rollback must reach the candidate's share too."""
    rows = change.rows(select(prompt_rollouts).filter_by(label=label))
    ended = [row for row in rows if row["key"] in keys]
    for row in ended:
        change.execute(delete(prompt_rollouts).filter_by(key=row["key"], label=label))
        details = {"label": label or None, "version": row["version"], "percent": row["percent"]}
        change.record("prompt.rollout.ended", row["key"], **details)
    return bool(ended)
