"""No slip with KAIRO_SHARE changes what a database serves."""

import shutil

import pytest

from tests.support.site import Site, refused

LOGGING_OFF = "settings: [{key: prompt.render_logging_enabled, value: false}]"


@pytest.fixture(params=["default", "sqlite", "postgresql"])
def team(request, laptop):
    site = laptop
    if request.param == "sqlite":
        site.env["KAIRO_DATABASE_URL"] = site.url = f"sqlite:///{site.folder}/kairo.db"
    elif request.param == "postgresql":
        site.env["KAIRO_DATABASE_URL"] = site.url = request.getfixturevalue("cluster").new_database()
    for key in ("a", "b", "c", "example.summarize"):
        site.prompt(key, "Ours")
    site.write("config.yaml", LOGGING_OFF)
    site.start("serve")
    return site


def assert_intact(site):
    assert {site.call("prompts.render", key=key)["text"] for key in ("a", "c", "example.summarize")} == {
        "Ours"
    }
    assert site.call("config.get", key="prompt.render_logging_enabled")["value"] is False


def test_a_process_with_no_folder_or_an_empty_one_changes_nothing(team, caplog):
    before = team.dump()

    def attempt():
        caplog.clear()
        for mode in ("cli", "serve"):
            team.start(mode)
            assert_intact(team)
            with refused("sync_refused") as problem:
                team.call("registry.sync", yes=True)
        assert "KAIRO_SHARE" in problem["detail"]
        assert "KAIRO_SHARE" in caplog.text
        assert team.dump() == before

    shutil.rmtree(team.share)
    (team.share / "prompts").mkdir(parents=True)
    team.write("compose.yaml", "services: {}")
    attempt()
    del team.env["KAIRO_SHARE"]
    attempt()


def test_archiving_most_prompts_needs_yes(team, caplog):
    shutil.rmtree(team.share)
    (team.share / "prompts").mkdir(parents=True)
    for number in range(5):
        team.prompt(f"other{number}", "Theirs")
    team.write("config.yaml", LOGGING_OFF.replace("false", "true"))
    team.env["KAIRO_RELEASE"] = "2"
    before = team.dump()
    team.start("serve")
    assert "--yes" in caplog.text
    assert team.dump() == before
    planned = team.call("registry.sync", dry_run=True)["changes"]
    with refused("sync_refused") as problem:
        team.sync()
    assert "3 of your 3 prompts" in problem["detail"]
    assert_intact(team)
    result = team.run("registry", "sync", "--yes")
    assert result.stdout.count("archived") == str(planned).count("archived") == 3, result.stderr
    with refused("prompt_archived"):
        team.call("prompts.render", key="a")


def test_a_dry_run_creates_no_file(laptop, tmp_path):
    with Site(tmp_path / "other", f"sqlite:///{tmp_path}/other/new/kairo.db") as other:
        for site in (laptop, other):
            before = sorted(site.folder.rglob("*"))
            assert site.call("registry.sync", dry_run=True)["changes"]
            assert sorted(site.folder.rglob("*")) == before


@pytest.mark.parametrize("variable", ["KAIRO_SHARE", "KAIRO_DATABASE_URL", "KAIRO_RELEASE"])
def test_an_empty_variable_is_refused(laptop, variable):
    result = laptop.run("registry", "sync", env={variable: " "})
    assert result.returncode != 0
    assert f"{variable} is set but empty" in result.stderr
    assert "Traceback" not in result.stderr
    assert not laptop.default_file.exists()
