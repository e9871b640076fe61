"""The official TypeScript clients list and call tools, and check results as their hosts do."""

import json
import re
import subprocess
from pathlib import Path

import httpx2
import pytest

from capsmith.emit.surfaces.mcp.javascript_patterns import for_javascript
from capsmith.importer import import_openapi
from capsmith.runtime.portable.patterns import matcher
from tests.support.paths import ROOT, node_tool, outside
from tests.support.project import Project

CLIENT = (Path(__file__).parent / "typescript_client.mjs").read_text()
# With a text that each matches.
PATTERNS = {
    r"^\d{3}\-\d{4}$": "555-0100",
    r"^[\w-.]+\@[a\-z\_]+$": "a-.@-z_",
    r"^a{b}]\ \#\/\"$": 'a{b}] #/"',
    r"\A(?P<word>[]x]+)\Z": "]x",
    r"^[a-c-]{2,}?(?:x|\.)$": "b-.",
}
NOT_IN_JAVASCRIPT = {r"(?i)^abc$": "ABC", r"^\p{L}+$": "é", r"^[[:alpha:]]$": "a", r"^\U0001F3A8$": "🎨"}


def node(code, given):
    modules = node_tool("@modelcontextprotocol").parent
    command = ["node", "--input-type=module", "--eval", code]
    done = subprocess.run(
        command, input=json.dumps(given), capture_output=True, text=True, cwd=modules.parent
    )
    assert (done.returncode, done.stderr) == (0, "")  # A format that Ajv does not know is a warning there.
    return json.loads(done.stdout)


def through_typescript(url, headers, calls, mode="all"):
    """What both clients make of it: the tools' names, and each call's result."""
    older, current = node(CLIENT, {"url": f"{url}/mcp?tools={mode}", "headers": headers, "calls": calls})
    assert older["names"] == current["names"]
    assert [result for result in older["results"] + current["results"] if result["isError"]] == []
    return older["names"], [result["structuredContent"] for result in older["results"]]


def test_a_pattern_means_in_javascript_what_it_means_here():
    cases = [(pattern, text) for pattern in PATTERNS for text in (*PATTERNS.values(), "", "b@b")]
    code = """
        import { readFileSync } from "node:fs";
        const cases = JSON.parse(readFileSync(0, "utf8"));
        console.log(JSON.stringify(cases.map(([pattern, text]) => new RegExp(pattern, "u").test(text))));
    """
    verdicts = node(code, [(for_javascript(pattern), text) for pattern, text in cases])
    assert verdicts == [matcher(pattern)(text) for pattern, text in cases]
    assert sum(verdicts) == len(PATTERNS)
    assert set(map(for_javascript, NOT_IN_JAVASCRIPT)) == {None}


def test_awkward_schemas(tmp_path):
    texts = PATTERNS | NOT_IN_JAVASCRIPT
    fields = {f"p{at}": {"type": "string", "pattern": pattern} for at, pattern in enumerate(texts)}
    fields |= {name: {"type": "string", "format": name} for name in ("uri", "email", "colour")}
    fields |= {"count": {"type": "integer", "format": "int32"}, "price": "decimal", "data": "bytes"}
    fields["tree"] = "optional T0"
    value = {f"p{at}": text for at, text in enumerate(texts.values())}
    value |= {"uri": "no uri", "email": "", "colour": "red", "count": 2**40, "price": "1.50", "data": "AAAA"}
    # Too large to give whole, and cut at an array on one level or another.
    branches = [{"a": f"list<T{n + 1}>", "b": f"optional T{n + 1}"} for n in range(30)]
    types = {f"T{n}": {"fields": one} for n, one in enumerate(branches)} | {"T30": "string"}
    echo = {"summary": "Echo.", "access": "public", "effect": "read", "input": "All", "output": "All"}
    service = {"name": "picky", "version": "1", "summary": "Picky.", "handlers": "picky"}
    spec = {"capsmith": 1, "service": service, "types": types | {"All": {"fields": fields}}}
    handlers = {"echo": "def echo_all(ctx, request): return request"}
    project = Project(tmp_path, json.dumps(spec | {"capabilities": {"echo.all": echo}}), handlers)
    with project.serve() as url:
        assert through_typescript(url, {}, [("echo_all", value)])[1] == [value]


@pytest.mark.parametrize(
    "source",
    [
        "spec/capabilities.yaml",
        "tests/services/bookshop/spec.yaml",
        *("langfuse.yaml", "ollama.yaml", "swagger-petstore3.yaml", "twilio-verify-v2.json"),
    ],
)
def test_our_services_and_published_documents(tmp_path, source):
    ours = "/" in source
    text = (
        (ROOT / source).read_text("utf-8")
        if ours
        else import_openapi(outside(f"data/openapi/{source}"), None).text
    )
    if not re.search("^roles:", text, re.MULTILINE):
        text += "\nroles: {user: []}\n"
    project = Project(tmp_path, text)
    service = project.spec.service
    role = max(project.spec.roles.values(), key=lambda role: len(role.permissions)).name
    token = {"bearer": "Bearer a:b", "basic": "Basic YTpi", "header": "a:b"}[service.auth.scheme]
    headers = {service.auth.header: token}
    with project.serve("--mock", env={f"{service.env_prefix}_TOKENS": f"a:b={role}@tenant"}) as url:
        listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        accept = {"Accept": "application/json, text/event-stream"}
        answer = httpx2.post(f"{url}/mcp?tools=all", json=listing, headers=headers | accept, timeout=60)
        names = [tool["name"] for tool in answer.json()["result"]["tools"]]
        assert max(map(len, names)) + len(service.name) <= 60  # Cursor's limit.
        describing = [("describe_capability", {"name": name}) for name in names]
        listed, described = through_typescript(url, headers, describing, "search")
        reads = [(one["name"], one["example"]) for one in described if one["effect"] == "read"]
        assert len(listed) == 4 and reads
        assert through_typescript(url, headers, reads)[0] == names
