"""Follows a page of the docs as a reader would, in one shell.

What happens to a fenced block depends on its first line:

    ```console                 Runs each `$ command`. The lines under it must appear in its output, in
                               order and ignoring white space; `...` stands for anything.
    ```sh                      Runs each line.
    ```yaml file=a/b.yaml      Writes the file. `append=a/b.yaml` adds to it.
    ```sh skip                 Nothing, as for every other block.

A command must succeed, unless it ends with `# exit N`. One that ends with `&` is a server: it is given a free
port in place of 8000, and the next command waits for it. The shell's `cd` and variables last.
"""

import contextlib
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.paths import BIN, ROOT

FENCE = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = r"((?:.*\\\n)*.+)\n"
PATIENCE = 180


def blocks(page):
    """Each fenced block of a page, as (the words of its first line, its text)."""
    return [(info.split(), text) for info, text in FENCE.findall((ROOT / page).read_text("utf-8"))]


def follow(page, folder, env=None, replace=None):
    """Follow the whole page, starting in `folder`. Returns the commands that ran."""
    with Reader(folder, env, replace) as reader:
        reader.follow(page)
        return reader.commands


class Reader:
    """`env` adds to the environment; `replace` swaps text in commands, files and expected output."""

    def __init__(self, folder, env=None, replace=None):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.commands = []
        self._replace = {":8000": f":{self.port}", "--port 8000": f"--port {self.port}", **(replace or {})}
        self._scratch = tempfile.TemporaryDirectory()
        self._shell = subprocess.Popen(
            ["bash", "--norc", "-o", "pipefail"],
            cwd=folder,
            env={**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.communicate()
        self._scratch.cleanup()

    @property
    def folder(self):
        return Path(self._execute("pwd")[1].strip())

    def follow(self, page):
        for words, text in blocks(page):
            for old, new in self._replace.items():
                text = text.replace(old, new)
            options = dict(word.partition("=")[::2] for word in words)
            if "skip" in options:
                continue
            if target := options.get("file") or options.get("append"):
                path = self.folder / target
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("w" if "file" in options else "a", encoding="utf-8") as file:
                    file.write(text if "file" in options else f"\n{text}")
            elif "console" in options:
                for command, shown in re.findall(rf"^\$ {COMMAND}((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                    self.run(command, shown)
            elif "sh" in options:
                for command in re.findall(rf"^(?!#){COMMAND}", text, re.MULTILINE):
                    self.run(command)

    def run(self, command, shown=""):
        """Run one command, and return its output."""
        self.commands.append(command)
        if command.endswith("&"):
            return self._serve(command.removesuffix("&"))
        status, output = self._execute(command)
        expected = re.search(r"# exit (\d+)$", command)
        assert status == (int(expected[1]) if expected else 0), f"$ {command}\nexit {status}\n{output}"
        rest = "".join(output.split())
        for part in re.split(r"\n|\.\.\.", shown):
            wanted = "".join(part.split())
            assert wanted in rest, f"$ {command}\nThe docs show {part.strip()!r}, but it printed:\n{output}"
            rest = rest[rest.index(wanted) + len(wanted) :]
        return output

    def _serve(self, command):
        self._execute("kill %% && wait")  # The page's previous server, which has the port.
        port = "" if "--port" in command else f"--port {self.port}"
        log = Path(self._scratch.name, "server")
        self._execute(f"{command} {port} >{log} 2>&1 &")
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and self._execute("kill -0 $!")[0] == 0:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return log.read_text("utf-8")
            time.sleep(0.05)
        raise AssertionError(f"$ {command}\nThe server did not start:\n{log.read_text('utf-8')}")

    def _execute(self, command):
        script, output = Path(self._scratch.name, "script"), Path(self._scratch.name, "output")
        script.write_text(command + "\n", "utf-8")
        self._shell.stdin.write(f"source {script} </dev/null >{output} 2>&1; echo $?\n")
        self._shell.stdin.flush()
        return int(self._shell.stdout.readline()), output.read_text("utf-8")
