"""How often a search puts the right capability among the first five, for the tasks in tasks.yaml."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import yaml

from capsmith.emit.surfaces.search import emit
from capsmith.importer import import_openapi
from capsmith.runtime.search.catalogue import Catalogue
from capsmith.spec import parse_spec

TASKS = yaml.safe_load((Path(__file__).parent / "tasks.yaml").read_bytes())


def catalogue_of(spec):
    [text] = emit(spec).values()
    return Catalogue(json.loads(text))


def imported(path):
    return parse_spec(import_openapi(path, "api").text, "spec.yaml")


def ours(catalogue, task):
    return catalogue.search(task, lambda entry: True)


def plain_bm25(catalogue, task):
    """FTS5's own ranking with stems, over the same names, routes, summaries and docs."""
    texts = [f"{one.name} {one.http} {one.summary} {one.doc}" for one in catalogue.entries]
    query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", task))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter unicode61')")
        database.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(texts))
        rows = database.execute("SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank", [query])
        return [catalogue.entries[at] for (at,) in rows]


def does(entry, label):
    route = re.sub(r"\{[^}]*\}", "{}", entry.http).rstrip("/")
    wanted = (one.split() for one in label.split("|"))
    return any(route.startswith(f"{method} ") and route.endswith(end) for method, end in wanted)


def missed(search, catalogue, tasks):
    for task, label in tasks.items():
        assert any(does(entry, label) for entry in catalogue.entries), f"no route fits {label}"
        if not any(does(entry, label) for entry in search(catalogue, task)[:5]):
            yield task
