import re
import sys

import pytest

from tests.cli.screen import Screen


def test_help_lists_commands_flags_and_choices(depot):
    root = depot.run("--help").stdout
    assert re.search(r"parcels +Track parcels.\n +files +copy\n\nBuilt in:\n +serve", root)
    assert re.search(r"whoami +Say who calls.", root)
    assert re.search(r"scans watch +Tick", depot.run("parcels", "-h").stdout)
    command = " ".join(depot.run("echo", "fields", "--help").stdout.split())
    for part in (
        "Usage: python -m depot_api echo fields [OPTIONS] ID",
        "--[no-]fragile",
        "--states CHOICE One of: waiting, shipped, lost. [repeatable]",
        "--size JSON Keys: {width, height?}.",
        "--letter-file PATH",
    ):
        assert part in command
    assert depot.run("--version").stdout == "depot 1.2.3\n"


def test_a_mistyped_command_gets_a_suggestion(depot):
    result = depot.run("parcel", "list")
    assert result.returncode == 2
    assert "Did you mean 'parcels'?\nTry 'python -m depot_api --help'." in result.stderr


def completing(line):
    return {"_DEPOT_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("depot p", "plain,parcels"),
        ("depot --json parcels scans ", "plain,watch"),
        ("depot echo fields --sta", "plain,--state plain,--states"),
        ("depot echo fields x --states lost --states s", "plain,shipped"),
        ("depot --tenant = a echo fields x --states = s", "plain,shipped"),
        ("depot echo fields --null n", "plain,note"),
        ("depot files copy --file ", "file,"),
        ("depot mcp --role k", "plain,keeper"),
        ("depot serve --po", "plain,--port"),
    ],
)
def test_completion_is_light(depot, line, offered):
    result = depot.run(env=completing(line) | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.stdout.split() == offered.split()
    assert not re.search(r" (pydantic\w*|asyncio)$", result.stderr, re.MULTILINE)


def test_zsh_keeps_the_flag_before_an_equals_sign(depot):
    env = completing("depot echo fields --states=s") | {"_DEPOT_COMPLETE": "zsh_complete"}
    assert depot.run(env=env).stdout.split() == ["plain", "--states=shipped", "_"]


@pytest.mark.parametrize(
    ("arguments", "tables", "unwanted"),
    [
        (["--help"], [], {"pydantic", "pydantic_core", "asyncio"}),
        (["parcels", "list", "--help"], ["parcels"], {"pydantic", "pydantic_core", "asyncio"}),
        (["parcels", "list"], ["parcels"], {"yaml", "httpx2", "uvicorn", "depot_api.models.echo"}),
    ],
)
def test_only_what_is_typed_is_loaded(depot, arguments, tables, unwanted):
    code = f"""
        import sys
        from capsmith.runtime.cli import run
        assert run("depot_api", args={arguments}) == 0
        print(*sys.modules)
    """
    loaded = set(depot.python(code).splitlines()[-1].split())
    assert [name.split(".")[2] for name in loaded if name.startswith("depot_api.cli.")] == tables
    assert not loaded & unwanted


def test_a_call_to_a_server_loads_no_event_loop(depot, server):
    code = f"""
        import sys
        from capsmith.runtime.cli import run
        assert run("depot_api", args=["--url", "{server}", "--token", "keep", "parcels", "list"]) == 0
        print(*sys.modules)
    """
    assert not {"asyncio", "capsmith.runtime.executor"} & set(depot.python(code).split())


def test_installed_completion_works_in_a_new_shell(depot, script, tmp_path):
    env = script | {"HOME": str(tmp_path), "XDG_CONFIG_HOME": "", "SHELL": "/bin/bash"}
    (tmp_path / ".bashrc").write_text("PS1='ready> '")
    for _ in range(2):
        assert depot.execute("depot", "completion", "--install", env=env).returncode == 0
    assert (tmp_path / ".bashrc").read_text().count("completion.bash ]") == 1
    with Screen(depot, command=["bash", "-i"], env=env) as screen:
        screen.wait_for("ready> ")
        screen.type("depot par\tfi\t--how l\t")
        screen.wait_for("depot parcels find --how lost")


def test_without_capsmith_it_says_so(depot):
    result = depot.execute(sys.executable, "-S", "-m", "depot_api", "--help")
    assert result.returncode == 4
    assert result.stderr.startswith("Error: the depot_api command line needs Capsmith")
