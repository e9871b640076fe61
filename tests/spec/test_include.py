"""A spec in several files."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from capsmith.emit import emit_all
from capsmith.emit.surfaces.editor_schema import editor_schema
from capsmith.source.diagnostics import InvalidSource, Source
from capsmith.source.yaml import load_yaml, plain
from capsmith.spec import load_spec, parse_spec
from capsmith.spec.file_tree import FileTree
from tests.diff.test_command import diff, git
from tests.support.servers import wait_for

HEAD = "capsmith: 1\nservice: {name: shop, version: 1.0.0, summary: Sell.}\nroles: {clerk: [bill]}\n"
BILLING = """\
groups: {bills: Money owed.}
permissions: {bill: Send bills.}
errors: {late: {status: 409}}
capabilities:
  bills.send: {summary: Send., access: bill, input: {to: Name}, errors: [late]}
"""
PEOPLE = "types:\n  Name: {type: string, maxLength: 20}\n"
SPEC = "spec/capabilities.yaml"


def write(path, text):
    path = Path("spec", path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())


def include(patterns):
    write("capabilities.yaml", f"{HEAD}include: [{patterns}]\n")


def problems():
    with pytest.raises(InvalidSource) as raised:
        load_spec(SPEC)
    return [f"{one.path}:{one.position.line}: {one.message}" for one in raised.value.diagnostics]


@pytest.fixture(autouse=True)
def teams(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    include("teams/*.yaml")
    write("teams/billing.yaml", BILLING)
    write("teams/people.yaml", PEOPLE)


def test_several_files_generate_what_one_would():
    write("teams/people.yaml", "\ufeffcapsmith: 1\r\n" + PEOPLE.replace("\n", "\r\n"))
    write("teams/empty.yaml", "# Nothing yet.\n")
    write("teams/.#billing.yaml", "{")
    assert emit_all(load_spec(SPEC)) == emit_all(parse_spec(HEAD + BILLING + PEOPLE))


@pytest.mark.parametrize(
    "patterns",
    ["'**/*.yaml'", "teams/**", "./teams/people.yaml, teams/*.yaml", "../spec/t*/*.yaml", r"teams\*.yaml"],
)
def test_each_file_is_read_once_however_it_is_named(patterns):
    include(patterns)
    assert load_spec(SPEC) == parse_spec(HEAD + BILLING + PEOPLE)


def test_a_folder_is_listed_once_however_many_patterns_look_there():
    listed = []

    class Noting(FileTree):
        def entries(self, folder):
            listed.append(folder.name)
            return super().entries(folder)

    write("teams/peoples.yaml", "{")
    include("'teams/[ab]illing.yaml', 'teams/peop?e.yaml', teams/people.yaml")
    assert load_spec(SPEC, Noting()) == parse_spec(HEAD + BILLING + PEOPLE)
    assert listed == ["spec", "teams"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PEOPLE, "2: 'Name' is already among the types, at spec/teams/people.yaml:2"),
        ("types:\n  Age: int\n", "2: there is no type 'int'"),
        ("roles: {}\n", "1: an included file cannot hold 'roles'"),
        ("\ninclude: [x.yaml]\n", "2: an included file cannot hold 'include'"),
        ("- a\n", "1: an included file must be a mapping, not a list"),
        ("a:\n\tb\n", "2: found character that cannot start any token"),
        (b"\n# caf\xe9\n", "2: this is not UTF-8"),
        (
            "capabilities:\n  a.b: {summary: B., access: public, http: POST /bills/send}\n",
            "2: 'a.b' and 'bills.send' (spec/teams/billing.yaml:5) would share the route",
        ),
    ],
)
def test_a_mistake_names_its_own_file(text, expected):
    write("teams/zoo.yaml", text)
    [found] = problems()
    assert found.startswith(f"spec/teams/zoo.yaml:{expected}")


def test_a_name_of_the_main_file_cannot_be_declared_again():
    write("capabilities.yaml", f"{HEAD}include: [teams/*.yaml]\n{PEOPLE}")
    assert problems() == [f"spec/teams/people.yaml:2: 'Name' is already among the types, at {SPEC}:6"]


def test_no_file_is_missed_in_silence():
    write("teams/new.YML", "")
    write("teams/lost.yaml", "")
    assert [warning.message for warning in load_spec(SPEC).warnings] == [
        "teams/new.YML is not included: its extension differs",
        "this included file is empty",
    ]
    include("team/*.yaml, /teams/*.yaml")
    assert problems() == [
        f"{SPEC}:4: no file matches 'team/*.yaml'",
        f"{SPEC}:4: an included path must be relative",
    ]


def test_the_editor_schema_takes_both_kinds_of_file():
    def valid(text):
        return Draft202012Validator(editor_schema()).is_valid(plain(load_yaml(Source(text, "spec"))))

    assert valid(Path(SPEC).read_text()) and valid(BILLING)
    assert not valid(HEAD) and not valid(BILLING + "roles: {}") and not valid("typse: {}")


def test_diff_reads_each_side_at_its_own_revision():
    write("elsewhere.txt", "capabilities:\n  a.b: {summary: B., access: public}\n")
    Path("spec/teams/linked.yaml").symlink_to("../elsewhere.txt")
    git("init")
    git("add", ".")
    git("commit", "-m", "First")
    Path("spec/teams/people.yaml").rename("spec/teams/all é.yaml")
    assert diff("HEAD").stdout.startswith("No changes")

    write("teams/all é.yaml", PEOPLE.replace("20", "10"))
    Path("spec/teams/linked.yaml").unlink()
    findings = json.loads(diff("HEAD", "--format", "json").stdout)["findings"]
    places = {(one["file"], one["line"]) for one in findings}
    assert places == {("HEAD:spec/teams/linked.yaml", 2), ("spec/teams/all é.yaml", 2)}
    assert "::error file=spec/teams/all é.yaml,line=2," in diff("HEAD", "--format", "github").stdout
    assert "| spec/teams/all é.yaml:&#8288;2 |" in diff("HEAD", "--format", "markdown").stdout


def test_watch_follows_a_file_that_is_added_mended_and_removed():
    log, routes = Path("log"), Path("generated/shop_api/routes.py")
    command = [sys.executable, "-m", "capsmith", "generate", "--watch"]
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as watcher:
        try:
            wait_for(lambda: "Watching" in log.read_text())
            write("teams/new.yaml", "capabilities: {")
            wait_for(lambda: "spec/teams/new.yaml:" in log.read_text())
            write("teams/new.yaml", "capabilities: {a.b: {summary: B., access: public}}")
            wait_for(lambda: "a.b" in routes.read_text())
            Path("spec/teams/new.yaml").unlink()
            wait_for(lambda: "a.b" not in routes.read_text())
        finally:
            watcher.terminate()
