import os

import pytest

from tests.support.docs import follow


@pytest.mark.parametrize("page", ["share", "models", "prompts", "pipelines"])
def test_a_reader_can_follow_the_page(page, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("KAIRO_")]:
        monkeypatch.delenv(name)
    assert follow(f"docs/kairo/{page}.md", tmp_path, {"XDG_DATA_HOME": str(tmp_path / ".data")})
