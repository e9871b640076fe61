"""A real identity provider on loopback, and a user who clicks through its pages."""

import contextlib
import re
import shutil
import subprocess
import time
from pathlib import Path
from urllib.parse import urljoin

import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.paths import ROOT, node_tool
from tests.support.servers import serving

NODE = 22
SECRET = "a secret: with + and %"
_MACHINE = {"client_secret": SECRET, "grant_types": ["client_credentials"], "response_types": []}
CLIENTS = [
    {"client_id": "robot", **_MACHINE},
    {"client_id": "poster", "token_endpoint_auth_method": "client_secret_post", **_MACHINE},
    {
        "client_id": "terminal",
        "application_type": "native",
        "token_endpoint_auth_method": "none",
        "grant_types": ["authorization_code", "refresh_token"],
        "redirect_uris": ["http://127.0.0.1/callback"],
    },
]


def node():
    for program in filter(None, map(shutil.which, (ROOT / ".tools/node/bin/node", "node"))):
        version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
        if int(version[1:].partition(".")[0]) >= NODE:
            return program
    pytest.skip(f"oidc-provider needs Node.js {NODE}: put it on PATH, or run .ci/run")


class Key:
    def __init__(self, name):
        self.name, self.private = name, rsa.generate_private_key(65537, 2048)
        self.jwk = jwt.algorithms.RSAAlgorithm.to_jwk(self.private, as_dict=True) | {"kid": name}
        del self.jwk["key_ops"]


class Provider:
    def __init__(self, url, http):
        self.url, self._http = str(url), http
        self.key = Key("first")

    def set(self, **state):
        """Returns the paths that it had been asked for until now."""
        return self._http.post(f"{self.url}/control", json=state).json()

    def requests(self):
        return self.set(requests=[])

    def mint(self, audience, *, key=None, header=(), **claims):
        """A token that the provider might have signed. A claim of None is left out."""
        key, now = key or self.key, int(time.time())
        claims = {"iss": self.url, "aud": audience, "sub": "ada", "iat": now, "exp": now + 600} | claims
        given = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(given, key.private, "RS256", {"kid": key.name, "typ": "at+jwt", **dict(header)})


@contextlib.contextmanager
def running(scopes):
    command = [node(), Path(__file__).with_name("provider.mjs"), node_tool("oidc-provider/lib/index.js")]
    with serving(command) as url, httpx2.Client(timeout=60) as http:
        provider = Provider(url, http)
        provider.set(keys=[provider.key.jwk], scopes=scopes, clients=CLIENTS)
        yield provider


def browse(url):
    """Follow redirects and submit forms, as far as they lead. Returns the last page."""
    with httpx2.Client(follow_redirects=True, timeout=60) as browser:
        page = browser.get(url)
        while page.is_success and (form := re.search(r'<form[^>]* action="([^"]+)"', page.text)):
            fields = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))
            page = browser.post(urljoin(str(page.url), form[1]), data=fields)
        return page
