"""Runs a service's command line many times, each in a fresh fork, to spare the tests Python's start-up.

Reads a JSON list of arguments from each line, and answers `[exit status, stdout, stderr]`.
"""

import json
import os
import sys
import tempfile

import capsmith.runtime.executor
import capsmith.runtime.remote  # noqa: F401
from capsmith.runtime.cli import run

for line in sys.stdin:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        if (child := os.fork()) == 0:
            os.dup2(out.fileno(), 1)
            os.dup2(err.fileno(), 2)
            status = run(sys.argv[1], args=json.loads(line))
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0)
        err.seek(0)
        print(json.dumps([status, out.read(), err.read()]), flush=True)
