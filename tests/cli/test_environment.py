"""What a user's shell brings along: empty variables, proxies, and pipes that are not UTF-8."""

import json
import os

import httpx2
import pytest

from capsmith.runtime.portable.proxies import http_client
from tests.support.project import Project

SPEC = """
capsmith: 1
service: {name: snow, version: 1.0.0, summary: Snow ☃., handlers: snow}
capabilities:
  sky.look: {summary: Look ☃., access: public, input: {at: {enum: [☃, é]}}, examples: [{input: {at: ☃}}]}
"""
HANDLERS = {"sky": "def sky_look(ctx, request): raise ValueError('no ☃')"}


@pytest.mark.parametrize("command", [["whoami"], ["mcp"]])
@pytest.mark.parametrize(("variable", "value"), [("DEPOT_TOKEN", ""), ("DEPOT_URL", " \n")])
def test_a_variable_that_is_set_but_empty_is_refused(depot, command, variable, value):
    result = depot.run(*command, env={variable: value})
    assert (result.returncode, result.stdout) == (4, "")
    assert f"{variable} is set but empty" in result.stderr


def test_an_option_overrides_an_empty_variable(depot):
    assert json.loads(depot.run("whoami", "--token=keep", env={"DEPOT_TOKEN": ""}).stdout)["local"] is False


@pytest.fixture
def proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return monkeypatch.setenv


@pytest.mark.parametrize(
    "proxy", ["socks://u:secret@127.0.0.1:1", "socks4://127.0.0.1:1", "http://127.0.0.1:x"]
)
@pytest.mark.parametrize("variable", ["ALL_PROXY", "http_proxy"])
def test_an_unusable_proxy_matters_only_to_the_servers_behind_it(server, proxies, variable, proxy):
    proxies(variable, proxy)
    with pytest.raises(ValueError, match=f"{variable.upper()} cannot be used") as refusal:
        http_client(httpx2.Client, server)
    assert "secret" not in str(refusal.value)
    for bypass in ("127.0.0.1", "localhost, 127.0.0.0/8"):
        proxies("NO_PROXY", bypass)
        with http_client(httpx2.Client, server) as http:
            assert http.get(f"{server}/healthz").status_code == 200


def test_a_usable_proxy_is_kept_beside_an_unusable_one(server, proxies):
    proxies("ALL_PROXY", "socks://127.0.0.1:1")
    proxies("HTTP_PROXY", "127.0.0.1:1")
    with http_client(httpx2.Client, server) as http, pytest.raises(httpx2.ConnectError):
        http.get(f"{server}/healthz")


def test_a_call_to_a_server_survives_a_socks_proxy(depot, server):
    env = {"ALL_PROXY": "socks5://127.0.0.1:1", "no_proxy": "127.0.0.1"}
    assert depot.run("whoami", "--url", server, "--token=keep", env=env).returncode == 0
    call = f"from depot_api.client import Client; Client({str(server)!r}).close()"
    depot.python(call, env=env)


def test_a_pipe_need_not_be_utf8(tmp_path):
    project = Project(tmp_path, SPEC, HANDLERS)
    project.write("new.yaml", SPEC.replace("☃, é", "☃, é, 😀"))
    options = {"env": {"PYTHONIOENCODING": "cp1252"}, "encoding": "cp1252"}
    assert 'gains "\\U0001f600"' in project.capsmith("diff", project.spec_path, "new.yaml", **options).stdout
    assert "One of: \\u2603, é" in project.run("sky", "look", "--help", **options).stdout
    problem = json.loads(project.run("sky", "😀", "--json", **options).stderr)
    assert "😀" in problem["detail"]
