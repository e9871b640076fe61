import os
import time
from functools import partial

from langfuse import Langfuse

from kairo_sdk import Kairo
from tests.bench import stocked
from tests.bench.load import request, seconds_per_request
from tests.bench.measuring import Row, medians
from tests.support.site import Site, http
from tests.support.stand_in import stand_in

RENDERS = 100_000
# Langfuse's templates have variables and nothing else.
SYSTEM = """\
You answer questions for {{shop}}. Lead with the answer, in at most {{sentences}} sentences.
Say so when you do not know. Never invent a price, a date or a promise.
"""
USER = "{{customer}} asks: {{question}}"
VALUES = {"shop": "Oak & Ash", "sentences": 3, "customer": "Ada", "question": "When does the shelf ship?"}
CHAT = [("system", SYSTEM), ("user", USER)]


def rows(folder):
    site = Site(folder)
    kinds = {name: "string" if isinstance(value, str) else "number" for name, value in VALUES.items()}
    placeholders = {name: {"type": kind, "required": True} for name, kind in kinds.items()}
    site.prompt("text", SYSTEM + USER, placeholders=placeholders)
    messages = [{"role": role, "template": template} for role, template in CHAT]
    site.prompt("chat", None, messages=messages, placeholders=placeholders)
    stocked.add_prompts(site, 1)
    token = site.member("ada", "acme")
    for key in ("text", "chat"):
        site.call("prompts.labels.set", key=key, label="production", version=1)
    site.restart()
    os.environ["LANGFUSE_TRACING_ENABLED"] = "false"
    with site.serve() as server, Kairo(server, token) as kairo, stand_in(_langfuse_prompt) as theirs:
        peer = Langfuse(public_key="none", secret_key="none", base_url=theirs.url, tracing_enabled=False)
        ours = {
            "text": lambda: kairo.render("text", VALUES, label="production").text,
            "chat": lambda: kairo.render("chat", VALUES, label="production").messages,
        }
        costs = medians(
            partial(_seconds_each, ours["text"], kairo.flush), _over_http(server, token, "text", VALUES)
        )
        yield Row("`kairo_sdk`: checked, logged render", "The same over HTTP, 16 callers", costs, "/s", 50)
        looped = partial(kairo.render, "desk.0", stocked.VALUES)
        costs = medians(
            partial(_seconds_each, looped, kairo.flush), _over_http(server, token, "desk.0", stocked.VALUES)
        )
        yield Row("`kairo_sdk`: the same, with a loop", "The same over HTTP, 16 callers", costs, "/s", 50)
        for key, render in ours.items():

            def compiled(key=key):
                return peer.get_prompt(key, label="production", cache_ttl_seconds=3600).compile(**VALUES)

            assert render() == compiled()
            costs = medians(partial(_seconds_each, render, kairo.flush), partial(_seconds_each, compiled))
            work = f"`kairo_sdk`: checked, logged render, {key} prompt"
            yield Row(work, "Langfuse, cached `get_prompt` and `compile`", costs, "/s", 2)


def _seconds_each(render, finish=lambda: True):
    """In CPU time of the whole process, so that the SDK's threads and its last flush count."""
    started = time.process_time()
    for _ in range(RENDERS):
        render()
    assert finish()
    return (time.process_time() - started) / RENDERS


def _over_http(server, token, key, values):
    path, body = f"/api/prompts/{key}/render", {"values": values}
    with http(server, token) as client:
        answer = client.post(path, json=body).raise_for_status()
    return partial(
        seconds_per_request, server, request("POST", path, body, token), answer.content, connections=16
    )


def _langfuse_prompt(handler):
    key = "chat" if "/chat" in handler.path else "text"
    chat = [{"type": "chatmessage", "role": role, "content": template} for role, template in CHAT]
    prompt = {"name": key, "type": key, "prompt": chat if key == "chat" else SYSTEM + USER}
    return 200, {}, prompt | {"version": 1, "config": {}, "labels": ["production"], "tags": []}
