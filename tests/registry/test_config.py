import pytest

from tests.support.site import refused

LOGGING = "prompt.render_logging_enabled"


def applying(site, key, token=None):
    entry = site.call("config.get", token, key=key)
    assert [entry] == [found for found in site.items("config.list", token, prefix=key) if found["key"] == key]
    return entry["value"], entry["scope"], entry["is_default"]


def test_the_tenants_value_wins_and_removing_it_uncovers_the_next(site):
    acme, globex = site.member("ada", "acme", "tenant_admin"), site.member("bob", "globex")
    assert applying(site, LOGGING, acme) == (True, "global", True)
    site.call("config.set", key=LOGGING, value=False)
    entry = site.call("config.set", acme, key=LOGGING, value=True)
    assert (entry["tenant"], entry["updated_by"]) == ("acme", "ada@example.com")
    assert entry["description"] == site.call("config.get", key=LOGGING)["description"] != ""
    assert applying(site, LOGGING, acme) == (True, "tenant", False)
    assert applying(site, LOGGING, globex) == (False, "global", False)

    site.call("config.remove", acme, key=LOGGING)
    assert applying(site, LOGGING, acme) == (False, "global", False)
    site.call("config.remove", key=LOGGING)
    assert applying(site, LOGGING, acme) == (True, "global", True)
    changes = site.items("audit.list", action="config.entry.changed")
    assert [change["tenant"] for change in changes] == [None, "acme", "acme", None]


def test_a_file_gives_defaults_in_either_scope(site):
    acme, globex = site.member("ada", "acme", "tenant_admin"), site.member("bob", "globex")
    site.write(
        "config.yaml",
        f"""
        settings:
          - {{key: tone, value: plain}}
          - {{key: tone, value: warm, scope: tenant, description: How to sound.}}
          - {{key: tone, value: brisk, scope: tenant, tenant: acme}}
          - {{key: {LOGGING}, value: false, scope: tenant}}
          - {{key: features.kairo.prompt.registry.enabled, value: no, tenant: acme}}
        """,
    )
    site.sync()

    def tones():
        return [applying(site, "tone", token) for token in (None, globex, acme)]

    assert tones() == [("plain", "global", True), ("warm", "tenant", True), ("brisk", "tenant", True)]
    entry = site.call("config.get", globex, key="tone")
    assert (entry["tenant"], entry["description"]) == ("globex", "How to sound.")
    assert [site.items("features.list", token)[-1]["enabled"] for token in (globex, acme)] == [True, False]
    for token in (None, globex):
        site.call("prompts.render", token, key="example.summarize", values={"text": "x"})
    assert [row["tenant"] for row in site.items("executions.list")] == [None]

    site.call("config.set", key="tone", value="set")
    assert [value for value, *_ in tones()] == ["set", "set", "brisk"]
    site.call("config.set", acme, key="tone", value="own")
    site.call("config.remove", key="tone")
    site.write("config.yaml", "settings: [{key: tone, value: plain}]")
    site.sync()
    assert [value for value, *_ in tones()] == ["plain", "plain", "own"]


def test_a_global_value_is_answered_as_set_even_under_a_tenants(shared):
    token = shared.member("chief", "acme", portal_role="portal_admin")
    shared.call("config.set", token, key="both", value="mine")
    entry = shared.call("config.set", token, key="both", value="ours", scope="global")
    assert (entry["value"], entry["scope"]) == ("ours", "global")
    with refused("invalid_input"):
        shared.call("config.set", key="both", value=1, scope="tenant")


@pytest.mark.parametrize(
    "value", [None, 1.0, 10**30, "1", "nul\0 \U0001f30d", {"z": [False], "a": {}}], ids=ascii
)
def test_a_value_comes_back_as_it_was_set(shared, value):
    shared.call("config.set", key="any/key", value=value)
    assert repr(applying(shared, "any/key")[0]) == repr(value)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        (LOGGING, "false"),
        ("prompt.default_execution_mode", "sideways"),
        ("features.kairo.prompt.registry.enabled", "no"),
        ("features.kairo.promt.registry.enabled", False),
        pytest.param("large", "x" * 2**20, id="large"),
    ],
)
def test_a_value_that_could_not_take_effect_is_refused(shared, key, value):
    with refused("invalid_input"):
        shared.call("config.set", key=key, value=value)


def test_a_secret_stays_a_reference_even_without_the_flag(shared):
    admin = shared.member("ada", "acme", "tenant_admin")
    reference = {"ref": "env", "name": "ACME_KEY"}
    assert shared.call("config.set", key="vendor.key", value=reference, is_secret=True)["value"] == reference
    for token in (None, admin):
        with refused("invalid_input"):
            shared.call("config.set", token, key="vendor.key", value="plain text")


def test_logging_can_be_turned_off_for_one_tenant(site):
    quiet, loud = site.member("ada", "quiet", "tenant_admin"), site.member("bob", "loud")
    site.call("config.set", quiet, key=LOGGING, value=False)
    for token in (quiet, loud):
        site.call("prompts.render", token, key="example.summarize", values={"text": "x"})
        with refused("prompt_not_found"):
            site.call("prompts.render", token, key="absent")
    assert [row["tenant"] for row in site.items("executions.list")] == ["loud", "loud"]
    assert len(site.items("audit.list", action="prompt.render.failed")) == 2


def test_the_default_mode_applies_to_files_that_state_none(site):
    site.prompt("unstated", "Hello")
    site.prompt("stated", "Hello", execution_mode="single")
    site.sync()
    site.call("config.set", key="prompt.default_execution_mode", value="pipeline")
    with refused("mode_not_implemented"):
        site.call("prompts.render", key="unstated")
    assert site.call("prompts.run", key="unstated")["output"] == "Hello"
    assert site.call("prompts.render", key="stated")["text"] == "Hello"
    modes = {row["key"]: row["execution_mode"] for row in site.items("prompts.list", search="stated")}
    assert modes == {"stated": "single", "unstated": "pipeline"}


def test_with_sync_off_only_the_command_loads_files(site):
    site.call("config.set", key="features.registry_sync_enabled", value=False)
    site.prompt("late", "Hello")
    site.start("serve")
    assert site.items("prompts.list", search="late") == []
    assert site.sync() == [("late", "added")]
