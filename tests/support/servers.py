"""Real server processes on loopback."""

import contextlib
import socket
import subprocess
import tempfile
import time
from pathlib import Path


class Server(str):
    """The URL, with `process`, and `log()` for what it has printed so far."""

    def log(self):
        return Path(self.log_path).read_text()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


def _answers(port):
    with (
        contextlib.suppress(OSError),
        socket.create_connection(("127.0.0.1", port), timeout=30) as connection,
    ):
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        return connection.recv(4) == b"HTTP"


@contextlib.contextmanager
def serving(command, env=None, cwd=None, port=None):
    """Run the command with `--port N` added, and give its URL once it answers."""
    port = port or free_port()
    with tempfile.NamedTemporaryFile() as log:
        server = Server(f"http://127.0.0.1:{port}")
        server.log_path = log.name
        server.process = process = subprocess.Popen(
            [*map(str, command), "--port", str(port)], env=env, cwd=cwd, stdout=log, stderr=log
        )
        try:
            wait_for(lambda: process.poll() is not None or _answers(port))
            assert process.poll() is None, server.log()
            yield server
        finally:
            process.terminate()
            try:
                process.wait(40)
            finally:
                process.kill()
