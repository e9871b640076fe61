import pytest
from mcp import MCPError

from tests.support.mcp import over_http


def test_prompts_are_listed_page_by_page(artist):
    first = artist.list_prompts()
    [portrait] = first.prompts
    assert (portrait.name, portrait.description) == ("portrait", "Ask for a portrait.")
    assert [(one.name, one.description, one.required) for one in portrait.arguments] == [
        ("sitter", "Whom to draw.", True)
    ]
    second = artist.list_prompts(cursor=first.next_cursor)
    assert ([prompt.name for prompt in second.prompts], second.next_cursor) == (["doodle"], None)


def test_their_capabilities_are_not_tools(artist):
    assert not {"briefs_list", "briefs_get"} & artist.tool_names()
    with pytest.raises(MCPError, match="There is no tool"):
        artist.output("briefs_list")


def test_a_prompt_is_filled_in(artist):
    messages = artist.get_prompt("portrait", {"sitter": "a cat"}).messages
    assert [(message.role, message.content.text) for message in messages] == [
        ("user", "You draw."),
        ("user", "Draw a cat."),
        ("assistant", "In ink?"),
    ]


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("mural", "no_such_brief", "No brief has this name"),
        ("portrait", "invalid_input", "sitter: Field req"),
    ],
)
def test_a_failure_names_its_cause(artist, name, code, message):
    with pytest.raises(MCPError, match=message) as raised:
        artist.get_prompt(name)
    assert (raised.value.code, raised.value.data["code"]) == (-32602, code)


def test_prompts_need_their_permission(server, events):
    with over_http(server, "courier") as courier:
        assert courier.list_prompts().prompts == []
        with pytest.raises(MCPError, match="needs the permission look"):
            courier.get_prompt("portrait", {"sitter": "a cat"})
    assert events() == [
        {"capability": "briefs.get", "surface": "mcp", "subject": "courier", "code": "forbidden"}
    ]
