"""Carrying out a sync's plan, with a few statements however long it is."""

from collections import Counter

from sqlalchemy import Delete, Table, Update, bindparam, delete, insert, update

from kairo.declarations.settings import EVERY_TENANT
from kairo.evaluation.releases import ACTIVE
from kairo.logs.audit import Change
from kairo.registry.declared import fields_of
from kairo.registry.plan import Step
from kairo.registry.rollouts import end_rollouts
from kairo.registry.settings import EVERYONE, Layer
from kairo.storage.columns import Key, now
from kairo.storage.database import Database, Row
from kairo.storage.search import search_text
from kairo.storage.tables import config_entries, declarations, prompt_versions, prompts, sync_history

_KIND, _KEY = bindparam("its_kind", type_=Key), bindparam("its_key", type_=Key)


def apply(database: Database, change: Change, steps: list[Step], commit: str | None = None) -> None:
    if not steps:
        return
    writer = _Writer(database, change)
    writer.prompts([step for step in steps if step.kind == "prompt"], commit)
    writer.defaults([step for step in steps if step.kind == "config"])
    writer.others([step for step in steps if step.kind not in ("prompt", "config")])
    writer.history(steps)
    change.record(
        "registry.sync.completed",
        "registry",
        prompts=Counter(step.action for step in steps if step.kind == "prompt"),
        others={f"{step.kind} {step.key}": step.action for step in steps if step.kind != "prompt"},
        **({"commit": commit} if commit else {}),
    )


class _Writer:
    def __init__(self, database: Database, change: Change) -> None:
        self._database = database
        self._change = change
        self._now = now()

    def prompts(self, steps: list[Step], commit: str | None) -> None:
        definitions, versions = [], []
        for step in steps:
            self._change.record(f"prompt.file.{step.action}", step.key, **{"version": None} | step.versions)
            if not (file := step.declared and step.declared.file):
                continue
            definitions.append(
                {
                    **fields_of(file, "key", "name", "description", "tags", "metadata"),
                    "search_text": search_text(file.key, file.name, *file.tags),
                    "status": "active",
                    "active_version": step.version,
                    "synced_version": step.file_version,
                    "updated_at": self._now,
                }
            )
            if step.is_new_version:
                stored = fields_of(file, "key", "content", "content_hash", "execution_mode", "context_kind")
                stamp = {"version": step.file_version, "created_at": self._now, "source_commit": commit}
                versions.append(stored | stamp)
        released = {step.key for step in steps if step.action != "described" and not step.is_staged}
        end_rollouts(self._change, released, ACTIVE)
        self._upsert(prompts, definitions)
        self._change.execute_for_each(insert(prompt_versions), versions)
        archive = update(prompts).where(prompts.c.key == _KEY).values(status="archived", updated_at=self._now)
        self._for_each(archive, _gone(steps))

    def defaults(self, steps: list[Step]) -> None:
        stamp = {"updated_at": self._now, "updated_by": None}
        rows = [_place(step) | step.declared.document | stamp for step in steps if step.declared]
        self._upsert(config_entries, rows)
        removal = delete(config_entries).where(
            *(key == bindparam(key.name) for key in config_entries.primary_key)
        )
        self._change.execute_for_each(removal, [_place(step) for step in _gone(steps)])

    def others(self, steps: list[Step]) -> None:
        rows = [
            {"kind": step.kind, "key": step.key, "document": step.declared.document}
            for step in steps
            if step.declared
        ]
        self._upsert(declarations, rows)
        self._for_each(delete(declarations).filter_by(kind=_KIND, key=_KEY), _gone(steps))

    def history(self, steps: list[Step]) -> None:
        self._for_each(update(sync_history).filter_by(kind=_KIND, key=_KEY).values(latest=False), steps)
        rows = [
            {"kind": step.kind, "key": step.key, "hash": step.declared.hash, "latest": True}
            for step in steps
            if step.declared
        ]
        self._upsert(sync_history, rows)

    def _upsert(self, table: Table, rows: list[Row]) -> None:
        self._change.execute_for_each(self._database.upsert(table), rows)

    def _for_each(self, statement: Update | Delete, steps: list[Step]) -> None:
        self._change.execute_for_each(
            statement, [{_KIND.key: step.kind, _KEY.key: step.key} for step in steps]
        )


def _gone(steps: list[Step]) -> list[Step]:
    return [step for step in steps if step.declared is None]


def _place(default: Step) -> Row:
    key, _, tenant = default.key.partition(" ")
    if tenant == EVERY_TENANT:
        return {"key": key, "tenant": EVERYONE, "layer": Layer.EVERY_TENANTS_DEFAULT.value}
    return {"key": key, "tenant": tenant, "layer": (Layer.TENANTS_DEFAULT if tenant else Layer.DEFAULT).value}
