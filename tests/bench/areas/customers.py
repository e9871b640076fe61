"""Webhooks and paging, against what a customer would write with the usual libraries. All in CPU time."""

import importlib
import itertools
import json
import time
import timeit
from datetime import UTC, datetime
from functools import partial

import httpx2
from standardwebhooks import Webhook

from tests.bench.ledger import PAGE, invoice, ledger
from tests.bench.measuring import Row, medians, run, sizes
from tests.support.paths import node_tool

PEER = "standardwebhooks with pydantic"
# Prints the seconds that one of `works` takes.
TYPESCRIPT = """
import assert from "node:assert";
import { createRequire } from "node:module";
import { Client, events } from "./generated/typescript/dist/index.js";

const { work, repeats, library, url, count, body, headers, secret } = JSON.parse(process.argv[2]);
const { Webhook } = createRequire(import.meta.url)(library);
const [client, webhook] = [new Client({ url }), new Webhook(secret)];
const works = {
  verify: async () => assert.equal((await events.verify(body, headers, secret)).data.id, "a1"),
  standardwebhooks: () => assert.equal(webhook.verify(body, headers).data.id, "a1"),
  async pages() {
    const notes = [];
    for await (const note of client.notes.list({ count })) notes.push(note);
    assert.equal(notes.length, count);
  },
  async fetch() {
    const notes = [];
    while (notes.length < count) {
      notes.push(...(await (await fetch(`${url}/notes?count=${count}&offset=${notes.length}`)).json()).data);
    }
  },
};
let started;
for (let turn = -repeats; turn < repeats; turn++) {
  if (turn === 0) started = process.cpuUsage();
  await works[work]();
}
const { user, system } = process.cpuUsage(started);
console.log((user + system) / repeats / 1e6);
"""


def _cpu(repeats, *works):
    def seconds(work):
        return timeit.timeit(work, "import gc; gc.enable()", time.process_time, repeats) / repeats

    return medians(*(partial(seconds, work) for work in works))


def rows(folder):
    project = ledger(folder)
    project.write("timed.mjs", TYPESCRIPT)
    run(node_tool(".bin/tsc"), "-p", project.generated / "typescript")
    secret = project.module("webhooks").new_secret()
    with project.serve() as url:

        def in_node(*works, **given):
            def seconds(work):
                known = {
                    "work": work,
                    "url": url,
                    "secret": secret,
                    "library": str(node_tool("standardwebhooks")),
                }
                return float(run("node", "timed.mjs", json.dumps(known | given), cwd=folder).output)

            return medians(*(partial(seconds, work) for work in works))

        for lines in sizes(10, large=100):
            yield from _webhooks(project, secret, lines, in_node)
        for count in sizes(10 * PAGE, large=100 * PAGE):
            yield from _paging(project, url, count, in_node)


def _webhooks(project, secret, lines, in_node):
    webhooks, events, models = map(project.module, ("webhooks", "events", "models"))
    peer, webhook = importlib.import_module("peer_models"), Webhook(secret)
    ours, theirs = models.Invoice(**invoice(lines)), peer.Invoice(**invoice(lines))
    message = webhooks.sign_invoice_paid(ours, secret)

    def sign():
        now = datetime.now(UTC)
        webhook.sign(
            "msg_1", now, peer.Paid(type="invoice.paid", timestamp=now, data=theirs).model_dump_json()
        )

    def verify():
        webhook.verify(message.body, message.headers, json_parse=False)
        return peer.Paid.model_validate_json(message.body)

    signing = partial(webhooks.sign_invoice_paid, ours, secret)
    verifying = partial(events.verify, message.body, message.headers, secret)
    assert verifying().data.model_dump() == verify().data.model_dump()
    yield Row(f"Sign an event of {lines} lines", PEER, _cpu(1000, signing, sign), "/s", 1)
    yield Row(f"Python: verify an event of {lines} lines", PEER, _cpu(1000, verifying, verify), "/s", 1)
    costs = in_node(
        "verify", "standardwebhooks", repeats=2000, body=message.body.decode(), headers=message.headers
    )
    yield Row(f"TypeScript: verify an event of {lines} lines", "standardwebhooks, untyped", costs, "/s", 1)


def _paging(project, url, count, in_node):
    page = importlib.import_module("peer_models").Notes
    with project.module("client").Client(url) as client, httpx2.Client(base_url=url, trust_env=False) as http:

        def ours():
            assert len(list(client.notes.list(count=count))) == count

        def by_hand():
            answers = (
                http.get("/notes", params={"count": count, "offset": at}) for at in range(0, count, PAGE)
            )
            pages = (page.model_validate_json(one.raise_for_status().content).data for one in answers)
            assert len(list(itertools.chain(*pages))) == count

        yield Row(
            f"Python: page through {count:,} items", "httpx2 with pydantic", _cpu(5, ours, by_hand), "ms", 1
        )
    costs = in_node("pages", "fetch", repeats=30_000 // count, count=count)
    yield Row(f"TypeScript: page through {count:,} items", "`fetch`, unchecked", costs, "ms")
