"""Which version of a prompt a call gets. One query decides, so no replica can hold a stale answer."""

from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import ColumnElement, Integer, Table, and_, bindparam, func, select

from capsmith.source.diagnostics import nearest
from kairo.evaluation.releases import ACTIVE, Arm, Rollout, Selection, select_version
from kairo.kernel import Prompt
from kairo.registry.settings import EVERYONE, or_built_in, stored_value
from kairo.setting_keys import DEFAULT_MODE, RENDER_LOGGING
from kairo.storage.database import Database, Reader, Row
from kairo.storage.tables import prompt_labels, prompt_pins, prompt_rollouts, prompt_versions, prompts
from kairo_api.errors import LabelNotFound, PromptArchived, PromptNotFound, VersionNotFound
from kairo_api.models import ExecutionMode, SelectedBy

COMPILED_VERSIONS = 20_000
_NEIGHBOURS = 100

_CANDIDATES = prompt_versions.alias()


def _of_label(table: Table) -> ColumnElement[bool]:
    return and_(table.c.key == prompts.c.key, table.c.label == bindparam("label"))


_CHOICE = (
    select(
        *prompts.c["status", "active_version", "tags", "metadata"],
        prompt_labels.c.version.label("labelled"),
        prompt_pins.c.version.label("pinned"),
        prompt_rollouts.c.version.label("candidate"),
        *prompt_rollouts.c["percent", "sticky_by"],
        prompt_versions.c.content_hash,
        _CANDIDATES.c.content_hash.label("candidate_hash"),
        stored_value(RENDER_LOGGING).label("logged"),
        stored_value(DEFAULT_MODE).label("default_mode"),
    )
    .select_from(prompts)
    .outerjoin(prompt_labels, _of_label(prompt_labels))
    .outerjoin(prompt_pins, and_(_of_label(prompt_pins), prompt_pins.c.tenant == bindparam("tenant")))
    .outerjoin(prompt_rollouts, _of_label(prompt_rollouts))
    .outerjoin(
        _CANDIDATES,
        and_(_CANDIDATES.c.key == prompts.c.key, _CANDIDATES.c.version == prompt_rollouts.c.version),
    )
    .outerjoin(
        prompt_versions,
        and_(
            prompt_versions.c.key == prompts.c.key,
            prompt_versions.c.version
            == func.coalesce(
                bindparam("version", type_=Integer),
                prompt_pins.c.version,
                prompt_labels.c.version,
                prompts.c.active_version,
            ),
        ),
    )
    .where(prompts.c.key == bindparam("key"))
)
_CONTENT = select(prompt_versions.c.content).where(
    prompt_versions.c.key == bindparam("key"), prompt_versions.c.content_hash == bindparam("content_hash")
)


@dataclass(slots=True)
class Choice:
    key: str
    version: int
    selected_by: SelectedBy
    arm: Arm | None
    content_hash: str
    prompt: Prompt
    tags: list[str]
    metadata: Row
    archived: bool
    logged: bool  # Whether the execution log is on for the tenant.

    def summary(self) -> Row:
        arm = {"arm": self.arm} if self.arm else {}
        return {"key": self.key, "version": self.version, "selected_by": self.selected_by, **arm}

    def require_live(self) -> None:
        if self.archived:
            raise PromptArchived(f"{self.key} is archived, since its file was removed.")


def choose(
    database: Database,
    key: str,
    tenant: str | None,
    version: int | None = None,
    label: str | None = None,
    subject: str | None = None,
) -> Choice:
    row = database.first(_CHOICE, key=key, tenant=tenant or EVERYONE, version=version, label=label or ACTIVE)
    if row is None:
        raise _not_found(database, key)
    if label and row["labelled"] is None:
        raise _no_label(key, label)
    if row["content_hash"] is None:
        raise VersionNotFound(f"{key} has no version {version}.")
    if version and label and version not in (row["labelled"], row["pinned"], row["candidate"]):
        raise LabelNotFound(f"The label {label} is on version {row['labelled']} of {key}, not on {version}.")
    if version:
        selection = Selection(version, "version")
    else:
        rollout = Rollout(row["candidate"], row["percent"], row["sticky_by"]) if row["candidate"] else None
        stable = row["labelled"] or row["active_version"]
        selection = select_version(key, label, stable, row["pinned"], rollout, subject, tenant)
    content_hash = row["candidate_hash" if selection.arm == "candidate" else "content_hash"]
    return Choice(
        key,
        *selection,
        content_hash,
        compiled(database, key, content_hash, or_built_in(DEFAULT_MODE, row["default_mode"])),
        row["tags"],
        row["metadata"],
        archived=row["status"] == "archived",
        logged=or_built_in(RENDER_LOGGING, row["logged"]),
    )


@lru_cache(COMPILED_VERSIONS)
def compiled(database: Database, key: str, content_hash: str, default_mode: ExecutionMode) -> Prompt:
    """Safe to keep: a version never changes."""
    [row] = database.rows(_CONTENT, key=key, content_hash=content_hash)
    return Prompt(row["content"], default_mode)


def definition(reader: Reader, key: str) -> Row:
    row = reader.first(select(prompts).where(prompts.c.key == key))
    if row is None:
        raise _not_found(reader, key)
    return row


def require_releasable(reader: Reader, key: str, version: int) -> Row:
    """Return the prompt's definition, if this version can be activated, labelled or pinned."""
    row = definition(reader, key)
    if row["status"] == "archived":
        raise PromptArchived(f"{key} is archived, since its file was removed.")
    found = select(prompt_versions.c.version).where(
        prompt_versions.c.key == key, prompt_versions.c.version == version
    )
    if reader.first(found) is None:
        raise VersionNotFound(f"{key} has no version {version}.")
    return row


def labelled_version(reader: Reader, key: str, label: str) -> int:
    row = reader.first(select(prompt_labels.c.version).filter_by(key=key, label=label))
    if row is None:
        raise _no_label(key, label)
    return int(row["version"])


def _no_label(key: str, label: str) -> LabelNotFound:
    return LabelNotFound(f"{key} has no label {label}.")


def _not_found(reader: Reader, key: str) -> PromptNotFound:
    """Suggests from the keys on either side, so that a typo costs no more in a large registry."""
    column, near = prompts.c.key, key.lower()
    keys = select(column).where(prompts.c.status == "active").limit(_NEIGHBOURS)
    before = reader.rows(keys.where(column < near).order_by(column.desc()))
    after = reader.rows(keys.where(column >= near).order_by(column))
    if (meant := nearest(key, (row["key"] for row in before + after))) is None:
        return PromptNotFound(f"No prompt has the key {key!r}.")
    return PromptNotFound(f"No prompt has the key {key!r}: did you mean '{meant}'?", suggestion=meant)
