"""All that one token may read, for an SDK to answer from. Most polls cost one query: nothing has changed."""

import hashlib
import json
import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from sqlalchemy import Text, select, type_coerce, union

from kairo.declarations.settings import visible_value
from kairo.evaluation.releases import ACTIVE, Rollout
from kairo.identity.access import SERVES_TENANTS
from kairo.identity.actors import Actor
from kairo.registry.declared import declared
from kairo.registry.execution import context_of
from kairo.registry.features import binding_switches
from kairo.registry.revision import Revision
from kairo.registry.settings import EVERYONE, applying, in_every_scope, value_of
from kairo.setting_keys import DEFAULT_MODE, switched_by
from kairo.storage.database import Reader, Row
from kairo.storage.paging import Query
from kairo.storage.tables import (
    config_entries,
    prompt_labels,
    prompt_pins,
    prompt_rollouts,
    prompt_versions,
    prompts,
    tenants,
)

FORMAT = 1

_NO_SUCH_TENANT = "*"  # It gets what every tenant gets that has no value of its own.
_READING = {"features": "kairo.feature.registry.read", "settings": "kairo.config.registry.read"}
_IN_USE = union(
    select(prompts.c.key, prompts.c.active_version.label("version")),
    *(select(*table.c["key", "version"]) for table in (prompt_labels, prompt_pins, prompt_rollouts)),
).subquery()
# After a change every SDK asks at once, and each would otherwise read all prompts under the write lock.
_reading_prompts = threading.Lock()


@dataclass(frozen=True)
class _Prompts:
    """What is the same for every token."""

    unpinned: dict[str, Row]
    digest: str
    policies: set[str]
    pins: dict[str | None, list[Row]]  # By tenant.
    contents: dict[tuple[str, int], str]


@lru_cache(10_000)
def summary(revision: Revision, actor: Actor) -> tuple[str, list[str]]:
    """A digest of the snapshot, and the policies that it needs. Each token pays only for its own part."""
    shared = _prompts(revision)
    own = _own_part(revision.database, shared, actor)
    return digest([shared.digest, own]), sorted(shared.policies | _policies(own["prompts"]))


def snapshot_for(revision: Revision, actor: Actor) -> Row:
    shared = _prompts(revision)
    own = _own_part(revision.database, shared, actor)
    return own | {"prompts": shared.unpinned | own["prompts"]}


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def _own_part(reader: Reader, shared: _Prompts, actor: Actor) -> Row:
    serves = actor.tenant is None and SERVES_TENANTS in actor.permissions
    hidden = dict.fromkeys(part for part, needed in _READING.items() if needed not in actor.permissions)
    binding = binding_switches(reader)
    pins = chain.from_iterable(shared.pins.values()) if serves else shared.pins.get(actor.tenant, ())
    return {
        "format": FORMAT,
        "context": context_of(actor),
        "own": _scope(reader, actor.tenant, binding) | hidden,
        "any_tenant": _scope(reader, _NO_SUCH_TENANT, binding) | hidden if serves else None,
        "tenants": {key: one | hidden for key, one in _tenants(reader, binding).items()} if serves else {},
        "prompts": _pinned(shared, pins),
    }


def _scope(reader: Reader, tenant: str | None, binding: list[str]) -> Row:
    features = declared(reader, "feature")
    settings = {
        row["key"]: row["value"] for row in _as_text(reader, applying(tenant, binding if tenant else ()))
    }
    switches = {switched_by(key): json.loads(text) for key, text in settings.items() if switched_by(key)}
    return {
        "features": {one["key"]: switches.get(one["key"], one["enabled"]) for one in features},
        "settings": settings,
        "defaults": {"execution_mode": value_of(reader, DEFAULT_MODE, tenant)},
    }


def _tenants(reader: Reader, binding: list[str]) -> dict[str, Row]:
    """Each with only those values in which it differs from any other tenant."""
    features = {feature["key"] for feature in declared(reader, "feature")}
    entries = _as_text(reader, in_every_scope(binding).where(config_entries.c.tenant != EVERYONE))
    found: dict[str, Row] = {
        row.pop("id"): row | {"features": {}, "settings": {}, "defaults": {}}
        for row in reader.rows(select(*tenants.c["id", "name", "status"]))
    }
    for entry in entries:
        if (own := found.get(entry["tenant"])) and not entry["overruled"]:
            own["settings"][entry["key"]] = entry["value"]
            if (feature := switched_by(entry["key"])) in features:
                own["features"][feature] = json.loads(entry["value"])
            if entry["key"] == DEFAULT_MODE:
                own["defaults"]["execution_mode"] = json.loads(entry["value"])
    return found


def _as_text(reader: Reader, query: Query) -> list[Row]:
    """Settings with their visible values left as JSON, which can take thirty times the memory once parsed."""
    columns = query.subquery().c
    text = type_coerce(columns.value, Text).label("value")
    entries = reader.rows(
        select(*columns["key", "tenant", "is_secret", "overruled"], text).order_by(columns.key)
    )
    for entry in entries:
        if entry["is_secret"]:
            entry["value"] = json.dumps(visible_value(entry | {"value": json.loads(entry["value"])}))
    return entries


def _pinned(shared: _Prompts, pins: Iterable[Row]) -> dict[str, Row]:
    """The prompts that these pins are on, with the pins and their versions."""
    found: dict[str, Row] = {}
    for pin in pins:
        if (prompt := found.get(pin["key"])) is None:
            unpinned = shared.unpinned[pin["key"]]
            releases = {label: one | {"pins": {}} for label, one in unpinned["releases"].items()}
            prompt = found[pin["key"]] = unpinned | {
                "releases": releases,
                "versions": {**unpinned["versions"]},
            }
        if release := prompt["releases"].get(pin["label"]):
            release["pins"][pin["tenant"]] = pin["version"]
            prompt["versions"][str(pin["version"])] = shared.contents[pin["key"], pin["version"]]
    return found


def _policies(by_key: dict[str, Row]) -> set[str]:
    contents = (content for prompt in by_key.values() for content in prompt["versions"].values())
    return {key for content in contents if (key := json.loads(content).get("model_policy_key"))}


def _prompts(revision: Revision) -> _Prompts:
    with _reading_prompts:
        return _read_prompts(revision)


@lru_cache(1)
def _read_prompts(revision: Revision) -> _Prompts:
    # Under the write lock, so that no label is seen without its version, or a roll-out after its end.
    with revision.database.transaction() as reader:
        described = reader.rows(select(*prompts.c["key", "status", "active_version", "tags", "metadata"]))
        labels, rollouts, pins = (
            reader.rows(select(table)) for table in (prompt_labels, prompt_rollouts, prompt_pins)
        )
        in_use = (prompt_versions.c.key == _IN_USE.c.key) & (prompt_versions.c.version == _IN_USE.c.version)
        versions = reader.rows(select(*prompt_versions.c["key", "version", "content"]).join(_IN_USE, in_use))
    contents = {(row["key"], row["version"]): row["content"] for row in versions}
    by_key: dict[str, Row] = {row.pop("key"): row | {"releases": {}, "versions": {}} for row in described}
    active = [
        {"key": key, "label": ACTIVE, "version": one.pop("active_version")} for key, one in by_key.items()
    ]
    for row in (*active, *labels):
        by_key[row["key"]]["releases"][row["label"]] = {
            "version": row["version"],
            "rollout": None,
            "pins": {},
        }
    for row in rollouts:
        by_key[row["key"]]["releases"][row["label"]]["rollout"] = {
            name: row[name] for name in Rollout._fields
        }
    for row in (*active, *labels, *rollouts):
        if by_key[row["key"]]["status"] == "active":
            by_key[row["key"]]["versions"][str(row["version"])] = contents[row["key"], row["version"]]
    by_tenant = defaultdict(list)
    for pin in pins:
        by_tenant[pin["tenant"]].append(pin)
    return _Prompts(by_key, digest(by_key), _policies(by_key), by_tenant, contents)
