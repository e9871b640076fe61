import logging
import stat
import subprocess
import sys

import pytest
from sqlalchemy import text

from capsmith.runtime import SetupError
from tests.support.site import Site, refused

FEATURES = "version: 1\nfeatures:\n  - {{key: shop.basket, module: shop, name: {}}}\n"
CONFIG = "version: 1\nsettings:\n  - {{key: shop.greeting, value: {}}}\n"


def rendered(site, key="note"):
    answer = site.call("prompts.render", key=key)
    return answer["text"], answer["version"]


def test_a_files_life(site):
    site.release("other", "A folder without files syncs nothing.")
    path = site.prompt("note", "one")
    assert site.sync() == [("note", "added")]
    site.prompt("note", "two")
    assert site.sync() == [("note", "changed")]
    assert rendered(site) == ("two", 2)
    site.prompt("note", "one")
    assert site.sync() == [("note", "reverted")]
    assert rendered(site) == ("one", 1)
    site.prompt("note", "one", description="Now described.")
    assert site.sync() == [("note", "described")]
    path.unlink()
    assert site.sync() == [("note", "archived")]
    with refused("prompt_archived"):
        rendered(site)
    assert [row["key"] for row in site.items("prompts.list", status="archived")] == ["note"]
    site.prompt("note", "three")
    assert site.sync() == [("note", "restored")]
    assert rendered(site) == ("three", 3)
    actions = [event["action"].split(".")[-1] for event in site.items("audit.list", target="note")]
    assert actions == ["restored", "failed", "archived", "described", "reverted", "changed", "added"]


def test_syncing_again_changes_nothing(site):
    before = site.dump()
    assert site.sync() == []
    site.start("serve")
    assert site.dump() == before


def test_a_dry_run_shows_the_changes_and_makes_none(empty):
    planned = empty.call("registry.sync", dry_run=True)["changes"]
    assert empty.dump() == {}
    assert empty.call("registry.sync")["changes"] == planned != []


def test_a_bad_file_stops_everything_with_its_line(site):
    before = site.dump()
    site.prompt("good", "Fine")
    site.write("prompts/bad.yaml", "key: bad\nname: Bad\nbody: |\n  Fine\n  {{#if x}}y{{/if}}\n")
    with refused("share_invalid") as problem:
        site.sync()
    assert "bad.yaml:5" in problem["detail"]
    with pytest.raises(SetupError, match=r"bad\.yaml:5:"):
        site.start("serve")
    assert site.dump() == before


def test_a_sync_that_fails_at_its_last_step_leaves_nothing(site):
    with site.connection() as connection:
        connection.execute(
            text("CREATE UNIQUE INDEX one_sync ON audit_events (target) WHERE target = 'registry'")
        )
    before = site.dump()
    site.prompt("note", "one")
    with refused("internal"):
        site.sync()
    assert site.dump() == before


def test_a_default_never_overwrites_a_value(site):
    site.write("config.yaml", CONFIG.format("hello"))
    site.sync()
    site.call("config.set", key="shop.greeting", value="howdy")
    site.write("config.yaml", CONFIG.format("welcome"))
    assert site.sync() == [("shop.greeting", "changed")]
    assert site.call("config.get", key="shop.greeting")["value"] == "howdy"
    site.call("config.remove", key="shop.greeting")
    assert site.call("config.get", key="shop.greeting")["value"] == "welcome"


def test_an_old_replica_undoes_nothing(site, tmp_path, caplog):
    with Site(tmp_path / "old", site.url) as old:
        for replica, word in ((old, "old"), (site, "new")):
            replica.prompt("note", word)
            replica.prompt("renamed", "same", description=word)
            replica.prompt(f"only.{word}", word)
            replica.write("features.yaml", FEATURES.format(word))
            replica.write("config.yaml", CONFIG.format(word))
            replica.sync()
        before = site.dump()
        with caplog.at_level(logging.WARNING, "kairo"):
            old.start("serve")
        assert site.dump() == before
        assert rendered(old) == ("new", 2)
        changes = old.sync()
    assert len(changes) == 6
    for key, action in changes:
        assert f"{key} would be {action}" in caplog.text


def test_serve_releases_a_new_file_on_a_configured_database(site):
    site.release("note", "one")
    site.prompt("note", "two")
    site.restart()
    assert rendered(site) == ("one", 1)
    site.start("serve")
    assert rendered(site) == ("two", 2)


def test_a_command_does_not_set_up_a_configured_database(empty):
    with refused("database_unavailable") as problem:
        empty.call("prompts.list")
    assert "kairo registry sync" in problem["detail"]
    assert empty.dump() == {}


def test_any_command_sets_up_and_syncs_the_default_database(laptop):
    laptop.prompt("other", "A folder without files syncs nothing.")
    path = laptop.prompt("note", "one")
    assert rendered(laptop) == ("one", 1)
    assert stat.S_IMODE(laptop.default_file.stat().st_mode) == 0o600
    laptop.prompt("note", "two")
    laptop.restart()
    assert laptop.call("registry.sync", dry_run=True)["changes"][0]["action"] == "changed"
    assert rendered(laptop) == ("two", 2)
    path.unlink()
    laptop.restart()
    with refused("prompt_archived"):
        rendered(laptop)


def imported_by(site, *arguments):
    command = [sys.executable, "-X", "importtime", "-m", "kairo_api", *arguments]
    result = subprocess.run(command, env=site.env, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def test_a_command_imports_only_what_it_needs(laptop):
    for command in (("models", "list"), ("registry", "check")):
        assert "sqlalchemy" not in imported_by(laptop, *command)
    assert not laptop.default_file.exists()
    laptop.release("note", "one")
    modules = imported_by(laptop, "prompts", "render", "note")
    assert "sqlalchemy" in modules
    assert not modules & {"alembic", "psycopg", "yaml", "jsonschema", "uvicorn", "kairo.declarations"}
