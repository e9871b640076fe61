"""What a user's shell brings along: empty variables, proxies, and pipes that are not UTF-8."""

import asyncio
import json
import os
from contextlib import ExitStack

import httpx2
import pytest

from capsmith.runtime.portable.proxies import http_client
from tests.clients.scripted import Scripted, answer
from tests.support.project import Project
from tests.support.tls import behind_tls, self_signed, tunnel_to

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


def _get_blocking(url):
    with http_client(httpx2.Client, url, follow_redirects=True) as http:
        return http.get(url)


def _get_async(url):
    async def get():
        async with http_client(httpx2.AsyncClient, url, follow_redirects=True) as http:
            return await http.get(url)

    return asyncio.run(get())


@pytest.mark.parametrize("get", [_get_blocking, _get_async])
@pytest.mark.parametrize("route", ["direct", "past an unusable proxy", "through a proxy"])
def test_a_redirect_from_http_to_https_checks_the_certificate(proxies, tmp_path, get, route):
    certificate, key = self_signed(tmp_path)
    with ExitStack() as stack:
        secure = stack.enter_context(
            behind_tls(stack.enter_context(Scripted(answer(4))).url, certificate, key)
        )
        moved = stack.enter_context(Scripted(answer(b"", 302, location=secure)))
        renamed = stack.enter_context(
            Scripted(answer(b"", 302, location=secure.replace("127.0.0.1", "localhost")))
        )
        if route == "past an unusable proxy":
            proxies("ALL_PROXY", "socks://127.0.0.1:1")
            proxies("NO_PROXY", "127.0.0.1")
        elif route == "through a proxy":
            proxies("HTTPS_PROXY", stack.enter_context(tunnel_to(secure)))
        with pytest.raises(httpx2.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
            get(moved.url)
        proxies("SSL_CERT_FILE", str(certificate))
        assert get(moved.url).json() == 4
        with pytest.raises(httpx2.ConnectError, match="Hostname mismatch"):
            get(renamed.url)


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
