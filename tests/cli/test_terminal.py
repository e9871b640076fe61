import json
import re
import sys

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from capsmith.runtime.cli.cells import Looks
from capsmith.runtime.cli.descriptors import Record
from capsmith.runtime.cli.grid import Column, grid
from capsmith.runtime.cli.layout import Layout
from capsmith.runtime.cli.styled_text import Text, width_of
from tests.cli.screen import shown

AWKWARD = "[red]x[/] :smile: \x1b]0;title\x07\x9b2J\u202e"
SPELLED_OUT = r"[red]x[/] :smile: \x1b]0;title\x07\x9b2J\u202e"


def test_a_page_is_a_table_of_the_hinted_columns(depot):
    screen = shown(depot, "parcels", "list", "--limit", "2", columns=130)
    heading, _, first, second, _, more = screen.text.splitlines()
    assert re.split(r"\s\s+", heading) == ["ID", "State", "Grams", "Note", "Seen at"]
    assert re.split(r"\s\s+", second)[1:3] == ["shipped", "12,500"]
    assert first.endswith("3 hours ago")
    assert more == "There is more: add --all, or --cursor 2"
    assert "\x1b[32mshipped" in screen.raw


@pytest.mark.parametrize("columns", [50, 80])
def test_a_narrow_window_loses_nothing(depot, columns):
    text = shown(depot, "parcels", "list", "--limit", "1", columns=columns).text
    assert max(map(len, text.splitlines())) <= columns
    assert {"parcel-000-0123456789abcdef", "waiting", "neighbours", "door.", "ago"} <= set(text.split())


def test_what_has_no_room_and_is_the_same_in_every_row_is_said_once(depot):
    lines = shown(depot, "parcels", "list", columns=60).text.splitlines()
    assert [line.split()[1] for line in lines[2:5]] == ["waiting", "shipped", "lost"]
    assert " ".join(lines[9:]).startswith("In every row: Note: Leave it with the neighbours")


def test_a_record_is_a_card_with_a_section_for_each_part(depot):
    screen = shown(depot, "parcels", "report", columns=120)
    for pattern in (
        r"Heaviest  parcel-007-\w+\n  State +shipped",
        r"Warnings +• Keep dry.\n +• The scales are old.",
        r"Others \(2\)\n  ID +State",
        r"By shelf\n  Key +Width +Height\n.*\n  top_left +3 +-",
        r"raw_key",
        r"deeper +123456",
    ):
        assert re.search(pattern, screen.text), screen.text
    assert "\x1b[31m-before" in screen.raw
    assert re.fullmatch(r"Heaviest  parcel-007-\w+", screen.text.splitlines()[-3])


def test_a_value_stays_text(depot):
    screen = shown(depot, "parcels", "report", "--note", AWKWARD, columns=200)
    assert screen.text.count(SPELLED_OUT) == 7
    as_json = shown(depot, "parcels", "report", "--note", AWKWARD, "--json")
    assert json.loads(as_json.raw)["warnings"][0] == AWKWARD
    mistake = shown(depot, "parcels", "list", "--input", json.dumps({AWKWARD: 1}))
    assert SPELLED_OUT in mistake.text
    assert not re.search("[\x1b\x07\x9b\u202e]", screen.text + as_json.raw + mistake.text)


def test_an_error_shows_its_fields(depot):
    screen = shown(depot, "parcels", "find", "--how", "lost", env={"NO_COLOR": "1"})
    assert screen.text.startswith("Error: Nobody knows where it is. (parcel_lost)\n")
    assert re.search(r"Last seen \(1\)\n +ID +State", screen.text)
    assert not re.search(r"\x1b\[(\d+;)*3\d", screen.raw)


def test_a_routing_shows_the_winner_the_fallbacks_and_each_loser(depot):
    command = [sys.executable, "-m", "kairo_api", "models", "route", "--require=vision", "--as-of=2027-01-02"]
    routing = json.loads(depot.execute(*command).stdout)
    text = shown(depot, command=command).text
    winner = rf"^Selected +{re.escape(routing['selected']['id'])}$"
    assert re.match(winner, text, re.MULTILINE)
    assert re.search(winner, "\n".join(text.splitlines()[-24:]), re.MULTILINE)
    for model in routing["fallbacks"]:
        assert re.search(rf"^  {re.escape(model['id'])} +{model['vendor']}", text, re.MULTILINE)
    for loser in routing["excluded"]:
        assert f"{loser['model']} {loser['check']} {loser['reason']}" in " ".join(text.split())


keys = st.sampled_from(["id", "data", "at", "", "_"]) | st.text(max_size=5)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.just("0001-01-01T00:00:00+09:00"),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=12,
)
looks = st.sampled_from(["", "json", "file", "bytes", "age", "diff", "Row", "*Row", "State"])


@given(values, looks, st.integers(10, 100))
def test_any_answer_can_be_shown_whatever_was_declared(value, look, width):
    hints = Looks({"Row": Record({"at": "age", "data": "Row"}, ("id", "at"), "id")}, {"State": {"0": "good"}})
    layout = Layout(hints, width)
    lines = layout.lines(value, look, width) + layout.recap(value, look)
    assert lines
    assert not re.search("[\x00-\x1f\x7f-\x9f]", "".join(line.plain for line in lines))


@given(
    st.lists(st.tuples(*[st.text("ab 語", max_size=60)] * 4), min_size=1, max_size=3), st.integers(20, 120)
)
def test_a_table_fits_and_keeps_every_character(rows, width):
    columns = [Column("Head", [Text(cell) for cell in cells]) for cells in zip(*rows, strict=True)]
    assume(not any(column.uniform for column in columns))
    lines = [line.plain for line in grid(columns, width)]
    assert max(map(width_of, lines)) <= width
    for character in "b語":
        assert "".join(lines).count(character) == "".join(map("".join, rows)).count(character)


@pytest.mark.parametrize(
    ("text", "width"),
    [("語a", 3), ("e\u0301", 1), ("\u1112\u1161\u11ab", 2), ("❤\ufe0f", 2), ("👩🏽\u200d🚀", 2), ("🇳🇴", 2)],
)
def test_text_is_measured_and_folded_as_a_terminal_draws_it(text, width):
    assert width_of(text) == width
    assert [line.width for line in Text(text * 12).wrapped(6 * width)] == [6 * width] * 2
