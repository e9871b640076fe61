import pytest

from tests.support.docs import follow

AUTHOR = {"NAME": "Reader", "EMAIL": "reader@example.com"}


@pytest.mark.parametrize(
    "page", ["identity", "configuration", "releases", "operating", "review", "importing"]
)
def test_the_page_can_be_followed(page, tmp_path, monkeypatch):
    assert follow_page(page, tmp_path, monkeypatch)


def follow_page(page, tmp_path, monkeypatch):
    for variable in ("KAIRO_DATABASE_URL", "KAIRO_SHARE"):
        monkeypatch.delenv(variable, raising=False)
    (tmp_path / "work").mkdir()
    env = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in AUTHOR.items()}
    env |= {"XDG_DATA_HOME": str(tmp_path / "data")}
    return follow(f"docs/kairo/{page}.md", tmp_path / "work", env)
