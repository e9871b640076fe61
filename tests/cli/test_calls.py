import json
import subprocess

import pytest

from tests.cli.screen import Screen, shown
from tests.clients.scripted import HANG, Scripted
from tests.support.servers import free_port, wait_for


@pytest.fixture(params=["in process", "remote"])
def where(request):
    """The options that say where a command runs."""
    return (
        [] if request.param == "in process" else ["--url", request.getfixturevalue("server"), "--token=keep"]
    )


def test_the_caller_is_the_operator_unless_there_is_a_token(depot):
    assert json.loads(depot.run("whoami", "--tenant", "south").stdout) == {"local": True, "tenant": "south"}
    holder = depot.run("whoami", env={"DEPOT_TOKEN": "keep"})
    assert json.loads(holder.stdout) == {"local": False, "tenant": "north"}


@pytest.mark.parametrize(
    ("arguments", "status", "code", "detail"),
    [
        (["parcels", "find", "--how", "lost"], 1, "parcel_lost", "Nobody knows"),
        (["parcels", "lst"], 2, "invalid_input", "Did you mean 'list'?"),
        (["parcels", "list", "--limt", "1"], 2, "invalid_input", "--limit"),
        (["parcels", "remove", "--id", "x"], 2, "invalid_input", "ID is an argument, not a flag"),
        (["whoami", "--all"], 2, "invalid_input", "does not answer in pages"),
        (["whoami", "--token", ""], 2, "invalid_input", "it is empty"),
        (
            ["--tenant", "south", "whoami", "--token", "keep"],
            2,
            "invalid_input",
            "cannot be used with --token",
        ),
        (["whoami", "--url", "localhost:1"], 2, "invalid_input", "http://"),
        (["whoami", "--token", "wrong"], 3, "unauthenticated", "not valid"),
        (["parcels", "remove", "x", "--token", "look"], 3, "forbidden", "permission write"),
        (["parcels", "find", "--how", "crash"], 4, "internal", "The service failed"),
    ],
)
def test_a_failure_is_one_problem_document_and_an_exit_status(depot, arguments, status, code, detail):
    result = depot.run(*arguments, "--json")
    problem = json.loads(result.stderr)
    assert (result.returncode, result.stdout, problem["code"]) == (status, "", code)
    assert detail in problem["detail"]


def test_no_server(depot):
    result = depot.run("whoami", env={"DEPOT_URL": f"http://127.0.0.1:{free_port()}"})
    assert result.returncode == 4
    assert "Cannot connect to 127.0.0.1" in result.stderr


def test_a_bad_set_up_shows_no_traceback_and_a_crash_does(depot):
    result = depot.run("whoami", env={"DEPOT_TOKENS": "nonsense"})
    assert (result.returncode, result.stderr.count("\n")) == (4, 1)
    assert result.stderr.startswith("Error: entry 1 of DEPOT_TOKENS")
    assert "RuntimeError: the shelf fell over" in depot.run("parcels", "find", "--how", "crash").stderr


def test_all_joins_the_pages(depot, where):
    page = json.loads(depot.run("parcels", "list", "--limit", "3", "--all", *where).stdout)
    assert ([item["grams"] // 12_500 for item in page["items"]], page["next_cursor"]) == ([*range(7)], None)


def test_destroy_asks_on_a_terminal_only(depot):
    for name, keys, status in (("kept", "\n", 1), ("cut", "\x03", 130), ("gone", "y\n", 0)):
        with Screen(depot, "parcels", "remove", name) as screen:
            screen.wait_for(rf"Run `parcels remove {name}`\? \[y/N\]")
            screen.type(keys)
            assert screen.finish().status == status
    assert shown(depot, "parcels", "remove", "too-long-to-be-an-id").status == 2
    assert shown(depot, "parcels", "remove", "yes", "--yes").text == "Done.\n"
    assert depot.run("parcels", "remove", "script").stdout == ""
    removed = {path.name.removeprefix("removed-") for path in depot.folder.glob("removed-*")}
    assert removed == {"gone", "yes", "script"}


def test_a_stream_comes_line_by_line_and_stops_with_its_reader(depot, where, tmp_path):
    closed, gate = depot.folder / "stream-closed", tmp_path / "gate"
    closed.unlink(missing_ok=True)
    command = [*depot.command, "parcels", "scans", "watch", "--gate", gate, *where]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=depot.env, cwd=depot.folder, **pipes) as process:
        assert json.loads(process.stdout.readline())["count"] == 1
        process.stdout.close()
        gate.touch()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    wait_for(closed.exists)


def test_ctrl_c_ends_a_stream_whose_handler_is_blocked(depot, where, tmp_path):
    with Screen(depot, "parcels", "scans", "watch", "--gate", tmp_path / "gate", *where) as screen:
        screen.wait_for(r"count: 1  text: two\\nlines\n")
        screen.type("\x03")
        assert screen.finish().status == 130
        assert screen.text.splitlines()[1:] == ["^C"]
    (tmp_path / "gate").touch()


def test_ctrl_c_ends_a_call_that_a_server_never_answers_and_erases_its_bar(depot):
    with Scripted(HANG) as silent, Screen(depot, "parcels", "list", "--url", silent.url) as screen:
        screen.wait_for("Waiting")
        screen.type("\x03")
        assert screen.finish().status == 130
        assert screen.raw.endswith("\r\x1b[K")


def test_a_stream_that_fails_keeps_its_items(depot, where):
    result = depot.run("parcels", "scans", "watch", "--times", "2", "--fail", "--json", *where)
    assert [json.loads(line)["count"] for line in result.stdout.splitlines()] == [1, 2]
    assert (result.returncode, json.loads(result.stderr)["code"]) == (1, "parcel_lost")


def test_a_file_goes_up_by_path_and_comes_down_raw_or_as_json(depot, where, tmp_path):
    picture = tmp_path / "café.png"
    picture.write_bytes(b"\xff\x00\r\n")
    command = ["files", "copy", "--file", picture, *where]
    assert depot.run(*command, text=False).stdout == b"\xff\x00\r\n"
    described = json.loads(depot.run(*command, "--json").stdout)
    assert described == {"name": "café.png", "media_type": "image/png", "data": "/wANCg=="}


def test_a_download_stays_in_its_folder_and_replaces_nothing(depot, tmp_path):
    folder = tmp_path / "downloads"
    folder.mkdir()
    (folder / "notes.txt").write_text("mine")
    screen = shown(depot, "files", "copy", "--file", depot.spec_path, "--rename", "../.notes.txt", cwd=folder)
    assert screen.text.startswith("Saved notes-1.txt (")
    assert {path.name: path.read_text() for path in tmp_path.rglob("*.*")} == {
        "notes.txt": "mine",
        "notes-1.txt": depot.spec_path.read_text(),
    }


def test_output_is_replaced_only_by_an_answer(depot, tmp_path):
    kept = tmp_path / "kept.json"
    kept.write_text("earlier " * 20)
    for path in (kept, tmp_path / "new.json"):
        assert depot.run("whoami", "--token", "wrong", "--output", path).returncode == 3
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier " * 20]
    assert depot.run("whoami", "--output", kept).stdout == ""
    assert json.loads(kept.read_text())["local"] is True


def test_a_bad_output_path_is_refused_before_the_call(depot, tmp_path):
    result = depot.run("parcels", "remove", "early", "--output", tmp_path / "no" / "file")
    assert result.returncode == 2
    assert "--output: Cannot write" in result.stderr
    assert not (depot.folder / "removed-early").exists()
