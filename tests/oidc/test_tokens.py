"""Which of a provider's tokens are accepted, and how its keys are kept."""

import base64
import hashlib
import json
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlencode, urlsplit

import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from capsmith.runtime import SetupError
from capsmith.runtime.oidc import issuer
from tests.oidc.conftest import bearer
from tests.oidc.provider import Key
from tests.support.servers import wait_for


@pytest.fixture(scope="module")
def other_key():
    return Key("second")


@pytest.fixture
def status(http):
    return lambda url, token: http.get(f"{url}/me", headers=bearer(token)).status_code


def test_only_a_valid_access_token_is_accepted(serve, provider, status, other_key, caplog):
    caplog.set_level(logging.INFO, "capsmith")
    url, now = serve(), int(time.time())
    claims = jwt.decode(provider.mint(url), options={"verify_signature": False})
    head, _, signature = provider.mint(url).split(".")
    plain = {"typ": "JWT"}
    accepted = {
        "RFC 9068": provider.mint(url),
        "for the MCP endpoint": provider.mint(f"{url}/mcp"),
        "among other audiences": provider.mint(["account", url]),
        "untyped": provider.mint(url, header=plain),
        "Keycloak's": provider.mint(url, header=plain, typ="Bearer", nonce="n"),
        "from a clock that is ahead": provider.mint(url, iat=now + 30, nbf=now + 30),
        "the service's own": "own",
    }
    refused = {
        "wrong audience": provider.mint("http://127.0.0.1/other"),
        "longer audience": provider.mint(f"{url}/other"),
        "no audience": provider.mint(None),
        "wrong issuer": provider.mint(url, iss=f"{provider.url}/other"),
        "alg none": jwt.encode(claims, None, "none"),
        "symmetric": jwt.encode(claims, provider.key.jwk["n"], "HS256", {"kid": "first"}),
        "another key": provider.mint(url, key=other_key, header={"kid": "first"}),
        "its own key": provider.mint(url, key=other_key, header={"jwk": other_key.jwk}),
        "changed": f"{head}.{provider.mint(url, sub='eve').split('.')[1]}.{signature}",
        "expired": provider.mint(url, exp=now - 1),
        "no expiry": provider.mint(url, exp=None),
        "expiry as text": provider.mint(url, exp=str(now + 600)),
        "not yet valid": provider.mint(url, nbf=now + 600),
        "no subject": provider.mint(url, sub=None),
        "empty subject": provider.mint(url, sub=""),
        "ID token": provider.mint(url, header=plain, nonce="n"),
        "Cognito's ID token": provider.mint(url, header=plain, token_use="id"),
        "Keycloak's ID token": provider.mint(url, header=plain, typ="ID"),
        "logout token": provider.mint(url, header={"typ": "logout+jwt"}),
        "bound to a key": provider.mint(url, cnf={"jkt": "x"}),
        "no JWT": "a.b.c",
        "deeply nested": f"{head}.{base64.urlsafe_b64encode(b'[' * 9000).decode()}.{signature}",
    }
    expected = dict.fromkeys(accepted, 200) | dict.fromkeys(refused, 401)
    assert {name: status(url, token) for name, token in (accepted | refused).items()} == expected
    assert "was refused: Audience doesn't match" in caplog.text
    assert not any(token in caplog.text for token in refused.values())


def test_a_real_id_token_is_refused_even_if_its_client_is_the_audience(serve, provider, status):
    url, verifier = serve(OIDC_AUDIENCE="terminal"), "v" * 43
    client = {"client_id": "terminal", "redirect_uri": "http://127.0.0.1/callback"}
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=")
    query = {"response_type": "code", "scope": "openid", "code_challenge_method": "S256"}
    address = f"{provider.url}/auth?{urlencode(client | query | {'code_challenge': challenge})}"
    with httpx2.Client(timeout=60) as browser:
        while address.startswith(provider.url):
            address = str(browser.get(address).next_request.url)
        grant = {"grant_type": "authorization_code", "code": parse_qs(urlsplit(address).query)["code"][0]}
        answer = browser.post(f"{provider.url}/token", data=client | grant | {"code_verifier": verifier})
    assert status(url, answer.json()["id_token"]) == 401
    assert status(url, provider.mint("terminal", header={"typ": "JWT"}, scp="access")) == 200


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ({"tid": "t", "ver": "2.0", "roles": ["reader"], "azp": "robot"}, 200),
        ({"tid": "t", "ver": "2.0", "roles": ["reader"]}, 401),
        ({"azp": "robot"}, 200),
        ({"azp": "app", "roles": ["reader"]}, 401),
        ({"roles": ["reader"]}, 200),
        ({}, 401),
    ],
)
def test_an_untyped_id_token_of_the_apis_own_registration_is_refused(
    serve, provider, status, claims, expected
):
    assert (
        status(serve(OIDC_AUDIENCE="app"), provider.mint("app", header={"typ": "JWT"}, **claims)) == expected
    )


def test_a_remembered_token_expires(serve, provider, status):
    url = serve()
    assert status(url, provider.mint(url)) == 200
    token = provider.mint(url, exp=time.time() + 2)
    assert status(url, token) == 200
    wait_for(lambda: status(url, token) == 401)


def test_keys_follow_rotation(serve, provider, status, other_key, monkeypatch):
    monkeypatch.setattr(issuer, "PAUSE", 0)
    url = serve()
    old, new = provider.mint(url), provider.mint(url, key=other_key)
    assert status(url, old) == 200
    try:
        provider.set(keys=[other_key.jwk, provider.key.jwk])
        monkeypatch.setattr(issuer, "MAX_AGE", 0)
        assert (status(url, new), status(url, old)) == (200, 200)
        provider.set(keys=[other_key.jwk])
        wait_for(lambda: status(url, old) == 401)
        assert status(url, new) == 200
    finally:
        provider.set(keys=[provider.key.jwk])


def test_each_kind_of_public_key_verifies(serve, provider, status):
    keys = {"ES256": ec.generate_private_key(ec.SECP256R1()), "EdDSA": ed25519.Ed25519PrivateKey.generate()}
    published = [jwt.get_algorithm_by_name(name).to_jwk(key, as_dict=True) for name, key in keys.items()]
    try:
        provider.set(keys=[provider.key.jwk, *published])
        url = serve()
        claims = jwt.decode(provider.mint(url), options={"verify_signature": False})
        for name, key in (keys | {"PS384": provider.key.private}).items():
            assert status(url, jwt.encode(claims, key, name)) == 200, name
    finally:
        provider.set(keys=[provider.key.jwk])


def test_unknown_key_ids_do_not_flood_the_issuer(serve, provider, status, monkeypatch):
    monkeypatch.setattr(issuer, "PAUSE", 600)
    url = serve()
    assert status(url, provider.mint(url)) == 200
    provider.requests()
    tokens = [provider.mint(url, header={"kid": f"key {number}"}) for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda token: status(url, token), tokens)) == {401}
    assert provider.requests().count("/jwks") == 1


@pytest.mark.parametrize("mode", ["down", "hang"])
def test_cached_keys_outlast_an_outage_and_without_any_the_answer_is_503(
    serve, provider, status, http, monkeypatch, mode
):
    monkeypatch.setattr(issuer, "MAX_AGE", 0)
    monkeypatch.setattr(issuer, "PAUSE", 0.1)
    warm = serve()
    assert status(warm, provider.mint(warm)) == 200
    provider.set(mode=mode)
    with monkeypatch.context() as patch:
        patch.setattr(issuer, "TIMEOUT", 0.5)
        cold = serve()
        answer = http.get(f"{cold}/me", headers=bearer(provider.mint(cold)))
        assert (answer.status_code, answer.json()["code"]) == (503, "server.issuer_unavailable")
        assert "retry-after" in answer.headers
        assert http.post(f"{cold}/mcp", json={}, headers=bearer(provider.mint(cold))).status_code == 503
        assert status(cold, "own") == 200
        assert status(warm, provider.mint(warm, sub="bob")) == 200
    provider.set(mode="up")
    wait_for(lambda: status(cold, provider.mint(cold)) == 200)


def test_an_issuer_that_calls_itself_otherwise_is_named_in_the_log(serve, provider, status, caplog):
    url = serve(OIDC_ISSUER=f"{provider.url}/")
    assert status(url, provider.mint(url, iss=f"{provider.url}/")) == 503
    assert f"calls itself '{provider.url}'" in caplog.text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"OIDC_ISSUER": "http://id.invalid"}, "loopback only"),
        ({"OIDC_ISSUER": "http://127.0.0.1/.well-known/openid-configuration"}, "as its tokens have it"),
        ({"OIDC_ISSUER": None}, "set both"),
        ({"OIDC_AUDIENCE": None}, "set both"),
        ({"OIDC_ROLE_MAP": "staff=boss"}, "is not GROUP=ROLE"),
        ({"OIDC_ROLE_MAP": " "}, "set but empty"),
        ({"OIDC_TRUST_SCOPES": "true"}, "lists the ids of clients"),
        ({"OIDC_SCOPES": 'a"b'}, "must be scopes"),
    ],
)
def test_a_wrong_setting_stops_the_start(serve, settings, message):
    with pytest.raises(SetupError, match=message):
        serve(**settings)


def test_a_service_without_the_settings_loads_none_of_it(diary):
    loaded = diary.python("import sys, json, diary_api.asgi; print(json.dumps(list(sys.modules)))")
    assert [name for name in json.loads(loaded) if "oidc" in name or name in ("jwt", "httpx2")] == []
