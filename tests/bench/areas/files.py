"""What a 1 GiB file adds to the peak memory of the server, each client and the command line."""

import sys
from pathlib import Path

from tests.bench.measuring import Row, peak_memory, run
from tests.support.paths import node_tool
from tests.support.project import Project

SIZES = (2**10, 2**30)
ALLOWED = 50e6
SPEC = """
capsmith: 1
service: {name: store, version: '1', summary: Keep files., handlers: store.handlers}
capabilities:
  files.put: {summary: Put., access: public, max_body: 1 GiB, input: {content: {type: file, in: body}}}
  files.post: {summary: Post., access: public, max_body: 2 GiB, encoding: multipart, input: {content: file}}
  files.get: {summary: Get., access: public, http: GET /file, input: {name: string}, output: file}
"""
HANDLERS = """
    import os
    from store_api.models import File

    def files_put(ctx, request): request.content.save(os.devnull)
    def files_post(ctx, request): request.content.save(os.devnull)
    def files_get(ctx, request): return File.from_path(request.name)
"""
PYTHON = """
import os, sys
from store_api.client import Client
from store_api.models import File

url, action, name = sys.argv[1:]
with Client(url, timeout=600) as client:
    if action == "get":
        client.files.get(name=name).save(os.devnull)
    else:
        getattr(client.files, action)(content=File.from_path(name))
"""
TYPESCRIPT = """
import { openAsBlob, statSync } from "node:fs";
import { Client } from "./generated/typescript/dist/index.js";

const [url, action, name] = process.argv.slice(2);
const { files } = new Client({ url, timeoutMs: 600_000 });
if (action === "get") {
  let size = 0;
  for await (const chunk of (await files.get({ name })).stream()) size += chunk.length;
  if (size !== statSync(name).size) process.exit(1);
} else {
  await files[action]({ content: await openAsBlob(name) });
}
"""
WAYS = {"put": "upload", "post": "multipart upload", "get": "download"}


def _peak(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def _commands(project, url, action, name):
    flags = ["--name", name, "--output", "/dev/null"] if action == "get" else ["--content", name]
    return {
        "Python client": [sys.executable, "client.py", url, action, name],
        "TypeScript client": ["node", "client.mjs", url, action, name],
        "CLI": [*project.command, "--url", url, "files", action, *flags],
    }


def rows(folder):
    project = Project(folder, SPEC, {"files": HANDLERS}, {"TMPDIR": str(folder / "tmp")})
    project.write("client.py", PYTHON)
    project.write("client.mjs", TYPESCRIPT)
    (folder / "tmp").mkdir()
    run(node_tool(".bin/tsc"), "-p", project.generated / "typescript")
    for size in SIZES:
        with open(folder / str(size), "wb") as file:
            file.truncate(size)
    environment = ["env", *(f"{name}={project.env[name]}" for name in ("PYTHONPATH", "TMPDIR"))]
    for action, way in WAYS.items():
        peaks = {}
        with project.serve() as server:
            for size in SIZES:
                for side, command in _commands(project, server, action, str(size)).items():
                    peaks.setdefault(side, []).append(peak_memory(*environment, *command, cwd=folder))
                peaks.setdefault("Server", []).append(_peak(server.process.pid))
        assert not any((folder / "tmp").iterdir())
        for side, (small, large) in peaks.items():
            ceiling = round(1 + ALLOWED / small, 2)
            yield Row(
                f"{side}: peak memory, 1 GiB {way}", "itself, 1 KiB", [large, small], "MB", ceiling=ceiling
            )
