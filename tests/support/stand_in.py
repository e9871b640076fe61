"""A stand-in for OpenAI's and Anthropic's APIs on loopback. It keeps each request, and answers as told."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = "It ships on Monday."


def _answer(path, body):
    """Calls the first tool if `tool_choice` is given, and otherwise says ANSWER."""
    common = {"id": "1", "model": body["model"]}
    if path.endswith("/chat/completions"):
        message = {"role": "assistant", "content": ANSWER, "refusal": None, "annotations": []}
        if "tool_choice" in body:
            function = {"name": body["tools"][0]["function"]["name"], "arguments": '{"id": "A-17"}'}
            message |= {
                "content": None,
                "tool_calls": [{"id": "c1", "type": "function", "function": function}],
            }
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        return common | {"object": "chat.completion", "created": 0, "choices": [choice]}
    block = {"type": "text", "text": ANSWER}
    if "tool_choice" in body:
        block = {"type": "tool_use", "id": "c1", "name": body["tools"][0]["name"], "input": {"id": "A-17"}}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return common | {"type": "message", "role": "assistant", "content": [block], "usage": usage}


@contextlib.contextmanager
def stand_in(respond=None):
    """Gives the server, with `url` and `bodies`. `respond(handler)` gives a status, headers and JSON."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.bodies.append(body := json.loads(self.body or "null"))
            status, headers, answer = respond(self) if respond else (200, {}, _answer(self.path, body))
            content = json.dumps(answer).encode()
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(content),
                **headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.bodies = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
