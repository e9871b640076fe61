import json
import shlex

import pytest

from capsmith.emit.command_line import example_words
from tests.cli.screen import Screen


def answer(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_each_kind_of_flag_reaches_the_handler(depot):
    depot.write("size.yaml", "width: 4")
    depot.write("sizes.json", '[{"width": 2}, {"width": 3}]')
    (depot.folder / "letter.txt").write_bytes("\ufeffChère Ada,\r\n\r\n".encode())
    (depot.folder / "seal.bin").write_bytes(b"\xff\x00")
    line = """echo fields 'a/b?c' --note @size.yaml --count 9223372036854775807 --ratio=-0.5 --no-fragile
        --day 2027-01-31 --states lost,WAITING --states shipped --tags a,b --tags 007 --size @size.yaml
        --sizes '{"width": 1}' --sizes @sizes.json --values '{"a": 1, "b": 1}' --values b=2=x --values c:=[3]
        --stock pens=4 --anything plain --letter-file letter.txt --seal-file seal.bin --post-code 01234"""
    assert answer(depot.run(*shlex.split(line))) == {
        "id": "a/b?c",
        "note": "@size.yaml",
        "count": 2**63 - 1,
        "ratio": -0.5,
        "fragile": False,
        "day": "2027-01-31",
        "states": ["lost", "waiting", "shipped"],
        "tags": ["a,b", "007"],
        "size": {"width": 4},
        "sizes": [{"width": 1}, {"width": 2}, {"width": 3}],
        "values": {"a": 1, "b": "2=x", "c": [3]},
        "stock": {"pens": 4},
        "anything": "plain",
        "letter": "Chère Ada,\n\n",
        "seal": "/wA=",
        "postCode": "01234",
    }


@pytest.mark.parametrize(
    ("name", "texts", "value"),
    [
        ("content", ["@12"], "@12"),
        ("content", ["[draft]"], "[draft]"),
        ("content", ['[{"width": 1}]'], [{"width": 1}]),
        ("floors", ["true"], True),
        ("floors", ["1", "2"], [1, 2]),
        ("floors", ["1"], [1]),
    ],
)
def test_each_member_of_a_union_can_be_given(depot, name, texts, value):
    result = depot.run("echo", "fields", "x", *(f"--{name}={text}" for text in texts))
    assert answer(result)[name] == value


def test_null_empty_and_absent_differ(depot):
    result = depot.run(
        "--null", "note", "echo", "fields", "x", "--no-tags", "--letter", "", "--null=anything"
    )
    assert answer(result) == {"id": "x", "note": None, "tags": [], "letter": "", "anything": None}


@pytest.mark.parametrize(
    "content",
    [
        '\ufeff{"id": "007", "note": "é", "tags": ["1.10"], "count": 1}\r\n'.encode(),
        "\ufeff\r\nid: 007\r\nnote: é\r\ntags: [1.10]\r\ncount: 1\r\n".encode(),
    ],
    ids=["json", "yaml"],
)
def test_flags_override_the_input_file(depot, content):
    result = depot.run("echo", "fields", "--input", "-", "--count", "2", input=content, text=False)
    assert answer(result) == {"id": "007", "note": "é", "tags": ["1.10"], "count": 2}


def test_a_negative_number_may_be_an_argument(depot):
    assert answer(depot.run("echo", "fields", "-33.9", "--note", "-1")) == {"id": "-33.9", "note": "-1"}
    assert "No such option '--nope'" in depot.run("echo", "fields", "--nope", "--note", "-1").stderr


def test_another_encoding_is_named(depot):
    result = depot.run("echo", "fields", "--input", "-", input="id: a".encode("utf-16"), text=False)
    assert (result.returncode, b"save it as UTF-8" in result.stderr) == (2, True)


def test_a_field_takes_the_name_of_a_global_option_after_the_command(depot):
    line = "--token look --input {from:\\ a} echo names --json b --help c --token d --input e --cache"
    expected = {"from": "a", "json": "b", "help": "c", "token": "d", "input": "e", "cache": True}
    assert answer(depot.run(*shlex.split(line))) == expected
    assert "--help TEXT" in depot.run("echo", "names", "-h").stdout


def test_the_example_in_help_gives_its_input(depot):
    capability = depot.spec.capabilities["echo.fields"]
    words = example_words(depot.spec, capability, capability.examples[0].input)
    assert shlex.join(words) in depot.run("echo", "fields", "--help").stdout
    assert answer(depot.run(*words)) == capability.examples[0].input


def test_every_mistake_is_reported_at_its_flag(depot):
    line = """echo fields --count 0 --states waiting,shiped --size '{"width": "1"}' --post-code a
        --input '{"postcode": "b", "ratio": "x"}'"""
    result = depot.run(*shlex.split(line))
    assert (result.returncode, result.stdout) == (2, "")
    assert set(result.stderr.splitlines()) == {
        "Error: The input is not valid. (invalid_input)",
        "  ID: Required",
        "  --count: Input should be greater than or equal to 1",
        "  --ratio: Input should be a valid number",
        "  --states: 'shiped' is not one of: waiting, shipped, lost; did you mean 'shipped'?",
        "  --size (at width): Input should be a valid integer",
        "  postcode: Unknown field; did you mean 'postCode'?",
    }


@pytest.mark.parametrize(
    ("line", "stdin", "message"),
    [
        ("--size @nowhere.json", "", "--size: Cannot read nowhere.json: No such file"),
        ("--size {width", "", "--size: Input should be JSON"),
        ("--note a --note b", "", "--note: It takes one value"),
        ("--note a --null note", "", "--note: It is given in two ways"),
        ("--null nope", "", "--null: There is no flag 'nope'. Those that may be null: note"),
        ("--values words", "", "--values: Input should be KEY=VALUE"),
        ("--note \udcff", "", "--note: Input should be UTF-8"),
        ("--input - --size @-", "{}", "--size: Standard input is already read"),
        ("--input -", "", "--input: standard input is empty"),
        ("--input -", "[1]", "--input: The input should be an object"),
        ("--input -", '{"note": }', "--input: standard input is not JSON"),
        ("--input -", "tags: [a]\nnote: hunter2: x\n", "--input: standard input:2:14: mapping values"),
        ("--input -", "anything: " + "[" * 200 + "]" * 200, "nesting is deeper than 100"),
        ("--input /dev/zero", "", "/dev/zero is larger than 10,485,760 bytes"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_unreadable_input_names_its_cause(depot, line, stdin, message):
    result = depot.run("echo", "fields", "x", *line.split(), input=stdin)
    assert result.returncode == 2
    assert message in result.stderr
    assert "hunter2" not in result.stderr


def test_a_secret_comes_from_a_file_or_a_prompt_without_echo(depot):
    assert answer(depot.run("echo", "secret", "--password-file", "-", input="hunter2\r\n")) == 7
    with Screen(depot, "echo", "secret", "--token", "-") as screen:
        screen.wait_for("Token: ")
        screen.type("look\n")
        screen.wait_for("Password: ")
        screen.type("hunter2\n")
        assert screen.finish().text.split() == ["Token:", "Password:", "7"]


def test_a_deprecated_flag_works_and_warns(depot):
    result = depot.run("echo", "fields", "x", "--old", "y")
    assert answer(result)["old"] == "y"
    assert "Warning: --old is deprecated. Use --note." in result.stderr
