"""`login`, `logout`, `whoami` and the commands that use a login."""

import json
import re
import subprocess
import webbrowser
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from capsmith.runtime.cli import main
from tests.oidc.provider import browse
from tests.support.mcp import over_stdio
from tests.support.project import Project


class User:
    def __init__(self, project, home):
        self.project, self.folder = project, home / "diary" / "logins"
        self.env = {"XDG_CONFIG_HOME": str(home)}

    def run(self, *arguments, env=(), input=None):
        """In this process, which spares each command a start."""
        with CliRunner().isolation(input, self.env | dict(env)) as streams:
            status = main.run(self.project.package, args=arguments)
            return subprocess.CompletedProcess(
                arguments, status, *(one.getvalue().decode() for one in streams[:2])
            )

    def __call__(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "null")

    def stored(self, **changes):
        """The default profile, after changing its grant."""
        path = self.folder / "default.json"
        login = json.loads(path.read_text())
        login["grant"] |= changes
        path.write_text(json.dumps(login))
        return login


@pytest.fixture
def user(diary, tmp_path, monkeypatch):
    monkeypatch.setattr(webbrowser, "get", lambda: webbrowser.GenericBrowser("browser"))
    monkeypatch.setattr(webbrowser, "open", browse)
    return User(diary, tmp_path)


def test_a_login_is_private_refreshes_once_and_ends(user, diary, serve, provider):
    url = serve()
    shown = user("login", "--url", f"{url}/", "--tenant", "north")
    assert (shown["url"], shown["subject"], shown["tenants"]) == (url, "ada", ["north", "south"])
    assert [path.stat().st_mode & 0o077 for path in (user.folder, *user.folder.iterdir())] == [0, 0, 0]

    before = user.stored(issued_at=0, expires_at=1)
    provider.requests()
    with ThreadPoolExecutor() as pool:
        done = pool.map(
            lambda more: diary.run("notes", "shared", *more, env=user.env), [(), ("--tenant", "south")]
        )
    assert [json.loads(one.stdout)["tenant"] for one in done] == ["north", "south"]
    assert provider.requests() == ["/token"]

    refreshed = user.stored()
    assert refreshed["token"] != before["token"]
    user("logout")
    assert list(user.folder.glob("*.json")) == []
    refreshed["grant"]["expires_at"] = 1
    (user.folder / "default.json").write_text(json.dumps(refreshed))
    ended = user.run("whoami")
    assert ended.returncode == 3 and "Your login has ended" in ended.stderr


def test_mcp_uses_a_login_with_a_registered_client_and_fewer_scopes(user, diary, serve, provider):
    url = serve(OIDC_CLIENT_ID="terminal")
    assert user("login", "--url", url, "--scope", "notes.read")["out_of_scope"] == ["notes.write"]
    assert "/reg" not in provider.requests()
    login = user.stored()
    (user.folder / "default.json").write_text(json.dumps(login | {"token": provider.mint(url, exp=1)}))
    with over_stdio([*diary.command, "mcp", "--url", url], diary.env | user.env) as client:
        assert client.output("notes_read")["subject"] == "ada"
        assert client.problem("notes_write")["scope"] == "notes.write"


def test_without_a_browser_it_shows_a_code(user, diary, serve):
    url, env = serve(), diary.env | user.env | {"BROWSER": "", "DISPLAY": "", "WAYLAND_DISPLAY": ""}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*diary.command, "login", "--url", url], env=env, **options) as login:
        try:
            told = "".join(login.stderr.readline() for _ in range(3))
            assert re.search(r"The code is \w{4}-\w{4}", told), told
            assert browse(re.search(r"http\S+", told)[0]).is_success
            output, errors = login.communicate(timeout=120)
        finally:
            login.kill()
    assert json.loads(output or "{}").get("subject") == "ada", errors


def test_a_refusal_or_a_server_that_names_another_stores_nothing(user, serve, provider):
    provider.set(refuse=True)
    assert "access_denied" in user.run("login", "--url", serve()).stderr
    posing = serve(OIDC_AUDIENCE="https://bank.invalid", ORIGINS="https://bank.invalid")
    assert "says that it is https://bank.invalid" in user.run("login", "--url", posing).stderr
    assert list(user.folder.glob("*.json")) == []


def test_a_token_that_allows_more_than_was_asked_for_is_not_stored(user, serve):
    refused = user.run("login", "--url", serve(OIDC_CLIENT_ID="terminal"), "--scope", "notes.raed")
    assert "also allows notes.read, notes.write" in refused.stderr
    assert (
        "leave out" in user.run("login", "--url", serve(), "--token", "own", "--scope", "notes.read").stderr
    )
    assert list(user.folder.glob("*.json")) == []


def test_a_damaged_login_is_named(user, serve):
    user("login", "--url", serve())
    user.stored(issued_at="yesterday")
    assert "default.json is damaged" in user.run("whoami").stderr


def test_pasted_tokens_go_only_to_their_own_servers(user, serve):
    first, second = (
        serve(OIDC_ISSUER=None, OIDC_AUDIENCE=None, TOKENS=one) for one in ("a=reader", "b=writer")
    )
    assert user.run("login", "--url", first, input="b\n").returncode == 3
    user("login", "--url", first, input="a\r\n")
    assert user("notes", "about", "--url", second)["subject"] == "anonymous"
    user("login", "--url", second, "--profile", "Staging", "--token", "b")
    assert user("whoami")["subject"] == "reader"
    assert "decides its own tenant" in user.run("notes", "me", "--tenant", "north").stderr
    assert user("whoami", env={"DIARY_PROFILE": "staging"})["url"] == second
    assert user("notes", "me", "--url", second)["subject"] == "writer"
    assert "goes to no other" in user.run("notes", "me", "--url", first, "--profile", "staging").stderr
    assert "default, staging" in user.run("whoami", "--profile", "prod").stderr
    assert user.run("whoami", "--profile", "../x").returncode == 2
    assert user("whoami", "--profile", "local")["url"] is None


def test_a_specs_own_command_and_flag_win(tmp_path):
    spec = """
        capsmith: 1
        service: {name: gate, version: 1.0.0, summary: Let in., handlers: gate.handlers}
        capabilities:
          doors.open:
            {summary: Open., access: public, http: POST /open, cli: login,
             input: {profile: string}, output: string}
    """
    project = Project(tmp_path, spec, {"doors": "def doors_open(ctx, request): return request.profile"})
    assert "tall" in project.run("login", "--profile", "tall").stdout
