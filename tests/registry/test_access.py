"""Every capability of the spec, tried by every kind of caller, over HTTP and MCP."""

import json
from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from capsmith.spec import load_spec
from kairo_api import ROLES
from tests.support.paths import ROOT
from tests.support.servers import wait_for
from tests.support.site import http

SPEC = load_spec(ROOT / "spec/capabilities.yaml")
MCP_PROMPTS = SPEC.service.mcp_prompts.list
HOME, ABROAD = "northwind", "southwind"
STRANGERS = ("no token", "unknown token", "expired", "revoked")
# Each one's tenant, tenant role and portal role.
HOLDERS = {
    "portal_user": (None, None, "portal_user"),
    "outsider": (ABROAD, "tenant_admin", "portal_user"),
    "tenant_member": (HOME, "tenant_member", "portal_user"),
    "tenant_admin": (HOME, "tenant_admin", "portal_user"),
    "portal_admin": (None, None, "portal_admin"),
}


@pytest.fixture(scope="module")
def world(shared):
    shared.member("boss", portal_role="portal_admin")
    boss = {"email": "boss@example.com"}
    tokens = {"no token": None, "unknown token": "kairo_unknown"}
    expired = shared.call("sessions.create", expires_in="1s", **boss)
    revoked = shared.call("sessions.create", **boss)
    shared.call("sessions.revoke", id=revoked["id"])
    tokens |= {"expired": expired["token"], "revoked": revoked["token"]}
    with shared.serve() as server:
        wait_for(lambda: datetime.now(UTC) > datetime.fromisoformat(expired["expires_at"]))
        yield SimpleNamespace(site=shared, server=server, tokens=tokens)


def furnish_home(site):
    """Give the home tenant one of everything, and return input that aims at it."""
    token = site.member("victim", HOME, "tenant_admin")
    site.call("config.set", token, key="support.signature", value=f"only for {HOME}")
    site.call("prompts.pins.set", token, key="example.summarize", version=1)
    site.call("prompts.render", token, key="example.summarize", values={"text": "x"})
    [session] = site.items("sessions.list", token, limit=1)
    return {
        "sessions": {"id": session["id"]},
        "tenants": {"id": HOME},
        "config": {"key": "support.signature"},
        "any": {"tenant": HOME, "email": "victim@example.com"},
    }


def inputs_for(capability, aims):
    """The first example aimed at the home tenant: with its `tenant` named and, if it can be, not named."""
    fields = {field.key for field in SPEC.record(capability.input).fields}
    example = dict(capability.examples[0].input) if capability.examples else {}
    aimed = aims["any"] | aims.get(capability.group, {})
    named = example | {key: value for key, value in aimed.items() if key in fields}
    unnamed = {key: value for key, value in named.items() if key != "tenant"}
    return [named, unnamed] if "tenant" in fields else [named]


def over_http(session, capability, fields):
    path, rest = capability.http.path, dict(fields)
    for parameter in capability.http.parameters:
        if parameter.location == "path":
            path = path.replace(f"{{{parameter.name}}}", quote(rest.pop(parameter.name), safe=""))
    place = "params" if capability.http.method in ("GET", "DELETE") else "json"
    accept = {"Accept": "application/json, application/problem+json"}
    response = session.request(capability.http.method, path, headers=accept, **{place: rest})
    return (response.json() if response.is_error else None), response.text


def over_mcp(session, capability, fields):
    def ask(method, params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return session.post("/mcp", json=message, headers={"Accept": "application/json, text/event-stream"})

    if not SPEC.is_tool(capability):
        response = ask("prompts/list" if capability.name == MCP_PROMPTS else "prompts/get", fields)
    else:
        response = ask("tools/call", {"name": capability.tool, "arguments": fields})
    if response.status_code == 401:
        return response.json(), response.text
    if not SPEC.is_tool(capability):
        return response.json().get("error", {}).get("data"), response.text
    result = response.json()["result"]
    text = result["content"][0]["text"]
    return (json.loads(text) if result["isError"] else None), text


def expected_denial(who, capability, fields):
    if capability.access == "public":
        return "unauthenticated"  # The one public capability is given a wrong code.
    if who in STRANGERS:
        return "unauthenticated"
    tenant, tenant_role, portal_role = HOLDERS[who]
    if capability.access not in {"authenticated", *ROLES[portal_role], *ROLES.get(tenant_role, ())}:
        return "forbidden"
    if "tenant" in fields and tenant != HOME and portal_role != "portal_admin":
        return "forbidden"
    if capability.name == "memberships.set" and who == "outsider":
        return "forbidden"  # It would take the home tenant's member into another.
    return None


def denials(site):
    counts = {}
    for event in site.items("audit.list", action="capability.denied"):
        key = (event["target"], event["surface"], event["actor"])
        counts[key] = counts.get(key, 0) + event["count"]
    return counts


def data_outside(site, tenant, email):
    """What a caller in this tenant must leave as it is."""
    tables = site.dump()
    for log in ("audit_events", "audit_tallies", "executions"):
        del tables[log]
    return {
        table: [
            row
            for row in rows
            if not (tenant and row.get("tenant") == tenant)
            and not (table == "sessions" and row["email"] == email)
        ]
        for table, rows in tables.items()
    }


@pytest.mark.parametrize("surface", ["http", "mcp"])
@pytest.mark.parametrize("who", [*STRANGERS, *HOLDERS])
def test_every_capability(world, who, surface):
    site, aims = world.site, furnish_home(world.site)
    tenant, tenant_role, portal_role = HOLDERS.get(who, (None, None, None))
    token = world.tokens[who] if who in STRANGERS else site.member(who, tenant, tenant_role, portal_role)
    actor = "anonymous" if who in STRANGERS else f"{who}@example.com"
    before, expected = data_outside(site, tenant, actor), denials(site)
    send = over_http if surface == "http" else over_mcp

    with http(world.server, token) as session:
        for capability in sorted(SPEC.on(surface), key=lambda found: found.name == SPEC.service.sign_out):
            for fields in inputs_for(capability, aims):
                problem, text = send(session, capability, fields)
                if (surface, capability.name) == ("mcp", MCP_PROMPTS) and who == "no token":
                    assert "example." not in text  # Like tools/list, it shows nothing and calls nothing.
                    continue
                denial = problem["code"] if problem and problem["status"] in (401, 403) else None
                assert denial == expected_denial(who, capability, fields), (capability.name, fields, text)
                assert not problem or problem["status"] < 500, (capability.name, text)
                if denial:
                    key = (capability.name, surface, actor)
                    expected[key] = expected.get(key, 0) + 1
                if tenant != HOME and who != "portal_admin":
                    assert HOME not in text.lower(), (capability.name, text)

    assert denials(site) == expected
    if who != "portal_admin":
        assert data_outside(site, tenant, actor) == before


def test_no_token_is_issued_over_mcp():
    for capability in SPEC.on("mcp"):
        output = SPEC.types.get(getattr(capability.output, "name", None))
        assert not any(field.secret for field in getattr(output, "fields", ())), capability.name


def test_strangers_cannot_grow_the_database(world):
    def flood(batch):
        with http(world.server) as session:
            for number in range(20):
                session.headers["Authorization"] = f"Bearer kairo_{batch}_{number}"
                assert session.post(f"/api/prompts/{batch}{number}/render", json={}).status_code == 401
                assert session.post("/api/sign-in", json={"code": f"{batch}{number}"}).status_code == 401
                assert session.get(f"/api/{batch}{number}").status_code == 404
        return {table: len(rows) for table, rows in world.site.dump().items()}

    assert flood("a") == flood("b")
    assert denials(world.site)["prompts.render", "http", "anonymous"] >= 40
