import pytest

from tests.registry.test_docs import follow_page
from tests.support.stand_in import ANSWER, stand_in


@pytest.fixture
def vendor(monkeypatch):
    with stand_in() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        yield server


def test_the_tutorials_application_calls_a_model(vendor, tmp_path, monkeypatch):
    follow_page("tutorial", tmp_path, monkeypatch)
    assert [message["content"] for message in vendor.bodies[1]["messages"]] == [
        "You answer the customers of Acme Ltd.",
        "Where is my order?",
        ANSWER,
        "Can I still change it?",
    ]


def test_the_sdks_page_can_be_followed(tmp_path, monkeypatch):
    assert follow_page("sdk", tmp_path, monkeypatch)
