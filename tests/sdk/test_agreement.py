"""The SDK gives what the server gives, and holds no more than its token may read."""

import asyncio
import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kairo_sdk import AsyncKairo, Kairo, KairoError, errors
from tests.support.site import http

TENANTS = [None, "acme", "beta", "bare", "late", "steps", "unknown"]
TEXT = st.text(st.characters(codec="utf-8"), max_size=8)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)
HISTORY = st.lists(
    st.fixed_dictionaries({"role": st.sampled_from(["user", "tool"]), "content": TEXT}), max_size=2
)
FITTING = {
    "reply": {"a": TEXT},
    "agent": {"a": TEXT, "history": HISTORY, "photo": TEXT},
    "list": {"b": st.lists(JSON, max_size=3)},
    "schema": {"n": st.integers(0, 8)},
    **{key: {} for key in ("caller", "gone", "typo")},
}
STRAYS = st.just({}) | st.dictionaries(
    st.sampled_from(["a", "b", "n", "history", "tenant_name"]), JSON, max_size=1
)
CALLERS = st.sampled_from(
    [
        *(("backend", tenant) for tenant in TENANTS),
        *((token, None) for token in ("acme", "beta", "nobody")),
        *(("acme", "acme"), ("acme", "beta"), ("nobody", "acme")),
    ]
)


@pytest.fixture(scope="module")
def api(site):
    with http(site.server) as client:
        yield lambda token, method, path, **more: client.request(
            method, f"/api/{path}", headers={"Authorization": f"Bearer {site.tokens[token]}"}, **more
        ).json()


def named(**fields):
    return {name: value for name, value in fields.items() if value is not None}


@settings(max_examples=200)
@given(CALLERS, st.sampled_from(["reply", "reply", *FITTING]), st.none() | TEXT, st.data())
def test_a_render_is_the_servers(clients, api, caller, key, subject, data):
    token, tenant = caller
    values = data.draw(st.fixed_dictionaries(FITTING[key])) | data.draw(STRAYS)
    label = data.draw(
        st.sampled_from([None, "production"] if key == "reply" else [None] * 7 + ["production"])
    )
    choice = named(label=label, tenant=tenant, subject=subject)
    expected = api(token, "POST", f"prompts/{key}/render", json={"values": values, **choice})
    try:
        assert clients[token].render(key, values, **choice).to_dict() == expected
    except errors.PlaceholderValidationFailed as error:
        assert [vars(problem) for problem in error.problems] == expected["problems"]
        assert (error.missing, error.mistyped) == (expected["missing"], expected["mistyped"])
    except KairoError as error:
        assert error.code == expected.get("code")


@settings(max_examples=60)
@given(CALLERS, st.none() | st.integers(0, 50).map(str))
def test_features_and_settings_are_the_servers(clients, api, caller, subject):
    token, tenant = caller
    features = api(token, "GET", "features", params=named(tenant=tenant, subject=subject))
    if "code" in features:
        with pytest.raises(KairoError) as caught:
            clients[token].feature("plain", tenant=tenant, default=True)
        assert caught.value.code == features["code"]
        return
    for feature in features["items"]:
        assert clients[token].feature(feature["key"], tenant=tenant, subject=subject) is feature["enabled"]
    for entry in api(token, "GET", "config", params=named(tenant=tenant, subject=subject))["items"]:
        assert clients[token].setting(entry["key"], tenant=tenant, subject=subject) == entry["value"]


def test_a_snapshot_holds_only_what_its_token_may_read(api):
    for token in ("acme", "nobody"):
        snapshot = api(token, "GET", "snapshot")
        assert "beta" not in json.dumps(snapshot)
        assert sorted(snapshot["prompts"]["reply"]["versions"]) == ["1", "3"]
    everything = json.dumps(api("backend", "GET", "snapshot"))
    assert "beta's own" in everything and "in the clear" not in everything


def test_an_etag_changes_only_with_what_the_token_sees(site):
    with http(site.server, site.tokens["acme"]) as client:
        known = {"If-None-Match": "W/" + client.get("/api/snapshot").headers["etag"]}
        site.call("config.set", key="elsewhere", value=1, tenant="bare")
        site.call("config.remove", key="elsewhere", tenant="bare")
        assert client.get("/api/snapshot", headers=known).status_code == 304
        site.write("model_policies.yaml", "{all: {models: [a]}, one: {model: a}}")
        try:
            assert client.get("/api/snapshot", headers=known).status_code == 200
        finally:
            site.write("model_policies.yaml", "{all: {models: [a, l, o]}, one: {model: a}}")


def test_python_values_are_read_as_json(clients):
    kairo = clients["acme"]
    assert kairo.render("list", {"b": (date(2027, 1, 2), (1, None))}).text == "<2027-01-02><[1, null]>"
    for value in (object(), float("nan")):
        with pytest.raises(errors.InvalidInput, match="must be JSON"):
            kairo.render("list", {"b": [value]})
    with pytest.raises(errors.LabelNotFound):
        kairo.render("hello", label="")


def test_changing_an_answer_changes_no_other(clients):
    kairo = clients["acme"]
    call = kairo.render("agent")
    before = json.dumps(call.to_dict())
    call.for_anthropic()["tools"][0]["input_schema"]["properties"].clear()
    for shared in (call.tools[0], call.metadata["owner"], call.model, call.tags, call.messages[0]):
        shared.clear()
    kairo.setting("colour").clear()
    assert json.dumps(kairo.render("agent").to_dict()) == before
    assert kairo.setting("colour") == {"of": "all"}


def test_what_is_not_declared_takes_a_default_or_fails(clients):
    kairo = clients["acme"]
    assert (kairo.feature("typo", default=True), kairo.setting("typo", default=None)) == (True, None)
    with pytest.raises(errors.FeatureNotFound):
        kairo.feature("typo")
    with pytest.raises(errors.ConfigNotFound):
        kairo.setting("typo")
    assert kairo.render("schema", {"n": 1}).check_output('{"n": 9}').problems[0].code == "maximum"


def test_the_async_client_answers_alike(site):
    async def ask():
        async with AsyncKairo(site.server, token=site.tokens["backend"]) as kairo:
            assert await kairo.wait_until_fresh(60)
            call = await kairo.render("reply", values={"a": "x"}, label="production", tenant="beta")
            on = await kairo.feature("free", tenant="acme")
            return call.text, on, await kairo.setting("colour", tenant="beta"), await kairo.flush()

    assert asyncio.run(ask()) == ("2: x", True, "beta's own", True)


@pytest.mark.parametrize(
    ("url", "token"), [("kairo.example", "t"), ("http://127.0.0.1:1", ""), ("file:///a", "t")]
)
def test_a_wrong_address_or_token_fails_at_once(url, token):
    with pytest.raises(ValueError, match="Kairo needs"):
        Kairo(url, token)
