"""The routing answer for a prompt's model policy."""

from dataclasses import fields
from datetime import date
from functools import lru_cache

from sqlalchemy import select

from capsmith.source.diagnostics import Position, Source
from kairo import model_answers as answers
from kairo.catalogue import routing
from kairo.catalogue.facts import Catalogue
from kairo.catalogue.policies import Policy
from kairo.catalogue.reader import read_catalogue
from kairo.model_files import ModelFiles
from kairo.registry.declared import declared
from kairo.registry.files import OWN_FOLDER
from kairo.storage.database import Reader, Row
from kairo.storage.marks import read_mark
from kairo.storage.tables import declarations
from kairo_api.models import Routing

_FIRST_FALLBACKS = 3
_PROVENANCE = {"source", "note"}
_DETAILS = {"context_window", "max_input", "max_output", "age_days"}
_NEEDS = {field.name for field in fields(routing.Need)}


def routing_for_policy(files: ModelFiles, reader: Reader, key: str, *, explain: bool = False) -> Routing:
    """By this process's files or, where they cannot know the policy, by those that were synced."""
    catalogue, catalogue_mistakes = answers.in_force(files.catalogue)
    policies, policy_mistakes = answers.in_force(files.policies)
    policy = policies.get(key)
    if policy is None or (files.shipped_alone and read_mark(reader, OWN_FOLDER)):
        policy, catalogue = _synced(reader, key) or (policy, catalogue)
    warnings = answers.mistake_warnings([*catalogue_mistakes, *policy_mistakes])
    return _answer(catalogue, key, policy, answers.today(), warnings, explain)


def _synced(reader: Reader, key: str) -> tuple[Policy, Catalogue] | None:
    """The catalogue comes too, since a new policy may need a new model."""
    row = reader.first(select(declarations.c.document).filter_by(kind="policy", key=key))
    if row is None:
        return None
    # A newer replica may have stored keys that this one does not know.
    known: Row = {name: value for name, value in row["document"].items() if name in _NEEDS}
    known |= {name: tuple(known.get(name, ())) for name in ("require", "models")}
    need = routing.Need(**known)
    [catalogue] = declared(reader, "catalogue")
    return Policy(key, need, Position()), _parsed(catalogue["text"])


@lru_cache(maxsize=2)
def _parsed(text: str) -> Catalogue:
    return read_catalogue(Source(text, "models.yaml"))


@lru_cache(maxsize=256)
def _answer(
    catalogue: Catalogue,
    key: str,
    policy: Policy | None,
    as_of: date,
    warnings: tuple[str, ...],
    explain: bool,
) -> Routing:
    undeclared = routing.Routing(None, f"The model policy '{key}' is not declared.", [], [], [])
    result = policy.route(catalogue, as_of) if policy else undeclared
    whole = answers.routing_fields(catalogue, result, as_of, warnings)
    if explain:
        return Routing.model_validate(whole)
    fallbacks = whole["fallbacks"] if policy and policy.need.models else _few(whole["fallbacks"])
    brief = {
        "selected": whole["selected"] and _without(whole["selected"], _PROVENANCE),
        "fallbacks": [_without(model, _PROVENANCE | _DETAILS) for model in fallbacks],
        "excluded": [],
    }
    return Routing.model_validate(whole | brief)


def _without(model: Row, names: set[str]) -> Row:
    return {name: value for name, value in model.items() if name not in names}


def _few(fallbacks: list[Row]) -> list[Row]:
    """The first ones, and each vendor's best, so that an answer does not grow with the catalogue."""
    best = {model["vendor"]: model for model in reversed(fallbacks)}
    return [
        one for place, one in enumerate(fallbacks) if place < _FIRST_FALLBACKS or one is best[one["vendor"]]
    ]
