import re
from datetime import UTC, datetime, timedelta

from sqlalchemy import update

from kairo.storage.tables import sign_in_codes
from kairo_api import PERMISSIONS, ROLES
from tests.support.site import http, refused


def test_entitlements_at_each_level(site):
    token = site.member("ada", "acme", "tenant_admin")
    site.call("config.set", key="features.kairo.config.registry.enabled", value=False)
    site.call("config.set", token, key="features.kairo.prompt.registry.enabled", value=False)
    site.call("config.set", key="features.kairo.config.registry.enabled", value=True, tenant="acme")

    answer = site.call("me.entitlements", token)

    def states(level):
        return {
            key.split(".")[1]: (state["enabled"], state["origin"]) for key, state in level["features"].items()
        }

    assert answer["capabilities"] == sorted(ROLES["portal_user"] | ROLES["tenant_admin"])
    assert answer["account"]["capabilities"] == sorted(ROLES["portal_user"])
    assert (answer["tenant"]["name"], answer["tenant"]["role"]) == ("Acme", "tenant_admin")
    in_tenant = {"config": (True, "tenant"), "feature": (True, "default"), "prompt": (False, "tenant")}
    assert states(answer) == states(answer["tenant"]) == in_tenant
    assert states(answer["account"]) == in_tenant | {"config": (False, "global"), "prompt": (True, "default")}
    assert [feature["enabled"] for feature in site.items("features.list", token)] == [True, True, False]
    # Reported, never blocking.
    assert site.items("prompts.list", token)


def test_roles_are_those_of_the_spec(shared):
    roles = {role["name"]: role["permissions"] for role in shared.items("roles.list")}
    assert roles == {
        role: [{"name": name, "description": PERMISSIONS[name]} for name in sorted(names)]
        for role, names in ROLES.items()
    }


def test_an_address_is_one_user_however_it_is_typed(shared):
    user = shared.call("users.create", email="Zo\u00eb@Example.com", name="ZO\u00cb 100%")
    assert user["email"] == "zo\u00eb@example.com"
    with refused("user_exists"):
        shared.call("users.create", email="ZOE\u0308@example.com")
    assert shared.items("users.list", search="zo\u00eb 100%") == [user]
    assert shared.items("users.list", search="z%e") == []
    with refused("invalid_input"):
        shared.call("users.create", email="\u0130" * 200 + "@example.com")


def test_a_tenant_admin_cannot_raise_their_rights(shared):
    admin = shared.member("admin", "climb", "tenant_admin")
    shared.member("chief", "climb", portal_role="portal_admin")
    with refused("forbidden"):
        shared.call("sessions.create", admin, email="chief@example.com")
    with refused("forbidden"):
        shared.call("config.set", admin, key="any", value=1, scope="global")
    with refused("forbidden"):
        shared.call("config.remove", admin, key="any", scope="global")


def test_a_tenant_admin_cannot_take_in_a_stranger_or_tell_that_they_exist(shared):
    admin = shared.member("admin", "climb", "tenant_admin")
    shared.member("stranger", "elsewhere")
    for email in ("stranger@example.com", "nobody@example.com"):
        with refused("forbidden"):
            shared.call("memberships.set", admin, email=email, role="tenant_member")
        with refused("membership_not_found"):
            shared.call("sessions.create", admin, email=email)


def test_the_audit_log_leads_from_a_borrowed_token_to_its_issuer(shared):
    admin, member = shared.member("admin", "climb", "tenant_admin"), {"email": "lender@example.com"}
    shared.member("lender", "climb")
    shared.call("memberships.set", admin, role="tenant_admin", **member)
    borrowed = shared.call("sessions.create", admin, **member)
    shared.call("config.set", borrowed["token"], key="blamed", value=1)
    [change] = shared.items("audit.list", admin, target="blamed")
    [issue] = shared.items("audit.list", admin, target=change["session_id"])
    assert (change["actor"], issue["actor"]) == ("lender@example.com", "admin@example.com")


def test_promoting_a_user_does_not_promote_a_token_that_a_tenant_admin_made(shared):
    admin, own = shared.member("admin", "climb", "tenant_admin"), shared.member("riser", "climb")
    borrowed = shared.call("sessions.create", admin, email="riser@example.com")["token"]
    shared.call("users.update", email="riser@example.com", portal_role="portal_admin")
    assert shared.items("users.list", own)
    with refused("forbidden"):
        shared.call("users.list", borrowed)


def test_a_borrowed_token_sees_nothing_of_the_users_other_tenants(shared):
    elsewhere = shared.member("roamer", "elsewhere")
    [session] = shared.items("sessions.list", elsewhere)
    admin = shared.member("admin", "climb", "tenant_admin")
    shared.member("roamer", "climb")
    borrowed = shared.call("sessions.create", admin, email="roamer@example.com")["token"]

    assert {found["tenant"] for found in shared.items("sessions.list", borrowed)} == {"climb"}
    assert [tenant["id"] for tenant in shared.items("tenants.list", borrowed)] == ["climb"]
    with refused("session_not_found"):
        shared.call("sessions.revoke", borrowed, id=session["id"])


def test_what_ends_a_session(shared):
    def works(token):
        with refused("config_not_found"):
            shared.call("config.get", token, key="absent")

    def dead(token):
        with refused("unauthenticated"):
            shared.call("config.get", token, key="absent")

    token = shared.member("leaver", "brief")
    shared.call("tenants.update", id="brief", status="suspended")
    dead(token)
    with refused("tenant_suspended"):
        shared.call("sessions.create", email="leaver@example.com", tenant="brief")
    shared.call("tenants.update", id="brief", status="active")
    works(token)

    shared.call("memberships.remove", email="leaver@example.com", tenant="brief")
    second = shared.member("leaver", "brief")
    dead(token)

    shared.call("users.remove", email="leaver@example.com")
    third = shared.member("leaver", "brief")
    dead(second)

    works(third)
    shared.call("sessions.sign_out", third)
    dead(third)
    assert [session["status"] for session in shared.items("sessions.list", tenant="brief")] == ["revoked"]


def test_a_session_lasts_as_long_as_asked(shared):
    shared.member("service")
    session = shared.call("sessions.create", email="service@example.com", expires_in="3650d")
    created, expires = (datetime.fromisoformat(session[name]) for name in ("created_at", "expires_at"))
    assert expires - created == timedelta(days=3650)
    del session["token"]
    assert shared.items("sessions.list", email="SERVICE@example.com", status="active")[0] == session
    with refused("invalid_input"):
        shared.call("sessions.create", email="service@example.com", expires_in="999999d")


def test_the_operator_cannot_act_for_a_tenant_that_does_not_exist(shared):
    with refused("invalid_input") as problem:
        shared.call("config.set", None, "nobody", key="a", value=1)
    assert "nobody" in problem["errors"][0]["message"]
    with refused("tenant_not_found"):
        shared.call("config.set", key="a", value=1, tenant="nobody")


def code_of(site, **fields):
    return site.call("sessions.link", **fields)["link"].partition("#code=")[2]


def test_a_link_works_once_and_not_for_ever(shared):
    shared.member("guest", "linked")
    guest = {"email": "guest@example.com", "tenant": "linked"}
    code = code_of(shared, **guest)
    token = shared.call("sessions.sign_in", "", code=code)["token"]
    assert shared.call("me.entitlements", token)["tenant"]["id"] == "linked"
    with refused("unauthenticated"):
        shared.call("sessions.sign_in", "", code=code)

    code = code_of(shared, **guest)
    with shared.connection() as connection:
        connection.execute(update(sign_in_codes).values(expires_at=datetime.now(UTC)))
    with refused("unauthenticated"):
        shared.call("sessions.sign_in", "", code=code)

    code = code_of(shared, **guest)
    shared.call("memberships.remove", **guest)
    with refused("unauthenticated"):
        shared.call("sessions.sign_in", "", code=code)


def test_the_first_server_prints_one_link_whatever_its_workers(laptop):
    with laptop.serve("--workers", "3") as server, http(server) as session:
        [code] = re.findall(rf"{server}/cockpit#code=(\S+)", server.log())
        token = session.post("/api/sign-in", json={"code": code}).json()["token"]
        server.process.terminate()
        server.process.wait()
        assert server.log().count("#code=") == 1
        assert "Traceback" not in server.log()
    assert laptop.call("me.entitlements", token)["account"]["role"] == "portal_admin"
    assert len(laptop.items("audit.list", action="registry.sync.completed")) == 1
    with laptop.serve() as server:
        assert "#code=" not in server.log()
