from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capsmith.source.diagnostics import Source
from kairo.catalogue.facts import CAPABILITIES, UnknownName
from kairo.catalogue.reader import read_catalogue
from kairo.catalogue.routing import AmbiguousName, Need, route

TODAY = date(2027, 1, 1)
TEXT = """
vendors:
  - {id: acme, inference: remote}
  - {id: home, inference: local}
models:
  - {id: unsourced, vendor: acme, capabilities: [text]}
  - {id: stray, vendor: nobody, capabilities: [text], source: &s {reference: r, checked: 2026-12-01}}
  - {id: gone, vendor: acme, capabilities: [text], status: retired, source: *s}
  - {id: old, vendor: acme, capabilities: [text], status: deprecated, source: *s}
  - {id: large, vendor: acme, native_id: acme-xl-2026-05, aliases: [best, twin], capabilities: [text, vision],
     context_window: 200000, max_input: 150000, retires_on: 2027-06-01, source: *s}
  - {id: unsized, vendor: home, aliases: [twin], capabilities: [text, vision], status: preview, source: *s}
  - {id: small, vendor: home, capabilities: [text], context_window: 160000, source: *s}
"""
CATALOGUE = read_catalogue(Source(TEXT, "models.yaml"))
UNFIT = {"unsourced": "catalogue", "stray": "catalogue", "gone": "lifecycle", "old": "lifecycle"}


def passed(routing):
    return [model.id for model in (routing.selected, *routing.fallbacks) if model]


@pytest.mark.parametrize(
    ("need", "winners", "losers"),
    [
        (Need(), ["large", "unsized", "small"], {}),
        (Need(require=("vision",)), ["large", "unsized"], {"small": "capability"}),
        (Need(min_context=150000), ["large", "small"], {"unsized": "context"}),
        (Need(min_context=150001), ["small"], {"large": "context", "unsized": "context"}),
        (Need(local_only=True), ["unsized", "small"], {"large": "locality"}),
        (
            Need(("vision",), 10**6, "home", local_only=True),
            [],
            {"large": "vendor", "unsized": "context", "small": "capability"},
        ),
    ],
)
def test_each_loser_has_the_first_check_that_it_failed(need, winners, losers):
    routing = route(CATALOGUE, need, TODAY)
    assert passed(routing) == winners
    assert {one.model: one.check for one in routing.excluded} == UNFIT | losers


def test_a_named_model_is_still_checked():
    assert passed(route(CATALOGUE, Need(model="best"), TODAY)) == ["large"]
    routing = route(CATALOGUE, Need(("audio",), model="best"), TODAY)
    assert routing.selected is None
    assert routing.reason == "large was named, but fails the capability check: lacks audio."
    assert [one.check for one in routing.excluded].count("model") == 6
    assert route(CATALOGUE, Need(model="gone"), TODAY).selected is None


def test_a_deprecated_model_is_selected_by_name_with_a_warning():
    routing = route(CATALOGUE, Need(model="old"), TODAY)
    assert (passed(routing), routing.warnings) == (["old"], ["old is deprecated."])


def test_a_model_retires_on_its_day():
    assert route(CATALOGUE, Need(), TODAY).warnings == []
    assert route(CATALOGUE, Need(), date(2027, 5, 31)).warnings == [
        "large retires on 2027-06-01, in 1 day.",
        "The facts on large were last checked 181 days ago.",
    ]
    assert route(CATALOGUE, Need(model="large"), date(2027, 6, 1)).selected is None


@pytest.mark.parametrize(
    ("need", "suggestion"),
    [
        (Need(model="LARGE"), "large"),
        (Need(model="acme-xl-2026-05"), "large"),
        (Need(vendor="amce"), "acme"),
        (Need(model=""), None),
        (Need(vendor=""), None),
    ],
)
def test_an_unknown_name_is_an_error(need, suggestion):
    with pytest.raises(UnknownName) as caught:
        route(CATALOGUE, need, TODAY)
    assert caught.value.suggestion == suggestion


def test_nothing_is_guessed():
    with pytest.raises(AmbiguousName) as caught:
        route(CATALOGUE, Need(model="twin"), TODAY)
    assert caught.value.candidates == ["large", "unsized"]
    twice = read_catalogue(Source(TEXT.replace("models:", "  - {id: acme, inference: local}\nmodels:"), ""))
    assert "large" not in passed(route(twice, Need(local_only=True), TODAY))


@given(st.lists(st.sampled_from(CAPABILITIES), max_size=2), st.integers(1, 10**6), st.booleans(), st.dates())
def test_each_model_is_accounted_for_and_asking_for_more_admits_no_more(words, size, local, day):
    routing = route(CATALOGUE, Need(tuple(words), size, local_only=local), day)
    everyone = passed(routing) + [one.model for one in routing.excluded]
    assert sorted(everyone) == sorted(model.id for model in CATALOGUE.models)
    assert set(passed(routing)) <= set(passed(route(CATALOGUE, Need(tuple(words)), day)))
