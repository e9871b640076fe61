"""A server on loopback that answers as it is told, and remembers what it was asked."""

import json
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG, DROP = "hang", "drop"


@dataclass
class Received:
    method: str
    target: str
    headers: Message
    body: bytes
    at: float


def answer(body, status=200, **headers):
    """Bytes go as they are, anything else as JSON."""
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    return status, {"content-type": "application/json", "content-length": len(content)} | named, content


def problem(code, status, headers=None, **fields):
    document = {"type": "about:blank", "title": "Error", "status": status, "code": code, **fields}
    return answer(document, status, content_type="application/problem+json", **(headers or {}))


class Scripted(ThreadingHTTPServer):
    """Gives its answers in order, and the last one ever after."""

    def __init__(self, *answers):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers = list(answers)
        self.received = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,)).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.received.append(Received(self.command, self.path, self.headers, body, time.monotonic()))
        answers = self.server.answers
        reply = answers.pop(0) if len(answers) > 1 else answers[0]
        if reply == HANG:
            self.server.closing.wait()
        elif reply != DROP:
            status, headers, content = reply
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *arguments):
        pass
