"""Importing our own openapi.json gives the same HTTP contract back."""

import json
import random
from dataclasses import replace

import pytest

from capsmith.diff import review
from capsmith.emit.surfaces.openapi import document
from capsmith.importer import import_openapi
from capsmith.spec import load_spec
from tests.support.paths import BOOKSHOP, ROOT
from tests.support.random_specs import Author, accepted

SPECS = {
    "kairo": ROOT / "spec/capabilities.yaml",
    "bookshop": BOOKSHOP,
    "workshop": ROOT / "tests/services/workshop/spec.yaml",
    "awkward": ROOT / "tests/services/awkward/spec.yaml",
}


def changes(spec, folder):
    path = folder / "openapi.json"
    path.write_text(json.dumps(document(spec)))
    imported = import_openapi(path)
    assert imported.warnings == []
    over_http = replace(spec, capabilities={capability.name: capability for capability in spec.on("http")})
    return [found.message for found in review(over_http, imported.spec).findings if "HTTP" in found.surfaces]


@pytest.mark.parametrize("name", SPECS)
def test_diff_finds_nothing_changed(name, tmp_path):
    assert changes(load_spec(SPECS[name]), tmp_path) == []


@pytest.mark.parametrize("seed", range(8))
def test_so_it_is_for_random_specs(seed, tmp_path):
    assert changes(accepted(Author(random.Random(seed)).write()), tmp_path) == []
