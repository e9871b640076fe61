"""What an agent reads to do one task on a large API, and how well and how fast the search finds."""

import json
import statistics
import subprocess
import sys
from functools import partial

from capsmith.importer import import_openapi
from capsmith.runtime.search.catalogue import Catalogue
from tests.bench.areas.mcp import message, session
from tests.bench.measuring import Row, seconds_of
from tests.importer.wire import recording
from tests.search.measuring import TASKS, catalogue_of, imported, missed, ours, plain_bm25
from tests.support.paths import ROOT
from tests.support.project import Project

DATA = ROOT.parent / "shared" / "data"
STRIPE = DATA / "openapi-large" / "stripe.yaml"
TOKENIZER = ROOT / ".tools" / "tokenizer"
COUNT = """
import { readFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map((text) => countTokens(text))));
"""
PEER = """
import sys

import httpx2
import yaml
from fastmcp import FastMCP
from fastmcp.server.transforms.search import BM25SearchTransform

document = yaml.load(open(sys.argv[1], "rb"), yaml.CSafeLoader)
server = FastMCP.from_openapi(document, client=httpx2.AsyncClient(base_url=sys.argv[2]))
server.add_transform(BM25SearchTransform())
server.run(show_banner=False)
"""
# A task, then our tool, FastMCP's, and the arguments of both.
ERRANDS = [
    ("create a customer", "customers_create", "PostCustomers", {"email": "ann@example.com"}),
    ("list invoices", "invoices_list", "GetInvoices", {"limit": 1}),
    ("create a refund", "refunds_create", "PostRefunds", {"charge": "ch_1"}),
]
ANSWER = json.dumps({"id": "id_1", "object": "thing", "created": 1798761600, "livemode": False}).encode()


def rows(folder):
    if not STRIPE.exists():
        print("The area 'agents' is left out: ../shared/data is absent.", file=sys.stderr)
        return
    yield from _finding()
    yield from _tokens(folder)


def _finding():
    everything = []
    for part, documents in TASKS.items():
        total = sum(map(len, documents.values()))
        if absent := [name for name in documents if not (DATA / name).exists()]:
            lack = f"../shared/data lacks {', '.join(absent)}"
            print(f"The search is not scored on {total} tasks ({part}): {lack}.", file=sys.stderr)
            continue
        catalogues = {name: catalogue_of(imported(DATA / name)) for name in documents}
        misses = [
            sum(len(list(missed(search, catalogues[name], tasks))) for name, tasks in documents.items())
            for search in (ours, plain_bm25)
        ]
        work = f"Tasks whose capability is not in the first five, {total} {part}"
        yield Row(work, "FTS5's BM25", [count / total for count in misses], "%")
        everything += (entry for catalogue in catalogues.values() for entry in catalogue.entries)
    large = Catalogue({"served": False, "groups": {}, "capabilities": []})
    large.entries = (everything * 2)[:1500]
    assert len(large.entries) == 1500
    ours(large, "warm up")
    tasks = [task for documents in TASKS.values() for tasks in documents.values() for task in tasks]
    times = [seconds_of(ours, large, task) for task in tasks]
    slow = statistics.quantiles(times, n=100)[98]
    yield Row("A search of 1,500 capabilities, 99th percentile", "The target", [slow, 0.02], "ms", 1)


def _tokens(folder):
    project = Project(folder, import_openapi(STRIPE, "stripe").text)
    project.write("peer.py", PEER)
    with (
        recording() as stand_in,
        session(project, (project.package, "mcp", "--url", stand_in.url, "--token", "sk:")) as mine,
        session(project, ("peer", str(STRIPE), stand_in.url)) as theirs,
    ):
        stand_in.answer = (200, {"content-type": "application/json"}, ANSWER)
        steps = {"list": [[_tools(mine)], [_tools(theirs)]]}
        steps |= {step: [[], []] for step in ("search and describe", "call")}
        for task, name, peers_name, arguments in ERRANDS:
            found = _read(mine, "search_capabilities", query=task)
            assert f'"{name}"' in found, found
            described = _read(mine, "describe_capability", name=name)
            steps["search and describe"][0].append(found + described)
            steps["search and describe"][1].append(_read(theirs, "search_tools", query=task))
            steps["call"][0].append(
                _read(mine, json.loads(described)["call_with"], name=name, arguments=arguments)
            )
            steps["call"][1].append(_read(theirs, "call_tool", name=peers_name, arguments=arguments))
    costs = {step: [round(statistics.mean(_count(texts))) for texts in both] for step, both in steps.items()}
    row = partial(Row, peer="FastMCP's search mode", unit="tokens")
    for step, both in costs.items():
        yield row(f"Stripe's API over MCP: {step}", costs=both)
    yield row(
        "Stripe's API over MCP: a whole task",
        costs=[*map(sum, zip(*costs.values(), strict=True))],
        ceiling=0.5,
    )


def _tools(ask):
    return json.dumps(json.loads(ask(message("tools/list")))["result"]["tools"], separators=(",", ":"))


def _read(ask, tool, /, **arguments):
    """The text of a result, which is what a host gives the model."""
    result = json.loads(ask(message("tools/call", name=tool, arguments=arguments)))["result"]
    assert not result.get("isError"), result
    return "".join(block["text"] for block in result["content"])


def _count(texts):
    if not TOKENIZER.exists():
        options = ["--silent", "--no-audit", "--no-fund", "--prefix", TOKENIZER]
        subprocess.run(["npm", "install", *options, "gpt-tokenizer@4.1.2"], check=True)
    command = ["node", "--input-type=module", "--eval", COUNT]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts).encode(), cwd=TOKENIZER))
