"""Which version of a prompt a call gets. One query decides, so no replica can hold a stale answer."""

from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Integer, and_, bindparam, func, select

from capsmith.source.diagnostics import suggest
from kairo.kernel import Prompt
from kairo.registry.settings import EVERYONE, or_built_in, stored_value
from kairo.setting_keys import DEFAULT_MODE, RENDER_LOGGING
from kairo.storage.database import Database, Reader, Row
from kairo.storage.tables import prompt_labels, prompt_pins, prompt_versions, prompts
from kairo_api.errors import LabelNotFound, PromptArchived, PromptNotFound, VersionNotFound
from kairo_api.models import ExecutionMode, SelectedBy

COMPILED_VERSIONS = 20_000
_NEIGHBOURS = 100

_CHOICE = (
    select(
        prompts.c.status,
        prompt_labels.c.version.label("labelled"),
        prompt_pins.c.version.label("pinned"),
        prompt_versions.c.version,
        prompt_versions.c.content_hash,
        stored_value(RENDER_LOGGING).label("logged"),
        stored_value(DEFAULT_MODE).label("default_mode"),
    )
    .select_from(prompts)
    .outerjoin(
        prompt_labels, and_(prompt_labels.c.key == prompts.c.key, prompt_labels.c.label == bindparam("label"))
    )
    .outerjoin(
        prompt_pins, and_(prompt_pins.c.key == prompts.c.key, prompt_pins.c.tenant == bindparam("tenant"))
    )
    .outerjoin(
        prompt_versions,
        and_(
            prompt_versions.c.key == prompts.c.key,
            prompt_versions.c.version
            == func.coalesce(
                bindparam("version", type_=Integer),
                prompt_labels.c.version,
                prompt_pins.c.version,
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
    content_hash: str
    prompt: Prompt
    archived: bool
    logged: bool  # Whether the execution log is on for the tenant.

    def require_live(self) -> None:
        if self.archived:
            raise PromptArchived(f"{self.key} is archived, since its file was removed.")


def choose(
    database: Database, key: str, tenant: str | None, version: int | None = None, label: str | None = None
) -> Choice:
    row = database.first(_CHOICE, key=key, tenant=tenant or EVERYONE, version=version, label=label or "")
    if row is None:
        raise _not_found(database, key)
    if label and row["labelled"] is None:
        raise LabelNotFound(f"{key} has no label {label}.")
    if row["version"] is None:
        raise VersionNotFound(f"{key} has no version {version}.")
    if label and row["labelled"] != row["version"]:
        raise LabelNotFound(f"The label {label} is on version {row['labelled']} of {key}, not on {version}.")
    return Choice(
        key,
        row["version"],
        "version" if version else "label" if label else "pin" if row["pinned"] else "active",
        row["content_hash"],
        compiled(database, key, row["content_hash"], or_built_in(DEFAULT_MODE, row["default_mode"])),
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


def _not_found(reader: Reader, key: str) -> PromptNotFound:
    """Suggests from the keys on either side, so that a typo costs no more in a large registry."""
    column, near = prompts.c.key, key.lower()
    keys = select(column).where(prompts.c.status == "active").limit(_NEIGHBOURS)
    before = reader.rows(keys.where(column < near).order_by(column.desc()))
    after = reader.rows(keys.where(column >= near).order_by(column))
    hint = suggest(key, (row["key"] for row in before + after))
    if hint is None:
        return PromptNotFound(f"No prompt has the key {key!r}.")
    return PromptNotFound(
        f"No prompt has the key {key!r}: {hint}", suggestion=hint[len("did you mean '") : -2]
    )
