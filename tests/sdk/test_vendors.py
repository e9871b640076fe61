"""`for_openai` and `for_anthropic`, through the vendors' own SDKs."""

import anthropic
import openai
import pytest

from kairo_sdk import errors
from tests.support.stand_in import ANSWER, stand_in

ORDER = {"type": "object", "properties": {"id": {"type": "string"}}}
PHOTO, PAPER = "data:image/png;base64,iVBO", "data:application/pdf;base64,JVBE"
QUESTION = {"type": "text", "text": "Where is it?"}
OPENAI_CALL = {
    "id": "c1",
    "type": "function",
    "function": {"name": "find_order", "arguments": '{"id": "A-17"}'},
}
TOOL_USE = {"type": "tool_use", "id": "c1", "name": "find_order", "input": {"id": "A-17"}}
TOOL_RESULT = {"type": "tool_result", "tool_use_id": "c1", "content": "sent"}
TOOL_MESSAGE = {"role": "tool", "tool_call_id": "c1", "content": "sent"}


@pytest.fixture(scope="module")
def vendor():
    with (
        stand_in() as server,
        openai.OpenAI(base_url=server.url, api_key="none") as first,
        anthropic.Anthropic(base_url=server.url, api_key="none") as second,
    ):
        server.openai, server.anthropic = first.chat.completions.create, second.messages.create
        yield server


@pytest.fixture
def agent(clients):
    return lambda **values: clients["acme"].render("agent", {"a": QUESTION["text"], **values})


def test_openai_gets_the_whole_call(vendor, agent):
    answer = vendor.openai(**agent(photo=PHOTO, paper=PAPER).for_openai(min_p=0.1))
    assert answer.choices[0].message.content == ANSWER
    image = {"type": "image_url", "image_url": {"url": PHOTO}}
    file = {"type": "file", "file": {"file_data": PAPER, "filename": "p.pdf"}}
    function = {"name": "find_order", "description": "Finds one.", "parameters": ORDER}
    assert vendor.bodies[-1] == {
        "model": "o-1",
        "temperature": 0.2,
        "max_tokens": 300,
        "stop": "END",
        "seed": 7,
        "min_p": 0.1,
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": [QUESTION, image, file]},
        ],
        "tools": [{"type": "function", "function": function}],
    }


def test_anthropic_gets_the_whole_call(vendor, agent):
    answer = vendor.anthropic(**agent(photo=PHOTO, paper="https://a.example/p.pdf").for_anthropic())
    assert answer.content[0].text == ANSWER
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBO"}}
    file = {"type": "document", "source": {"type": "url", "url": "https://a.example/p.pdf"}, "title": "p.pdf"}
    assert vendor.bodies[-1] == {
        "model": "a-1",
        "temperature": 0.2,
        "max_tokens": 300,
        "stop_sequences": ["END"],
        "top_k": 5,
        "system": "Be brief.",
        "messages": [{"role": "user", "content": [QUESTION, image, file]}],
        "tools": [{"name": "find_order", "description": "Finds one.", "input_schema": ORDER}],
    }


def test_either_vendors_tool_call_goes_back_to_either(vendor, agent):
    first = vendor.openai(**agent().for_openai(tool_choice={"type": "any"})).choices[0].message
    second = vendor.anthropic(**agent().for_anthropic(tool_choice="required", parallel_tool_calls=False))
    choices = [body["tool_choice"] for body in vendor.bodies[-2:]]
    assert choices == ["required", {"type": "any", "disable_parallel_tool_use": True}]
    for history in (
        [first, TOOL_MESSAGE, TOOL_MESSAGE],
        [{"role": "assistant", "content": second.content}, {"role": "user", "content": [TOOL_RESULT] * 2}],
    ):
        vendor.openai(**agent(history=history).for_openai())
        vendor.anthropic(**agent(history=history).for_anthropic())
        assert [body["messages"][start:] for body, start in zip(vendor.bodies[-2:], (2, 1), strict=True)] == [
            [{"role": "assistant", "tool_calls": [OPENAI_CALL]}, TOOL_MESSAGE, TOOL_MESSAGE],
            [{"role": "assistant", "content": [TOOL_USE]}, {"role": "user", "content": [TOOL_RESULT] * 2}],
        ]


def test_an_output_schema_asks_for_structured_output(vendor, clients):
    call = clients["acme"].render("schema", {"n": 1})
    vendor.openai(**call.for_openai(model="mine"))
    assert vendor.bodies[-1]["response_format"]["json_schema"]["schema"] == call.output_schema
    vendor.anthropic(**call.for_anthropic())
    assert vendor.bodies[-1]["output_config"]["format"]["schema"]["required"] == ["n"]
    plain = {"messages": [{"role": "user", "content": "1"}], "model": "a-1"}
    assert call.for_anthropic(output_config=None) == plain | {"max_tokens": 4096}
    assert call.for_openai(response_format=None, vendor="anthropic") == plain


def test_the_model_is_one_that_the_sdk_can_reach(agent, clients):
    assert agent().for_openai(vendor="lab")["model"] == "l-1"
    assert "model" not in clients["acme"].render("hello").for_openai()
    with pytest.raises(errors.NoModel, match="no model of openai"):
        clients["acme"].render("schema", {"n": 1}).for_openai()
