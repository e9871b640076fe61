"""What one tenant's people and programs do all day. Each step names the status that it must get."""

import json
import random
from collections import Counter

from kairo_api.routes import ROUTES
from tests.bench import stocked
from tests.bench.areas.mcp import REVISION, message
from tests.support.site import http

PROMPTS = 200
HANDSHAKE_REVISION = "2025-11-25"


class Visitor:
    """One thread's calls. `answered` holds the request id of each that must be in the log."""

    def __init__(self, server, tenant, admin, member):
        self.server, self.tenant, self.admin, self.member = server, tenant, admin, member
        self.random = random.Random(tenant)
        self.statuses, self.surprises, self.answered = Counter(), {}, set()

    def visit_until(self, stopped):
        while not stopped.is_set():
            # A new connection now and then, so that both workers get their share.
            with http(self.server) as self.client:
                for step in self.random.choices(list(MIX), list(MIX.values()), k=50):
                    try:
                        step(self)
                    except Exception as error:
                        self.surprises.setdefault(step.__name__, []).append(f"{error!r:.400}")

    def call(self, capability, token, expected=200, /, **fields):
        """Over HTTP or MCP, by lot."""
        surface = self.random.choice(("http", "mcp"))
        return getattr(self, f"over_{surface}")(capability, token, expected, **fields)

    def over_http(self, capability, token, expected=200, /, **fields):
        method, path = ROUTES[capability]
        rest = {name: value for name, value in fields.items() if f"{{{name}}}" not in path}
        place = "params" if method in ("GET", "DELETE") else "json"
        response = self._send(method, path.format(**fields), token, **{place: rest})
        self.answered.add(response.headers["x-request-id"])
        self._count("HTTP", response.status_code, expected, response)
        return response.json() if response.content else None

    def over_mcp(self, capability, token, expected=200, /, **fields):
        response = self.rpc("tools/call", token, name=capability.replace(".", "_"), arguments=fields)
        self.answered.add(response.headers["x-request-id"])
        if response.status_code != 200:
            self._count("MCP", response.status_code, expected, response)
            return None
        result = response.json()["result"]
        if result.get("isError"):
            self._count("MCP", json.loads(result["content"][0]["text"])["status"], expected, response)
            return None
        self._count("MCP", 200, 200 if expected < 300 else expected, response)
        return result.get("structuredContent")

    def rpc(self, method, token, **params):
        revision = self.random.choice((REVISION, HANDSHAKE_REVISION))
        headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": revision}
        sent = message(method, **params)
        if revision == REVISION:
            headers |= {"Mcp-Method": method} | ({"Mcp-Name": params["name"]} if "name" in params else {})
        else:
            sent["params"] = params
        response = self._send("POST", "/mcp", token, headers, json=sent)
        if method != "tools/call":
            self._count("MCP", response.status_code, 200, response)
        return response

    def malformed(self, method, path, content, expected):
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        response = self._send(method, path, self.member, headers, content=content)
        self._count("MCP" if path == "/mcp" else "HTTP", response.status_code, expected, response)

    def _send(self, method, path, token, headers=(), **content):
        headers = dict(headers) | ({"Authorization": f"Bearer {token}"} if token else {})
        return self.client.request(method, path, headers=headers, **content)

    def _count(self, surface, status, expected, response):
        self.statuses[surface, status] += 1
        assert status == expected, f"{surface} gave {status}, not {expected}: {response.text}"

    def unique(self):
        """Never the same twice, so that anything kept for each name shows as growth."""
        return f"n{self.random.getrandbits(64):x}"


def render(visitor):
    number = visitor.random.randrange(PROMPTS)
    answer = visitor.call("prompts.render", visitor.member, key=f"desk.{number}", values=stocked.VALUES)
    assert stocked.rendered(number) in answer["text"]


def run_workflow(visitor):
    asked = {"key": "example.ticket", "values": {"ticket": visitor.unique()}}
    paused = visitor.call("prompts.run", visitor.member, **asked)
    assert paused["call"]["step"] == "classify"
    answers = {"classify": {"topic": "bug"}, "draft": {"reply": visitor.unique(), "needs_human": False}}
    done = visitor.call("prompts.run", visitor.member, **asked, version=paused["version"], answers=answers)
    assert done["output"] == answers["draft"]


def change_setting(visitor):
    key, value = f"soak.{visitor.unique()}", visitor.unique()
    visitor.call("config.set", visitor.admin, key=key, value=value)
    assert visitor.call("config.get", visitor.member, key=key)["value"] == value
    visitor.call("config.remove", visitor.admin, 204, key=key)


def use_session(visitor):
    email = f"member-{visitor.tenant}@example.com"
    session = visitor.over_http("sessions.create", visitor.admin, 201, email=email)
    visitor.call("me.entitlements", session["token"])
    visitor.call("sessions.revoke", visitor.admin, 204, id=session["id"])
    visitor.call("me.entitlements", session["token"], 401)


def read_logs(visitor):
    log = visitor.random.choice(("audit.list", "executions.list"))
    page = visitor.call(log, visitor.admin, limit=20)
    assert all(item["tenant"] == visitor.tenant for item in page["items"])
    if page["next_cursor"]:
        assert visitor.call(log, visitor.admin, limit=20, cursor=page["next_cursor"])["items"]


def route(visitor):
    need = {"require": ["text"], "min_context": visitor.random.randrange(1, 100_000)}
    assert visitor.call("models.route", visitor.member, **need)["selected"]


def browse_mcp(visitor):
    assert visitor.rpc("tools/list", visitor.member).json()["result"]["tools"]
    asked = {"name": "example.summarize", "arguments": {"text": visitor.unique()}}
    assert visitor.rpc("prompts/get", visitor.member, **asked).json()["result"]["messages"]


def be_denied(visitor):
    visitor.call("prompts.list", None, 401)
    visitor.call("prompts.list", f"kairo_{visitor.unique()}", 401)
    visitor.call("audit.list", visitor.member, 403)
    visitor.call("audit.list", visitor.admin, 403, tenant=visitor.unique())


def send_bad_input(visitor):
    member = visitor.member
    visitor.call("prompts.render", member, 404, key=visitor.unique())
    visitor.call("prompts.render", member, 422, key="desk.0", values={"customer": 1})
    visitor.call("prompts.render", member, 400, key="desk.0", **{visitor.unique(): 1})
    visitor.call("prompts.render", member, 501, key="example.ticket", values={"ticket": "x"})
    visitor.call("audit.list", visitor.admin, 400, cursor=visitor.unique())
    visitor.malformed("POST", "/api/prompts/desk.0/render", b'{"values": ', 400)
    visitor.malformed("POST", "/mcp", b'{"jsonrpc": ', 400)
    visitor.malformed("GET", f"/{visitor.unique()}", b"", 404)


MIX = {
    render: 50,
    run_workflow: 8,
    change_setting: 5,
    use_session: 3,
    read_logs: 5,
    route: 8,
    browse_mcp: 2,
    be_denied: 3,
    send_bad_input: 2,
}
