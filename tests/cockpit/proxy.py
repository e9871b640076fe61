"""A reverse proxy that sends each request to the next replica in turn."""

import contextlib
import itertools
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OWN_HEADERS = ("connection", "content-length", "date", "server", "transfer-encoding")


@contextlib.contextmanager
def round_robin(port, replicas):
    turns = itertools.cycle(replicas)

    class Forward(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def forward(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            with contextlib.closing(HTTPConnection(next(turns).removeprefix("http://"))) as replica:
                replica.request(self.command, self.path, body or None, dict(self.headers))
                answer = replica.getresponse()
                content = answer.read()
            with contextlib.suppress(ConnectionError):  # The browser has left the page.
                self.send_response(answer.status)
                for name, value in answer.getheaders():
                    if name.lower() not in OWN_HEADERS:
                        self.send_header(name, value)
                self.send_header("content-length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Forward) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
