"""Who may what, and what a client is told."""

from dataclasses import replace

import pytest
from fastapi import FastAPI
from openapi_spec_validator import validate

from capsmith.runtime import Caller
from capsmith.runtime.handlers import Handlers
from capsmith.runtime.service import Service
from tests.oidc.conftest import bearer

READ, BOTH = ["notes.read"], ["notes.read", "notes.write"]
METADATA = "/.well-known/oauth-protected-resource"
MAPPED = {"OIDC_ROLES_CLAIM": "groups", "OIDC_ROLE_MAP": "Staff members=reader, /it/ops=writer"}


@pytest.mark.parametrize(
    ("settings", "cases"),
    [
        (
            {},
            [
                ({}, []),
                ({"roles": "reader"}, READ),
                ({"roles": ["reader", "writer", "unknown", None, ["x"]]}, BOTH),
                ({"roles": ["writer"], "scope": "openid profile"}, BOTH),
                ({"roles": ["writer"], "scope": "openid notes.read"}, READ),
                ({"roles": ["writer"], "scp": ["notes.read"]}, READ),
                ({"roles": ["reader"], "scope": "notes.read notes.write notes.burn"}, READ),
                ({"roles": ["reader"], "scope": "notes.burn"}, []),
                ({"scope": "notes.read"}, []),
            ],
        ),
        (
            {"OIDC_ROLES_CLAIM": "realm_access.roles, https://example.com/app.roles"},
            [
                ({"realm_access": {"roles": ["reader"]}, "roles": ["writer"]}, READ),
                ({"https://example.com/app": {"roles": {"writer": {}}}}, BOTH),
                ({"https://example.com/app.roles": ["writer"]}, BOTH),
                ({"realm_access": "writer"}, []),
            ],
        ),
        (
            MAPPED,
            [
                ({"groups": ["Staff members"]}, READ),
                ({"groups": ["/it/ops"]}, BOTH),
                ({"groups": ["writer"]}, []),
            ],
        ),
        (
            {"OIDC_TRUST_SCOPES": "robot"},
            [
                ({"client_id": "robot", "scope": "notes.burn other"}, ["notes.burn"]),
                ({"azp": "robot", "scope": "other"}, []),
                ({"client_id": "browser", "scope": "notes.burn"}, []),
            ],
        ),
        ({"OIDC_TRUST_SCOPES": "*"}, [({"scope": "notes.read"}, READ)]),
    ],
)
def test_roles_give_and_scopes_narrow(serve, provider, http, settings, cases):
    url = serve(**settings)
    for claims, permissions in cases:
        seen = http.get(f"{url}/me", headers=bearer(provider.mint(url, **claims))).json()
        assert seen["permissions"] == permissions, claims


def test_a_tenant_is_the_claims_or_one_chosen_from_it(serve, provider, http):
    url = serve(OIDC_TENANT_CLAIM="org.id")

    def shared(tenants, **headers):
        token = provider.mint(url, roles="reader", org={"id": tenants})
        return http.get(f"{url}/shared", headers=bearer(token, **headers)).json()

    assert (shared("north")["tenant"], shared(7)["tenant"]) == ("north", "7")
    assert "Choose one of north, south" in shared(["north", "south"])["detail"]
    assert shared(["north", "süd"], acting_tenant="s%C3%BCd")["tenant"] == "süd"
    assert shared("north", acting_tenant="south")["status"] == 403
    assert shared(None, acting_tenant="south")["status"] == 403
    assert http.get(f"{url}/me", headers=bearer("own", acting_tenant="south")).status_code == 403


class Member(Caller):
    def __init__(self, name, tenant):
        super().__init__(name, tenant, frozenset(BOTH))


def from_claims(state, claims, tenant):
    return Member(claims["name"], tenant) if "name" in claims else None


async def from_claims_later(state, claims, tenant):
    return from_claims(state, claims, tenant)


@pytest.mark.parametrize("hook", [from_claims, from_claims_later])
def test_a_hook_maps_claims_and_scopes_still_narrow(diary, serve, provider, http, hook):
    asked = []
    handlers = Handlers.of(Service.load(diary.package))
    url = serve(replace(handlers, caller_from_claims=hook, authenticate=lambda _, token: asked.append(token)))
    for path in ("me", "notes", ".well-known/caller"):
        token = provider.mint(url, name="Ada", scope="notes.read notes.burn")
        seen = http.get(f"{url}/{path}", headers=bearer(token, acting_tenant="east")).json()
        assert (seen["subject"], seen["tenant"], seen["permissions"]) == ("Ada", "east", READ)
    for token in (provider.mint(url), provider.mint("other", name="Ada"), "own"):
        assert http.get(f"{url}/me", headers=bearer(token)).status_code == 401
    assert asked == ["own"]


def test_a_refusal_says_how_to_get_further(serve, provider, http):
    url = serve()
    where = f'resource_metadata="{url}{METADATA}"'

    def challenge(path, token=None):
        answer = http.get(url + path, headers=bearer(token) if token else {})
        return answer.status_code, answer.headers.get("www-authenticate")

    assert challenge("/notes") == (401, f"Bearer {where}")
    assert challenge("/notes", "bad") == (401, f'Bearer error="invalid_token", {where}')
    narrow = provider.mint(url, roles="writer", scope="notes.burn")
    for path, scope in (("/notes", "notes.read"), ("/feed", "notes.write")):
        assert challenge(path, narrow) == (
            403,
            f'Bearer error="insufficient_scope", scope="{scope}", {where}',
        )
    assert challenge("/shared", narrow) == (403, None)
    assert challenge("/feed", provider.mint(url, roles="reader", scope="notes.read")) == (403, None)
    assert challenge("/about", "bad") == (200, None)


def mounted(app):
    outer = FastAPI()
    outer.mount("/diary", app)
    return outer


PUBLIC = "https://diary.invalid"


@pytest.mark.parametrize(
    ("options", "host", "base"),
    [
        ({}, None, None),
        ({"OIDC_AUDIENCE": "diary"}, None, None),
        ({"OIDC_AUDIENCE": PUBLIC}, None, None),
        ({"wrap": mounted, "path": "/diary"}, None, None),
        (
            {"wrap": mounted, "path": "/diary", "OIDC_AUDIENCE": "diary", "ORIGINS": PUBLIC},
            "diary.invalid",
            f"{PUBLIC}/diary",
        ),
        ({"OIDC_AUDIENCE": f"{PUBLIC}/", "ORIGINS": PUBLIC}, "diary.invalid", PUBLIC),
        ({"OIDC_AUDIENCE": f"{PUBLIC}/v2", "ORIGINS": PUBLIC}, None, f"{PUBLIC}/v2"),
    ],
)
def test_the_metadata_names_the_address_that_the_caller_used(serve, provider, http, options, host, base):
    url, headers = serve(**options), {"host": host} if host else {}
    base = base or url
    for below in ("", "/mcp"):
        assert http.get(url + METADATA + below, headers=headers).json() == {
            "resource": base + below,
            "resource_name": "diary",
            "authorization_servers": [provider.url],
            "scopes_supported": BOTH,
            "bearer_methods_supported": ["header"],
        }
    assert f'"{base}{METADATA}"' in http.get(f"{url}/me", headers=headers).headers["www-authenticate"]
    assert http.get(f"{url}{METADATA}/other", headers=headers).status_code == 404


def test_without_an_issuer_there_is_no_metadata(serve, http):
    assert http.get(serve(OIDC_ISSUER=None, OIDC_AUDIENCE=None) + METADATA).status_code == 404


def test_openapi_states_the_scheme_and_each_scope(serve, provider, http):
    document = http.get(f"{serve()}/openapi.json").json()
    validate(document)
    assert document["components"]["securitySchemes"]["oidc"] == {
        "type": "openIdConnect",
        "openIdConnectUrl": f"{provider.url}/.well-known/openid-configuration",
    }
    needs = {path: document["paths"][path]["get"]["security"] for path in ("/about", "/me", "/notes")}
    assert needs == {
        "/about": [],
        "/me": [{"token": []}, {"oidc": []}],
        "/notes": [{"token": READ}, {"oidc": READ}],
    }
