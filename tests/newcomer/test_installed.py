import asyncio
import json

from mcp import Client, StdioServerParameters

from tests.support.docs import Reader, blocks

ROUTE = "kairo models route --require vision --min-context 200000"
WHERE = "python -c 'import capsmith, kairo_api; print(capsmith.__file__, kairo_api.__file__)'"


async def ask_for_milk(server):
    async with Client(StdioServerParameters(**server)) as client:
        tools = {tool.name for tool in (await client.list_tools()).tools}
        return tools, (await client.call_tool("search_titles", {"text": "milk"})).structured_content


def test_the_docs_hold_from_a_wheel(wheel, new_environment, tmp_path):
    """One test, since each page goes on from where the tutorial ends."""
    with Reader(tmp_path, new_environment(".venv")) as reader:
        reader.follow("docs/tutorial.md")
        assert reader.commands.index("capsmith verify --writes") + 1 < 10
        assert json.loads(reader.run(ROUTE))["selected"]

        [configuration] = [text for words, text in blocks("docs/tutorial.md") if words == ["json"]]
        server = json.loads(configuration.replace("/path/to", str(tmp_path)))["mcpServers"]["notebook"]
        tools, found = asyncio.run(ask_for_milk(server))
        assert tools == {"search_titles", "notes_list", "notes_get"}
        assert [note["title"] for note in found["result"]] == ["Buy milk"]

        new_environment("notebook/.venv")  # The Makefile's.
        for page in ("clients", "verify", "deploy"):
            reader.follow(f"docs/{page}.md")


def test_both_commands_work_from_a_git_url(checkout, new_environment, tmp_path):
    with Reader(tmp_path, new_environment("first")) as reader:
        git = f"git -C {checkout} -c user.name=Owner -c user.email=owner@example.com"
        reader.run(f"{git} init -q && {git} add . && {git} commit -qm All")
        reader.run(f"pip install git+{checkout.as_uri()} && rm -rf {checkout}")
        assert reader.run(WHERE).count(str(tmp_path / "first")) == 2
        assert json.loads(reader.run(ROUTE))["selected"]
        reader.run("kairo prompts get example.summarize", '"key": "example.summarize"')
        reader.run("capsmith init 'My Shop'")

    # A teammate has the project, and no Capsmith.
    with Reader(tmp_path / "My Shop", new_environment("second")) as reader:
        reader.run("pip install vendor/*.whl .")
        reader.run("capsmith check")
        reader.run("cd .. && my-shop notes add --title Tea", '"title": "Tea"')
