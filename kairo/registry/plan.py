"""What a sync would do: the difference between what is declared and what was last synced."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field

from sqlalchemy import select

from kairo.declarations import Declarations
from kairo.declarations.prompts import PromptFile
from kairo.registry.declared import fields_of, placeholder_fields
from kairo.storage.database import Reader, Row
from kairo.storage.tables import prompt_versions, prompts, sync_history
from kairo_api import PERMISSIONS, ROLES

FROM_SPEC = ("permission", "role")
FROM_FILES = ("config", "feature", "placeholder", "catalogue", "policy", "prompt")


@dataclass
class Declared:
    kind: str
    key: str
    document: Row
    file: PromptFile | None = None
    hash: str = field(init=False)

    def __post_init__(self) -> None:
        self.hash = hashlib.sha256(json.dumps(self.document, sort_keys=True).encode()).hexdigest()


@dataclass
class Step:
    kind: str
    key: str
    action: str
    declared: Declared | None = None  # None if it is no longer declared.
    # It removes something, or returns to what was synced before, as an old replica's files would.
    undoes: bool = False
    version: int | None = None  # The prompt's active version afterwards.
    file_version: int | None = None
    is_new_version: bool = False
    is_staged: bool = False  # The file's version is stored, and callers keep what they get.

    @property
    def versions(self) -> Row:
        active = {} if self.version is None else {"version": self.version}
        return active | ({"staged_version": self.file_version} if self.is_staged else {})

    def summary(self) -> Row:
        return {"kind": self.kind, "key": self.key, "action": self.action, **self.versions}


def plan(reader: Reader, files: Declarations | None) -> list[Step]:
    """Without files, only permissions and roles are compared."""
    kinds = FROM_SPEC + FROM_FILES if files else FROM_SPEC
    history = reader.rows(select(sync_history).where(sync_history.c.kind.in_(kinds)))
    seen = {(row["kind"], row["key"], row["hash"]) for row in history}
    latest = {(row["kind"], row["key"]): row["hash"] for row in history if row["latest"]}
    steps = []
    for declared in (*_from_spec(), *(_from_files(files) if files else ())):
        last = latest.pop((declared.kind, declared.key), None)
        if last != declared.hash:
            known = (declared.kind, declared.key, declared.hash) in seen
            action = ("reverted" if known else "changed") if last else ("restored" if known else "added")
            steps.append(Step(declared.kind, declared.key, action, declared, undoes=known))
    _number_versions(reader, [step for step in steps if step.kind == "prompt"])
    steps += [
        Step(kind, key, "archived" if kind == "prompt" else "removed", undoes=True) for kind, key in latest
    ]
    return sorted(steps, key=lambda step: (kinds.index(step.kind), step.key))


def _from_spec() -> Iterator[Declared]:
    for name, description in PERMISSIONS.items():
        yield Declared("permission", name, {"name": name, "description": description})
    for name, permissions in ROLES.items():
        yield Declared("role", name, {"name": name, "permissions": sorted(permissions)})


def _from_files(files: Declarations) -> Iterator[Declared]:
    """A newer key is left out where it is empty, so that what does not use it keeps its stored hash."""
    for setting in files.settings:
        key = f"{setting.key} {setting.tenant}".rstrip()
        document = fields_of(setting, "value", "is_secret", "description")
        yield Declared("config", key, document)
    for feature in files.features:
        document = fields_of(feature, "key", "module", "name", "description", "enabled")
        choice = {"tenant_choice": True} if feature.tenant_choice else {}
        yield Declared("feature", feature.key, document | choice)
    for placeholder in files.placeholders:
        key = f"{placeholder.context_kind} {placeholder.key}"
        yield Declared("placeholder", key, placeholder_fields(placeholder))
    # Stored for replicas whose own files lack a policy.
    yield Declared("catalogue", "models", {"text": files.catalogue_text})
    for key, policy in files.policies.items():
        need = {name: value for name, value in asdict(policy.need).items() if value or name != "models"}
        yield Declared("policy", key, need)
    for file in files.prompts:
        document = fields_of(file, "name", "description", "content_hash")
        document |= {name: value for name, value in fields_of(file, "tags", "metadata").items() if value}
        yield Declared("prompt", file.key, document, file)


def _number_versions(reader: Reader, steps: Iterable[Step]) -> None:
    if not steps:
        return
    stored = {
        row["key"]: row
        for row in reader.rows(select(*prompts.c["key", "status", "active_version", "synced_version"]))
    }
    numbers: dict[str, dict[str, int]] = defaultdict(dict)
    for row in reader.rows(select(*prompt_versions.c["key", "content_hash", "version"])):
        numbers[row["key"]][row["content_hash"]] = row["version"]
    for step in steps:
        assert step.declared and step.declared.file
        known = numbers[step.key].get(step.declared.document["content_hash"])
        step.version = step.file_version = known or len(numbers[step.key]) + 1
        step.is_new_version = known is None
        if before := stored.get(step.key):
            if known == before["synced_version"]:
                # The text is as it was, so a rollback made since then holds.
                step.action, step.version = "described", before["active_version"]
            elif known:
                step.action, step.undoes = "reverted", True
            if not step.declared.file.auto_activate and step.version != before["active_version"]:
                step.is_staged, step.version = True, before["active_version"]
            if before["status"] == "archived":
                step.action = "restored"
