"""The search behind the command line and the Cockpit, and the files for agents that have only a shell."""

import json
import re
import shlex

import httpx2
import pytest
import yaml

from capsmith.emit.surfaces import agents
from tests.mcp.test_manifests import spec_of
from tests.support.project import Project


@pytest.fixture(scope="module")
def url(bookshop):
    with bookshop.serve() as url:
        yield url


def commands(done):
    assert done.returncode == 0, done.stderr
    return [one["command"] for one in json.loads(done.stdout)["results"]]


def test_the_command_finds_a_task(bookshop):
    done = bookshop.run("search", "get rid of", "a", "book", "--limit", "1")
    [result] = json.loads(done.stdout)["results"]
    assert (result["command"], result["effect"]) == ("books remove", "destroy")
    assert result["http"] == "DELETE " + bookshop.spec.capabilities["books.remove"].http.path
    assert bookshop.run("search", "--jq", ".groups[].name").stdout.split() == ["books", "orders"]


@pytest.mark.parametrize("remote", [False, True])
def test_a_token_finds_only_what_it_allows(bookshop, url, remote):
    server = ["--url", url] * remote
    found = commands(bookshop.run("search", "remove a book", "--token", "customer", *server))
    assert "books get" in found and "books remove" not in found
    refused = bookshop.run("search", "book", "--token", "stolen", *server)
    assert (refused.returncode, "The token is not valid" in refused.stderr) == (3, True)


@pytest.mark.parametrize(("token", "finds"), [("clerk", True), ("customer", False), ("stolen", False)])
def test_the_cockpit_s_search_is_for_its_caller(url, token, finds):
    headers = {"authorization": f"Bearer {token}"}
    answer = httpx2.get(f"{url}/cockpit/search", params={"query": "delete a book"}, headers=headers).json()
    assert ("books.remove" in [one["name"] for one in answer["results"]]) == finds


def test_a_spec_s_own_command_and_route_win(tmp_path):
    spec = """
        capsmith: 1
        service: {name: owned, version: 1, summary: Owned., handlers: owned}
        capabilities:
          search.run: {summary: A., access: public, http: 'GET /{q}', input: {q: string}, output: string}
    """
    project = Project(tmp_path, spec, {"search": "def search_run(ctx, request): return request.q"})
    assert json.loads(project.run("search", "run", "a").stdout) == "a"
    assert "search WORDS" not in (project.generated / "skills/owned/SKILL.md").read_text()
    with project.serve() as url:
        assert httpx2.get(f"{url}/llms.txt").json() == "llms.txt"


def test_the_skill_s_examples_run_and_the_links_of_llms_txt_answer(bookshop, url):
    skill = (bookshop.generated / "skills/bookshop/SKILL.md").read_text()
    example, *_ = re.findall(r"^bookshop (books .*)", skill, re.MULTILINE)
    assert bookshop.run(*shlex.split(example)).returncode == 0
    served = httpx2.get(f"{url}/llms.txt").text
    assert served == (bookshop.generated / "llms.txt").read_text()
    assert served.startswith(f"# bookshop\n\n> {bookshop.spec.service.summary}\n")
    openapi, mcp = re.findall(r"\]\((.*?)\)", served)
    assert "paths" in httpx2.get(f"{url}/{openapi}").json()
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    answer = httpx2.post(f"{url}/{mcp}", json=listing, headers={"authorization": "Bearer clerk"})
    assert len(answer.json()["result"]["tools"]) == 4


def test_both_files_stay_short_and_well_formed_whatever_the_spec():
    capabilities = {f"group{n}.get": {} for n in range(300)} | {"a.b": {"surfaces": ["cli"]}}
    files = agents.emit(spec_of(capabilities, name="my-shop", summary='Sell: "it" <b>#1</b> é ' * 200))
    front = yaml.safe_load(files["skills/my-shop/SKILL.md"].split("---\n")[1])
    assert front["name"] == "my-shop" and len(front["description"]) <= 1024
    assert front["description"].startswith('Sell: "it" b#1/b é')
    assert max(map(len, files.values())) < 4000
