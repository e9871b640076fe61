import pytest

from tests.support.site import refused

LOGGING = "prompt.render_logging_enabled"
REFERENCE = {"ref": "env", "name": "ACME_KEY"}


def applying(site, key, token=None):
    entry = site.call("config.get", token, key=key)
    listed = site.items("config.list", token, prefix=key, **({} if token else {"scope": "global"}))
    assert [entry] == [found for found in listed if found["key"] == key]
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
    assert shared.call("config.set", key="vendor.key", value=REFERENCE, is_secret=True)["value"] == REFERENCE
    for token in (None, admin):
        with refused("invalid_input"):
            shared.call("config.set", token, key="vendor.key", value="plain text")


def test_a_key_that_is_secret_for_one_tenant_is_secret_for_all(shared):
    acme, globex = (shared.member(name, name, "tenant_admin") for name in ("acme", "globex"))
    shared.call("config.set", acme, key="acme.key", value=REFERENCE, is_secret=True)
    for token in (None, globex):
        with refused("invalid_input"):
            shared.call("config.set", token, key="acme.key", value="plain text")
    assert shared.call("config.set", globex, key="acme.key", value=REFERENCE)["is_secret"]


@pytest.mark.parametrize("marked_in", ["database", "file"])
def test_plain_text_is_never_shown_once_its_key_is_secret(site, marked_in):
    acme, globex = (site.member(name, name, "tenant_admin") for name in ("acme", "globex"))
    for value in ("plain old", "plain new"):
        site.call("config.set", acme, key="pay.key", value=value)
    with refused("forbidden"):
        site.call("config.set", globex, key="pay.key", value=REFERENCE, is_secret=True)
    assert applying(site, "pay.key", acme)[0] == "plain new"

    if marked_in == "file":
        site.write("config.yaml", "settings: [{key: pay.key, is_secret: true, value: {ref: env}}]")
        site.sync()
    else:
        site.call("config.set", key="pay.key", value=REFERENCE, is_secret=True)
        site.call("config.remove", key="pay.key")
        assert "plain" not in str(site.dump()["config_history"])

    assert applying(site, "pay.key", acme) == (None, "tenant", False)
    assert "plain" not in str([site.items("config.list"), site.items("config.history", acme, key="pay.key")])
    with refused("invalid_input"):
        site.call("config.restore", acme, key="pay.key", to_revision=1)


def test_a_portal_admins_switch_wins_unless_the_tenant_may_choose(site):
    site.write(
        "features.yaml",
        """
        features:
          - {key: beta, module: shop, name: Beta}
          - {key: dark, module: shop, name: Dark, tenant_choice: true}
        """,
    )
    site.write("config.yaml", "settings: [{key: features.beta.enabled, value: true, tenant: acme}]")
    site.sync()
    acme, beta, dark = (
        site.member("ada", "acme", "tenant_admin"),
        "features.beta.enabled",
        "features.dark.enabled",
    )

    def states():
        listed = [feature["enabled"] for feature in site.items("features.list", acme)]
        assert listed == [one["enabled"] for one in site.call("me.entitlements", acme)["features"].values()]
        assert listed == [applying(site, key, acme)[0] for key in (beta, dark)]
        return listed

    for key in (beta, dark):
        site.call("config.set", acme, key=key, value=True)
        site.call("config.set", key=key, value=False)
    assert states() == [False, True]
    for capability, fields in [("config.set", {"value": True}), ("config.restore", {"to_revision": 1})]:
        with refused("forbidden"):
            site.call(capability, acme, key=beta, **fields)
    assert [feature["tenants"] for feature in site.items("features.list")] == [
        [{"tenant": "acme", "enabled": True, "overruled": overruled}] for overruled in (True, False)
    ]
    rows = site.items("config.list", prefix=beta)
    assert [(row["tenant"], row["value"], row["overruled"]) for row in rows] == [
        (None, False, False),
        ("acme", True, True),
    ]
    assert "tenants" not in site.items("features.list", acme)[0]
    assert [row["tenant"] for row in site.items("config.list", site.member("bob"), prefix=beta)] == [None]

    site.call("config.set", key=beta, value=True, tenant="acme")
    assert states() == [True, True]
    site.call("config.remove", key=beta)
    for key in (beta, dark):
        site.call("config.set", key=key, value=False, tenant="acme")
    site.call("config.set", acme, key=dark, value=True)
    for capability, fields in [("config.set", {"value": True}), ("config.remove", {})]:
        with refused("forbidden"):
            site.call(capability, acme, key=beta, **fields)
    assert states() == [False, True]


def test_any_old_value_can_be_restored_in_its_own_scope(shared):
    acme, globex = (shared.member(name, name, "tenant_admin") for name in ("acme", "globex"))
    shared.call("config.set", key="motto", value="global")
    for value in ("one", None):
        shared.call("config.set", acme, key="motto", value=value)
    shared.call("config.remove", acme, key="motto")

    entry = shared.call("config.restore", acme, key="motto", to_revision=1)

    assert (entry["value"], entry["revision"]) == ("one", 4)
    history = shared.items("config.history", acme, key="motto")
    assert [(row["revision"], row["value"], row["removed"]) for row in history] == [
        (4, "one", False),
        (3, None, True),
        (2, None, False),
        (1, "one", False),
    ]
    assert shared.items("audit.list", target="motto")[0]["details"]["restored"] == 1
    assert shared.items("config.history", globex, key="motto") == []
    with refused("revision_not_found"):
        shared.call("config.restore", globex, key="motto", to_revision=1)
    with refused("invalid_input"):
        shared.call("config.restore", acme, key="motto", to_revision=3)
    with refused("forbidden"):
        shared.call("config.history", acme, key="motto", scope="global")


def test_a_change_that_states_an_old_revision_changes_nothing(shared):
    acme = shared.member("acme", "acme", "tenant_admin")
    shared.call("config.set", key="edited", value="global", revision=0)
    read = shared.call("config.get", acme, key="edited")["revision"]
    first = shared.call("config.set", acme, key="edited", value="first", revision=read)["revision"]
    shared.call("config.remove", acme, key="edited", revision=first)
    shared.call("config.set", acme, key="edited", value="second", revision=0)
    late = [("config.set", {"value": "late"}), ("config.remove", {}), ("config.restore", {"to_revision": 1})]
    for capability, fields in late:
        for stale in (read, first):
            with refused("revision_conflict") as problem:
                shared.call(capability, acme, key="edited", revision=stale, **fields)
            assert (problem["status"], problem["revision"]) == (409, 3)
    assert applying(shared, "edited", acme)[0] == "second"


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


def test_a_feature_is_rolled_out_by_a_sticky_percentage(site):
    feature = "kairo.config.registry"
    key = f"features.{feature}.enabled"

    def state(**who):
        return next(one for one in site.items("features.list", **who) if one["key"] == feature)

    def reached(percent):
        site.call("config.set", key=key, value={"percent": percent})
        return {number for number in range(30) if state(subject=f"user {number}")["enabled"]}

    assert set() == reached(0) < reached(30) < reached(70) < set(range(30))
    assert (state()["enabled"], state()["percent"]) == (False, 70)
    token = site.member("ada", "acme")
    entitled = site.call("me.entitlements", token)["features"][feature]
    assert (entitled["enabled"], entitled["percent"]) == (state(subject="acme")["enabled"], 70)
    assert site.items("audit.list", target=key)[0]["details"]["value"] == {"percent": 70}
    for wrong in ({"percent": 101}, {"percent": True}, {"percent": "5"}, {"percent": 5, "by": "x"}, 5):
        with refused("invalid_input"):
            site.call("config.set", key=key, value=wrong)
    site.call("config.remove", key=key)
    site.write("config.yaml", f"settings: [{{key: {key}, value: {{percent: 12.5}}}}]")
    site.sync()
    assert state()["percent"] == 12.5
