"""A process on a real pseudo-terminal."""

import contextlib
import os
import re
import select
import subprocess
import termios

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
PATIENCE = 60


class Screen:
    def __init__(self, project, *arguments, columns=80, env=None, command=None, cwd=None):
        self._terminal, device = os.openpty()
        termios.tcsetwinsize(device, (24, columns))
        self._received = bytearray()
        self.process = subprocess.Popen(
            # As the controlling terminal, so that Ctrl-C and hidden prompts work.
            ["setsid", "--ctty", *(command or project.command), *map(str, arguments)],
            env=project.env | {"TERM": "xterm-256color"} | (env or {}),
            cwd=cwd or project.folder,
            stdin=device,
            stdout=device,
            stderr=device,
        )
        os.close(device)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self._terminal)

    @property
    def raw(self):
        return self._received.decode(errors="replace").replace("\r\n", "\n")

    @property
    def text(self):
        return _ESCAPES.sub("", self.raw)

    def type(self, keys):
        os.write(self._terminal, keys.encode())

    def wait_for(self, pattern):
        while not re.search(pattern, self.text):
            assert self._read(), f"{pattern!r} never came:\n{self.text}"

    def finish(self):
        while self._read():
            pass
        self.status = self.process.wait(PATIENCE)
        return self

    def _read(self):
        assert select.select([self._terminal], [], [], PATIENCE)[0], f"it hangs after:\n{self.text}"
        with contextlib.suppress(OSError):  # How Linux says that the other end has closed.
            chunk = os.read(self._terminal, 2**16)
            self._received += chunk
            return bool(chunk)
        return False


def shown(project, *arguments, **options):
    """The screen after a command that asks nothing."""
    with Screen(project, *arguments, **options) as screen:
        return screen.finish()
