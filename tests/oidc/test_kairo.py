"""Kairo's single sign-on."""

import pytest

from capsmith.runtime import Context
from kairo.identity.changes import change_by
from kairo.identity.single_sign_on import holder_of_claims
from kairo.installation import Installation
from kairo_api.errors import ApiError
from tests.oidc.conftest import bearer
from tests.registry.conftest import cluster, shared, unsynced  # noqa: F401
from tests.support.site import http

AUDIENCE = "https://kairo.invalid"


@pytest.fixture(scope="module")
def site(shared, _provider):  # noqa: F811
    shared.env |= {"KAIRO_OIDC_AUDIENCE": AUDIENCE, "KAIRO_OIDC_SIGN_UP": "staff.example.com"}
    shared.env["KAIRO_OIDC_ISSUER"] = _provider.url
    _provider.set(mode="up")
    with shared.serve() as url, http(url) as shared.http:
        yield shared


@pytest.fixture
def as_user(site, provider):
    def call(name, method="GET", path="/.well-known/caller", tenant=None, json=None, **claims):
        claims = {"sub": f"id of {name}", "email": f"{name}@example.com", "email_verified": True} | claims
        headers = bearer(provider.mint(AUDIENCE, **claims), **({"acting_tenant": tenant} if tenant else {}))
        return site.http.request(method, path, headers=headers, json=json).json()

    return call


def test_an_identity_is_linked_once_through_a_verified_email(site, as_user):
    site.member("kate", "acme", "tenant_admin")
    for claims in ({"email_verified": False}, {"email_verified": None}, {"email": "\u212aate@example.com"}):
        assert "no verified email" in as_user("kate", **claims)["detail"]
    first = as_user("kate", email="Kate@Example.com", roles=["portal_admin"])
    assert (first["subject"], first["tenant"]) == ("kate@example.com", "acme")
    assert "kairo.session.manage" in first["permissions"] and "kairo.user.manage" not in first["permissions"]
    assert as_user("kate", email="new@example.com", email_verified=None) == first
    assert "linked to another account" in as_user("kate", sub="her successor")["detail"]
    [event] = site.items("audit.list", action="user.linked", target="kate@example.com")
    assert event["details"]["subject"] == "id of kate"
    site.call("users.link", email="kate@example.com", subject="her successor")
    assert as_user("kate", sub="her successor", email=None) == first
    assert as_user("kate")["status"] == 403


def test_a_stranger_gets_nothing_unless_the_operator_allows_their_domain(site, as_user):
    assert as_user("eve", path="/api/prompts")["status"] == 403
    assert as_user("eve", email="eve@evil.staff.example.com")["status"] == 403
    assert site.items("users.list", search="eve") == []
    claims = {"email": "sam@staff.example.com"}
    assert as_user("sam", **claims)["tenant"] is None
    assert [user["portal_role"] for user in site.items("users.list", search="sam")] == ["portal_user"]
    site.call("users.remove", **claims)
    assert as_user("sam", **claims)["status"] == 403
    site.call("users.create", **claims)
    assert as_user("sam", **claims)["subject"] == claims["email"]


def test_without_a_membership_only_a_wider_portal_role_gets_in(site, as_user):
    site.member("leo", "gone")
    assert "items" in as_user("leo", path="/api/prompts")
    site.call("memberships.remove", email="leo@example.com", tenant="gone")
    assert "member of no tenant" in as_user("leo", path="/api/prompts")["detail"]
    site.call("users.update", email="leo@example.com", portal_role="portal_backend")
    assert "items" in as_user("leo", path="/api/prompts")


def test_a_member_of_several_tenants_chooses_and_changes_hold_at_once(site, as_user):
    site.member("max", "north", "tenant_admin")
    site.member("max", "south")
    assert (as_user("max")["tenant"], as_user("max")["tenants"]) == (None, ["north", "south"])
    assert "items" in as_user("max", path="/api/memberships", tenant="north")
    assert as_user("max", path="/api/memberships", tenant="south")["status"] == 403
    assert as_user("max", tenant="acme")["status"] == 403
    site.call("tenants.update", id="north", status="suspended")
    assert "suspended" in as_user("max", tenant="north")["detail"]
    assert as_user("max", tenant="south")["tenant"] == "south"
    site.call("memberships.remove", email="max@example.com", tenant="south")
    assert as_user("max", tenant="south")["status"] == as_user("max")["status"] == 403
    site.call("tenants.update", id="north", status="active")
    assert as_user("max")["tenant"] == "north"
    site.call("users.remove", email="max@example.com")
    assert as_user("max")["status"] == 403


def test_a_portal_admin_in_a_tenant_reaches_only_that(site, as_user):
    site.member("root", "east", portal_role="portal_admin")
    site.member("bob", "west")
    assert "items" in as_user("root", path="/api/memberships?tenant=west")
    assert as_user("root", path="/api/memberships?tenant=west", tenant="east")["status"] == 403


def test_tokens_that_they_issue_end_with_their_rights_and_need_the_scope(site, as_user):
    site.member("ann", "shop", "tenant_admin")
    site.member("till", "shop")
    issue = ("ann", "POST", "/api/users/till@example.com/sessions", None, {})
    refusal = as_user(*issue, scope="kairo.session.manage")
    assert "kairo.prompt.render" in refusal.get("scope", "").split(), refusal
    session = as_user(*issue)
    assert session["issuers"] == ["ann@example.com"]
    assert site.http.get("/api/prompts", headers=bearer(session["token"])).status_code == 200
    site.call("memberships.set", email="ann@example.com", tenant="shop", role="tenant_member")
    assert site.http.get("/api/prompts", headers=bearer(session["token"])).status_code == 401


@pytest.mark.parametrize(
    ("capability", "fields"),
    [
        ("memberships.set", {"email": "late@example.com", "tenant": "slow", "role": "tenant_member"}),
        ("users.remove", {"email": "late@example.com"}),
        ("tenants.update", {"id": "slow", "status": "suspended"}),
    ],
)
def test_a_write_that_was_waiting_checks_the_rights_again(site, monkeypatch, capability, fields):
    site.member("late", "slow", "tenant_admin")
    for name, value in site.env.items():
        monkeypatch.setenv(name, value)
    installation = Installation()
    try:
        claims = {"iss": "issuer", "sub": "late", "email": "late@example.com", "email_verified": True}
        ctx = Context(caller=holder_of_claims(installation.database, claims, None), state=installation)
        with change_by(ctx):
            pass
        site.call(capability, **fields)
        with pytest.raises(ApiError) as refusal, change_by(ctx):
            pass
        assert refusal.value.status in (401, 403)
    finally:
        installation.close()
