"""A version holds the whole call: conversations, parts, parameters and tools."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.kernel import InvalidValues, Prompt, TooLarge
from kairo.kernel.shortcut import no_shortcut

CHAT = """
    placeholders: {history: {type: messages}, note: {}, photo: {}, paper: {}, q: {}}
    messages:
      - {role: system, template: "{{note}}\\n"}
      - placeholder: history
      - role: user
        parts:
          - text: "{{q}}"
          - {image: "{{photo}}", detail: low}
          - {file: "{{paper}}", filename: a.pdf}
"""
CALL = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"a": "{{q}}"}'}}
HISTORY = [
    {"role": "user", "content": "{{note}} {{#q}}"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": ""},
]


def test_a_conversation_passes_through_and_blank_messages_are_left_out(share):
    prompt = share.prompt(CHAT)
    assert prompt.render({"history": HISTORY}, {}).messages == HISTORY
    assert prompt.render({}, {}).messages == []
    rendered = prompt.render({"note": "N", "history": HISTORY, "q": "Q"}, {})
    assert rendered.text == "N\n\n\n{{note}} {{#q}}\n\nQ"
    assert rendered.messages[-1] == {"role": "user", "content": [{"type": "text", "text": "Q"}]}


@pytest.mark.parametrize(
    ("paper", "key"), [("data:application/pdf;base64,AA==", "file_data"), ("f-1", "file_id")]
)
def test_images_and_files_are_parts(share, paper, key):
    [message] = share.prompt(CHAT).render({"photo": "https://a.example/p.png\n", "paper": paper}, {}).messages
    assert message["content"] == [
        {"type": "image_url", "image_url": {"url": "https://a.example/p.png", "detail": "low"}},
        {"type": "file", "file": {key: paper, "filename": "a.pdf"}},
    ]


def test_what_is_no_conversation_is_named_and_not_repeated(share):
    history = [
        "SECRET",
        {"role": "SECRET", "content": "a"},
        {"role": "user"},
        {"role": "tool", "content": [{"type": "text"}, 1]},
        {"role": "assistant", "tool_calls": [{}]},
    ]
    with pytest.raises(InvalidValues) as caught:
        share.prompt(CHAT).render({"history": history}, {})
    paths = [
        "0",
        "1.role",
        "2.content",
        "3.tool_call_id",
        "3.content.0.text",
        "3.content.1",
        "4.tool_calls.0",
    ]
    assert caught.value.mistyped == [f"history.{path}" for path in paths]
    assert "SECRET" not in str(caught.value)


def test_a_conversation_counts_towards_the_size_each_time(share):
    prompt = share.prompt(placeholders={"h": {"type": "messages"}}, messages=[{"placeholder": "h"}] * 40)
    with pytest.raises(TooLarge):
        prompt.render({"h": [{"role": "user", "content": "x" * 10**6}]}, {})


def test_a_model_step_inherits_parameters_and_tools(share):
    prompt = share.prompt("""
        execution_mode: pipeline
        parameters: {temperature: 0.2, seed: 1}
        tools: [{name: find}]
        steps:
          - {key: a, type: llm_call, template: A}
          - {key: b, type: llm_call, template: B, parameters: {temperature: 0}, tools: []}
    """)
    first, second = (prompt.run({}, {}, answers).call for answers in ({}, {"a": "x"}))
    assert (first.parameters, first.tools) == ({"temperature": 0.2, "seed": 1}, [{"name": "find"}])
    assert (second.parameters, second.tools) == ({"temperature": 0, "seed": 1}, [])


def test_only_parameters_and_tools_change_the_content(share):
    def content(**fields):
        share.prompt(body="text", **fields)
        return share.file("p").content

    assert content() == content(tags=["a"], metadata={"b": 1}, parameters={}, tools=[]) == '{"body": "text"}'
    assert len({content(), content(parameters={"seed": 1}), content(tools=[{"name": "find"}])}) == 3


def test_mistakes_are_reported_at_their_lines(share):
    share.assert_marked(
        "prompts/p.yaml",
        """
        key: p
        metadata: [a]  #! wrong-type
        parameters:
          tools: []  #! unknown-key
        tools:
          - {name: two words}  #! bad-name
          - {type: function, function: {name: find, parameters: {type: thing}}}  #! bad-schema
          - {name: find}  #! duplicate-key
          - {description: Nameless}  #! missing-key
          - {type: web_search, anything: 1}
        placeholders:
          q: {}
          history: {type: messages, default: [{role: robot, content: a}]}  #! wrong-type
        messages:
          - placeholder: q  #! unknown-value
          - {role: system, parts: [{image: a}]}  #! bad-part
          - {role: user, parts: [{text: a, image: b}]}  #! bad-part
          - {role: user, parts: [{file: "{{typo}}"}]}  #! unknown-placeholder
          - {role: user, template: a, parts: [{text: b}]}  #! contradiction
        """,
    )


SAID = [{"role": role, "content": text} for role in ("user", "tool") for text in ("t", "")]
VALUES = st.dictionaries(
    st.sampled_from(["a", "b", "c"]), st.sampled_from(["x", "y", " ", "", "{{a}}", 7, 1.5, True, None, []])
)
HISTORIES = st.fixed_dictionaries(
    {}, optional={"h": st.lists(st.sampled_from([SAID[0]] * 4 + SAID), max_size=2)}
)
TEMPLATES = st.lists(st.sampled_from(["{{a}}", "{{b}}", "{{! c }}", "t", " \n"]), max_size=4).map("".join)
DECLARED = st.sampled_from(
    [{}, {"required": True}, {"default": "d"}, {"type": "number", "default": 3}, {"context_kind": "k"}]
)


@given(st.lists(TEMPLATES, min_size=1, max_size=2), st.booleans(), DECLARED, DECLARED, st.data())
def test_the_shortcut_gives_what_the_general_way_gives(templates, is_chat, a, b, data):
    declared, text = {"a": a, "b": b}, {"body": templates[0]}
    fitting = {name: 5 if "type" in one else "v" for name, one in declared.items()}
    if is_chat:
        declared["h"] = {"type": "messages"}
        text = {"messages": [*({"role": "user", "template": one} for one in templates), {"placeholder": "h"}]}
    prompt = Prompt(json.dumps({"placeholders": declared, **text}))
    shortcut, prompt.shortcut = prompt.shortcut, no_shortcut
    assert shortcut is no_shortcut or shortcut(fitting, {})
    for values in (fitting, *(data.draw(VALUES) for _ in range(4))):
        values = values | (data.draw(HISTORIES) if is_chat else {})
        for context in ({}, data.draw(VALUES)):
            if quick := shortcut(values, context):
                assert quick == prompt.render(values, context)
