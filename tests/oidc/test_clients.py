"""Token functions and client credentials, in Python and in JavaScript."""

import asyncio
import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.oidc.provider import SECRET, node
from tests.support.paths import ROOT
from tests.support.servers import wait_for


@pytest.fixture
def sdk(diary):
    return diary.module("client")


def test_a_function_is_asked_before_each_call(sdk, serve, provider):
    url = serve()
    tokens = iter([provider.mint(url, sub="ada"), provider.mint(url, sub="bob"), None, " ", 7])
    with sdk.Client(url, token=lambda: next(tokens)) as client:
        assert [client.notes.about().subject for _ in range(3)] == ["ada", "bob", "anonymous"]
        with pytest.raises(ValueError, match="empty"):
            client.notes.about()
        with pytest.raises(TypeError, match="must return text"):
            client.notes.about()

    async def token():
        return "own"

    async def call():
        async with sdk.AsyncClient(url, token=token) as client:
            return await client.notes.me()

    assert asyncio.run(call()).subject == "reader"


@pytest.mark.parametrize("client_id", ["robot", "poster"])
def test_threads_share_one_token_until_it_runs_out(sdk, serve, provider, client_id):
    url = serve(OIDC_TRUST_SCOPES=client_id)
    credentials = sdk.ClientCredentials(client_id, SECRET, issuer=provider.url, scopes=["notes.burn"])
    with sdk.Client(url, token=credentials) as client, ThreadPoolExecutor(6) as pool:
        seen = list(pool.map(lambda _: client.notes.burn(), range(6)))
    assert {(one.subject, *one.permissions) for one in seen} == {(client_id, "notes.burn")}
    assert provider.requests().count("/token") <= 1 + (client_id == "poster")


def test_a_token_is_renewed_before_it_expires_and_when_it_is_refused(diary, sdk, serve, provider):
    url = serve()
    provider.set(lifetime=4)
    credentials = sdk.ClientCredentials("robot", SECRET, token_url=f"{provider.url}/token")
    sent = set()
    hooks = {"request": [lambda request: sent.add(request.headers["authorization"])]}
    with httpx2.Client(event_hooks=hooks) as http:
        client = sdk.Client(url, token=credentials, http=http)
        wait_for(lambda: client.notes.read() and len(sent) == 3)  # The secret, and two tokens.

    async def call_with_one_for_another_service():
        async with sdk.AsyncClient(serve(), token=credentials) as client:
            return await asyncio.gather(client.notes.read(), client.notes.read())

    provider.set(lifetime=600)
    assert [one.subject for one in asyncio.run(call_with_one_for_another_service())] == ["robot"] * 2


def test_a_provider_that_refuses_says_why(sdk, serve, provider):
    credentials = sdk.ClientCredentials("robot", "wrong", issuer=provider.url)
    with sdk.Client(serve(), token=credentials) as client, pytest.raises(sdk.ProviderError) as refusal:
        client.notes.read()
    assert refusal.value.code == "invalid_client" and "wrong" not in str(refusal.value)
    with pytest.raises(ValueError, match="https://"):
        sdk.ClientCredentials("robot", SECRET, issuer="http://id.invalid")


SCRIPT = """
import { Connection } from "./connection.js";
import { clientCredentials } from "./oauth.js";

const [url, other, issuer, clientSecret] = process.argv.slice(2);
const auth = { scheme: "bearer", header: "authorization" };
const call = async (url, token) => {
  const connection = new Connection(auth, JSON.parse, { url, token });
  return (await connection.call({ method: "GET", path: "/me", effect: "read" }, {})).value;
};
const token = clientCredentials({ issuer, clientId: "robot", clientSecret, scopes: ["notes.read"] });
const seen = await Promise.all([call(url, token), call(url, token), call(url, token)]);
seen.push(await call(other, token));
const wrong = clientCredentials({ issuer, clientId: "robot", clientSecret: "wrong" });
const refusal = await call(url, wrong).catch(({ code }) => code);
console.log(JSON.stringify([seen.map((one) => one.permissions), refusal]));
"""


def test_the_javascript_client_does_the_same(serve, provider, tmp_path):
    shutil.copytree(ROOT / "generator/capsmith/runtime/cockpit/assets/client", tmp_path, dirs_exist_ok=True)
    (tmp_path / "main.js").write_text(SCRIPT)
    command = [node(), tmp_path / "main.js", serve(), serve(), provider.url, SECRET]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert json.loads(done.stdout or "null") == [[["notes.read"]] * 4, "invalid_client"], done.stderr
    assert (
        provider.requests().count("/token") == 4
    )  # One for each service, and two ways with the wrong secret.
