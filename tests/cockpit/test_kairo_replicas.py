"""Tenants' data in Kairo's Cockpit, as it is deployed: two replicas on PostgreSQL, behind a proxy."""

import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.cockpit.proxy import round_robin
from tests.support.paths import node_tool
from tests.support.postgres import Cluster
from tests.support.servers import free_port
from tests.support.site import Site, http

MODE, SIGNATURE = "prompt.default_execution_mode", "support.signature"
FEATURE = "kairo.prompt.registry"
PLACEHOLDERS = {
    "question": {"type": "string", "required": True, "description": "What was asked."},
    "words": {"type": "number", "default": 50},
}


class ThreadedSite(Site):
    """Playwright has an event loop running in the tests' own thread."""

    def __enter__(self):
        self._thread = ThreadPoolExecutor(1)
        return self

    def call(self, *arguments, **fields):
        return self._thread.submit(super().call, *arguments, **fields).result()

    def __exit__(self, *exception):
        with self._thread:
            self._thread.submit(self.restart).result()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with (
        Cluster() as cluster,
        ThreadedSite(tmp_path_factory.mktemp("replicas"), cluster.new_database()) as site,
    ):
        for manner in ("briefly", "at length"):
            site.prompt("reply", f"Answer {manner}: {{{{question}}}}", placeholders=PLACEHOLDERS)
            site.sync()
        site.admin = site.member("root", portal_role="portal_admin")
        site.call("config.set", key=SIGNATURE, value="Everyone")
        port = free_port()
        site.address = f"http://127.0.0.1:{port}"
        with (
            site.serve("--origin", site.address) as one,
            site.serve("--origin", site.address) as site.last_replica,
            round_robin(port, [one, site.last_replica]),
        ):
            yield site


def own_values(site, tenant):
    entries = site.items("config.list", tenant=tenant, scope="tenant")
    return {entry["key"]: entry["value"] for entry in entries if not entry["is_default"]}


def global_values(site):
    entries = site.items("config.list", scope="global")
    return {entry["key"]: entry["value"] for entry in entries if not entry["is_default"]}


def link(site, **fields):
    return site.call("sessions.link", server=site.address, **fields)["link"]


def test_what_is_done_under_a_tenants_filter_stays_in_that_tenant(console, site):
    tokens = [site.member("ada", tenant) for tenant in ("acme", "globex")]
    site.call("config.set", key=SIGNATURE, value="Acme's own", tenant="acme")
    console.open(site.address, site.admin, "config")
    console.fill(tenant="acme")
    console.submit()
    console.act(MODE, "Set")
    console.fill(value="single")
    console.submit()
    console.escape()
    console.rows.get_by_role("link", name=SIGNATURE).click()
    expect(console.answer.locator("dl")).to_contain_text("Acme's own")
    console.press("Remove")
    console.submit()
    expect(console.front).to_contain_text(re.compile("acme.*Acme's own"))
    console.press("Remove")
    console.settle()
    console.escape()
    assert (own_values(site, "acme"), global_values(site)) == ({MODE: "single"}, {SIGNATURE: "Everyone"})

    for token in tokens:
        site.call("prompts.render", token, key="reply", values={"question": "?"})
    console.go("executions.list?tenant=acme")
    console.press("More")
    console.choose("Prune")
    console.fill(older_than_days="0", tenant="")
    console.submit()
    expect(console.front).to_contain_text("all tenants")
    console.press("Cancel")
    console.fill(tenant="acme")
    console.submit()
    console.press("Prune")
    console.settle()
    console.escape()
    assert {row["tenant"] for row in site.items("executions.list", actor="ada@example.com")} == {"globex"}

    console.go("memberships.list?email=ada%40example.com")
    console.rows.filter(has_text="globex").get_by_label("Actions for").click()
    console.choose("Remove")
    console.submit()
    console.press("Remove")
    console.settle()
    assert [row["tenant"] for row in site.items("memberships.list", email="ada@example.com")] == ["acme"]


def test_a_tenant_admin_is_offered_only_what_works(console, site):
    token = site.member("tim", "initech", "tenant_admin")
    site.call("config.set", key="features.kairo.config.registry.enabled", value=True, tenant="initech")
    console.open(site.address, token, "config")
    assert "Remove" not in console.entries(SIGNATURE)
    console.act(SIGNATURE, "History")
    expect(console.page.locator("h1")).to_contain_text(SIGNATURE)
    expect(console.page.get_by_role("button", name="Remove")).to_have_count(0)
    console.go("config")
    assert not {"Set", "Remove"} & {*console.entries("features.kairo.config.registry.enabled")}
    console.act(SIGNATURE, "Set")
    console.fill(value="Initech")
    console.submit()
    console.escape()
    assert "Remove" in console.entries(SIGNATURE)

    console.go("features")
    expect(console.page.get_by_role("switch", name="kairo.config.registry")).to_have_count(0)
    switch = console.page.get_by_role("switch", name=FEATURE)
    switch.click()
    expect(switch).not_to_be_checked()
    assert (
        own_values(site, "initech").items()
        >= {SIGNATURE: "Initech", f"features.{FEATURE}.enabled": False}.items()
    )

    site.call("tenants.update", id="initech", status="suspended")
    console.submit()
    expect(console.front).to_contain_text("The tenant initech is suspended.")
    console.page.reload()
    expect(console.front).to_contain_text("The tenant initech is suspended.")


def test_a_switch_for_every_tenant_asks_first(console, site):
    console.open(site.address, site.admin, "features").page.get_by_role("switch", name=FEATURE).click()
    expect(console.page.get_by_role("alertdialog")).to_contain_text("all tenants")
    console.press("Cancel")
    assert global_values(site) == {SIGNATURE: "Everyone"}


def test_the_version_that_is_read_is_the_one_rendered_and_a_link_keeps_the_form(console, site):
    site.member("pia", "pinned")
    site.call("prompts.pins.set", key="reply", version=1, tenant="pinned")
    page = console.page
    page.goto(link(site))
    expect(page.locator(".who")).to_be_visible()
    console.go("prompts.get?key=reply&version:=1")
    expect(console.section("body")).to_be_in_viewport()
    expect(console.section("pins")).to_contain_text("pinned")
    tabs = page.locator(".tabs")
    tabs.get_by_text("Render").click()
    expect(console.field("words")).to_contain_text("number")
    console.fill(question="[URGENT] Server is down")
    tabs.get_by_text("Details").click()
    expect(console.section("body")).to_contain_text("briefly")
    tabs.get_by_text("Render").click()
    # The form's own calls must end first, or one of them would be the first to be refused.
    expect(console.field("words")).to_contain_text("number")
    console.settle()

    (session,) = site.items("sessions.list", email="operator@localhost", status="active")
    site.call("sessions.revoke", id=session["id"])
    page.locator("main [type=submit]").click()
    expect(console.front).to_contain_text("Your session has ended")
    page.goto(link(site))
    expect(page.locator("dialog")).to_have_count(0)
    console.settle()
    console.submit()
    expect(console.section("text")).to_contain_text("Answer briefly: [URGENT] Server is down")
    console.press("Sign out", page)
    expect(page.locator(".sign-in")).to_be_visible()
    assert site.items("sessions.list", email="operator@localhost", status="active") == []


def test_a_session_is_named_and_a_pasted_token_outlives_signing_out(console, site):
    site.member("svc", "shop")
    made = site.call("sessions.create", email="svc@example.com", tenant="shop", name="checkout service")
    console.open(site.address, made["token"], "sessions").act(made["id"], "Revoke")
    console.submit()
    expect(console.front).to_contain_text(re.compile("svc@example.com.*checkout service"))
    console.press("Cancel")
    console.escape()
    console.press("Sign out", console.page)
    expect(console.page.locator(".sign-in")).to_be_visible()
    with http(site.address, made["token"]) as client:
        assert client.get("/api/me/entitlements").status_code == 200


def test_a_roll_out_shows_on_its_row_and_set_widens_it(console, site):
    site.call("tenants.create", id="rolling", name="Rolling")
    setting = {"key": SIGNATURE, "tenant": "rolling"}
    site.call("config.set", **setting, value="New", percent=10)
    console.open(site.address, site.admin, "config.list?tenant=rolling")
    expect(console.rows.filter(has_text=SIGNATURE)).to_contain_text("Percent 10")
    console.act(SIGNATURE, "Set")
    console.fill(percent="50")
    console.submit()
    console.escape()
    rollout = site.call("config.get", **setting)["rollout"]
    assert (rollout["percent"], rollout["candidate"], rollout["stable"]) == (50, "New", "Everyone")

    console.go("features.list?tenant=rolling")
    console.act(FEATURE, "Set or roll out")
    console.fill(value='{"percent": 25}')
    console.submit()
    assert own_values(site, "rolling")[f"features.{FEATURE}.enabled"] == {"percent": 25}


def test_the_audit_filters_ignore_case_and_take_a_prefix_as_text(site):
    site.member("eve", "audited")
    (made,) = site.items("audit.list", action="Session", target="Eve@Example.com")
    assert made["action"] == "session.created"
    assert site.items("audit.list", action="s_ssion") == []


def test_a_link_leads_to_where_kairo_listens(site):
    assert site.call("sessions.link")["link"].startswith(f"{site.last_replica}/cockpit#code=")


def test_the_main_flows_in_firefox(site):
    firefox = shutil.which("firefox-esr") or pytest.skip("Firefox is absent: install the package firefox-esr")
    site.member("fay", "fox")
    site.call("config.set", key=SIGNATURE, value="Fox", tenant="fox")
    renders = len(site.items("executions.list"))
    script = Path(__file__).with_name("firefox.mjs")
    command = [
        "node",
        script,
        firefox,
        node_tool("puppeteer-core"),
        node_tool("axe-core/axe.min.js"),
        link(site),
    ]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr

    assert own_values(site, "fox") == {MODE: "pipeline", f"features.{FEATURE}.enabled": False}
    assert global_values(site) == {SIGNATURE: "Everyone"}
    assert '"Red fox"' in json.dumps(site.items("tenants.list"))
    assert len(site.items("executions.list")) == renders + 1
