"""A server over https, as a real one is reached: among all the certificates that a machine trusts."""

import contextlib
from pathlib import Path

import certifi

from tests.support.tls import behind_tls, self_signed


@contextlib.contextmanager
def secured(url, folder):
    """Gives the https URL, and the environment of a process that trusts it."""
    certificate, key = self_signed(folder)
    trusted = folder / "trusted.pem"
    trusted.write_bytes(Path(certifi.where()).read_bytes() + certificate.read_bytes())
    with behind_tls(url, certificate, key) as secure:
        yield secure, {"SSL_CERT_FILE": str(trusted)}
