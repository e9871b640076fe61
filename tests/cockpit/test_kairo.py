"""Kairo's pages, which come from its spec like any other service's."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.site import Site, http

CHECKED = datetime.now(UTC).date() - timedelta(days=200)
MODELS = f"""\
version: 1
source: {{reference: 'https://example.com/models', checked: {CHECKED}}}
vendors:
  - {{id: acme, title: Acme, inference: remote, credential_env: COCKPIT_TEST_KEY}}
  - {{id: shed, title: Shed, inference: local}}
models:
  - {{id: old, vendor: acme, native_id: o, capabilities: [text, vision], status: retired}}
  - {{id: large, vendor: acme, native_id: l, capabilities: [text, vision], status: available}}
  - {{id: small, vendor: acme, native_id: s, capabilities: [text], status: available}}
  - {{id: home, vendor: shed, native_id: h, capabilities: [text, vision], status: preview}}
"""
QUESTION = {"question": {"type": "string", "required": True}}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("kairo"))
    site.env["COCKPIT_TEST_KEY"] = "never-shown"
    site.write("models.yaml", MODELS)
    site.write("model_policies.yaml", "{}")
    site.prompt("reply", "Answer briefly: {{question}}", placeholders=QUESTION)
    assert site.run("registry", "sync").returncode == 0
    site.prompt("reply", "Answer at length: {{question}}", placeholders=QUESTION)
    return site


@pytest.fixture(scope="module")
def url(site):
    with site.serve() as url:
        yield url


@pytest.fixture(scope="module")
def token(site, url):
    assert site.run("users", "create", "admin@example.com", "--portal-role", "portal_admin").returncode == 0
    return json.loads(site.run("sessions", "create", "admin@example.com").stdout)["token"]


def test_a_link_signs_in_once_and_signing_out_revokes_its_token(console, site, url):
    link = json.loads(site.run("sessions", "link", "--server", url).stdout)["link"]
    page = console.page
    page.goto(link)
    expect(page.locator(".who")).to_contain_text("operator@localhost")
    assert "code" not in page.url
    token = page.evaluate("Object.values(sessionStorage)[0]")

    console.press("Sign out", page)
    expect(page.locator("h1")).to_have_text("Sign in to Kairo")
    expect(console.front).to_contain_text("kairo sessions link")
    with http(url, token) as client:
        assert client.get("/api/me/entitlements").status_code == 401
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("Unauthenticated")


def test_the_models_page_shows_the_catalogue_as_its_file_has_it(console, site, url, token):
    console.open(url, token, "models")
    expect(console.section("vendors").locator("tr.summary")).to_contain_text(
        [re.compile("remote.*Yes"), "local"]
    )
    models = console.section("models").locator("tr.summary")
    expect(models).to_contain_text([re.compile("old.*retired.*20[01]"), "large", "small", "home"])
    expect(console.section("diagnostics")).to_contain_text("models.yaml")
    assert "never-shown" not in console.page.content()
    assert console.violations() == []

    console.act("shed", "List with this vendor")
    expect(models).to_have_count(1)
    site.write(
        "models.yaml",
        MODELS + "  - {id: new, vendor: shed, native_id: n, capabilities: [audio], status: preview}",
    )
    console.submit()
    expect(models).to_contain_text(["home", "new"])


def test_routing_shows_the_winner_the_fallbacks_and_each_exclusion(console, url, token):
    console.page.emulate_media(color_scheme="dark")
    console.open(url, token, "models.route").field("require").get_by_label("vision").check()
    expect(console.section("excluded").locator("tr.summary")).to_contain_text(
        [re.compile("old.*lifecycle"), re.compile("small.*capability")]
    )
    expect(console.section("selected").locator(".card-head").first).to_contain_text("large")
    expect(console.section("fallbacks").locator("tr.summary")).to_contain_text(["home"])
    assert console.violations() == []
    console.fill(vendor="acmee")
    console.submit()
    expect(console.answer).to_contain_text("Suggestion: acme")


def test_a_prompt_is_rendered_compared_and_rolled_back(console, url, token):
    tabs = console.open(url, token, "prompts").page.locator(".tabs")
    console.rows.get_by_role("link", name="reply", exact=True).click()
    expect(console.section("body")).to_contain_text("Answer at length")

    tabs.get_by_text("Render").click()
    expect(console.field("values")).to_be_visible()
    console.submit()
    expect(console.control("values", "question")).to_be_focused()
    console.page.keyboard.type("Why <b>?")
    console.submit()
    expect(console.section("text")).to_contain_text("Answer at length: Why <b>?")
    assert console.violations() == []

    tabs.get_by_text("Compare").click()
    expect(console.answer.locator(".diff mark")).to_have_text(["briefly", "at length"])
    assert console.violations() == []

    tabs.get_by_text("Versions").click()
    versions = console.page.locator("main tr.summary [data-label=Active]")
    expect(versions).to_have_text(["Yes", "No"])
    console.act("1", "Activate")
    console.submit()
    expect(versions).to_have_text(["No", "Yes"])
    console.escape()
    tabs.get_by_text("Compare").click()
    expect(console.answer.locator(".diff mark")).to_have_text(["at length", "briefly"])


def test_a_workflow_is_run_step_by_step_without_retyping(console, url, token):
    console.open(url, token, "prompts.run/form?key=example.ticket")
    console.fill(ticket="I was charged twice.")
    for answer in ('{"topic": "billing"}', '{"reply": "Which invoice?", "needs_human": true}'):
        console.submit()
        console.press("Answer this step")
        expect(console.field("answers").locator("textarea").last).to_be_focused()
        console.page.keyboard.insert_text(answer)
    console.submit()
    assert console.json()["output"] == {"reply": "Which invoice?", "needs_human": True}


def test_a_changed_setting_is_in_the_audit_log(console, url, token):
    key = "prompt.render_logging_enabled"
    console.open(url, token, "config").act(key, "Set")
    expect(console.control("value")).to_have_value("true")
    expect(console.control("revision")).to_have_value("0")
    console.fill(value="false")
    console.submit()
    console.page.keyboard.press("Escape")
    expect(console.rows.filter(has_text=key).locator("[data-label=Value]")).to_have_text("false")

    console.go("audit")
    console.fill(action="Config")
    console.submit()
    expect(console.rows).to_contain_text([re.compile(f"{key}.*admin@example.com")])


def test_the_audit_log_of_an_address_has_its_tokens_though_the_user_is_gone(console, site, url, token):
    with http(url, token) as client:
        client.post("/api/users/ada@example.com", json={}).raise_for_status()
        session = client.post("/api/users/ada@example.com/sessions", json={}).json()["id"]
        client.delete(f"/api/sessions/{session}").raise_for_status()
        client.delete("/api/users/ada@example.com").raise_for_status()
    console.open(url, token, "audit.list?target=Ada@Example.com")
    actions = console.rows.locator("[data-label=Action]")
    expect(actions).to_have_text(["user.removed", "session.revoked", "session.created", "user.created"])
    console.fill(action="session")
    console.submit()
    expect(actions).to_have_text(["session.revoked", "session.created"])


def test_every_group_opens_on_its_data(console, url, token):
    console.open(url, token, "tenants").press("Create")
    console.fill(id="acme")
    console.submit()
    console.page.keyboard.press("Escape")
    for link in console.page.locator(".sidebar nav a").all():
        console.go(link.get_attribute("data-group"))
        expect(console.answer.locator(".answer")).to_be_visible()
    console.go("tenants.update?id=acme")
    expect(console.control("name")).to_have_value("acme")
    expect(console.control("id")).not_to_be_editable()
    console.go("tenants")
    console.act("acme", "Features")
    expect(console.control("tenant")).to_have_value("acme")
    expect(console.rows).to_contain_text(["kairo.config.registry"])
