import contextlib
import json
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.bench.depot import ITEM, depot, middle
from tests.bench.load import request, seconds_per_request
from tests.bench.measuring import Row, medians


@contextlib.contextmanager
def _issuer(key):
    """Only its keys are asked for, so one document serves as both the metadata and the key set."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            keys = [jwt.algorithms.RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)]
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(json.dumps({"issuer": url, "jwks_uri": url, "keys": keys}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield url
        server.shutdown()


def rows(folder):
    key, project = rsa.generate_private_key(65537, 2048), depot(folder, 10)
    with (
        _issuer(key) as issuer,
        project.serve(env={"DEPOT_OIDC_ISSUER": issuer, "DEPOT_OIDC_AUDIENCE": "depot"}) as verifying,
        project.serve() as plain,
    ):
        claims = {"iss": issuer, "aud": "depot", "sub": "ada", "exp": time.time() + 3600}
        token = jwt.encode(claims | {"roles": ["keeper"], "scope": "stock.manage"}, key, "RS256")
        measures = [
            partial(
                seconds_per_request, url, request("POST", f"/{middle(10)}/items", ITEM, one), b"Oak shelf"
            )
            for url, one in ((verifying, token), (plain, "secret"))
        ]
        yield Row("HTTP POST with a provider's JWT", "a static token", medians(*measures), "/s", ceiling=1.1)
