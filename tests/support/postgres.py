"""A throwaway PostgreSQL cluster on loopback."""

import contextlib
import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.support.servers import free_port, wait_for

PASSWORD = "throwaway-password"


def _binaries():
    installed = sorted(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3])
    )
    initdb = installed[-1] if installed else shutil.which("initdb")
    if initdb is None:
        pytest.skip("PostgreSQL's initdb is absent: install the package postgresql")
    return Path(initdb).parent


class Cluster:
    """Its collation and time zone are unlike SQLite's, so that code which leans on either fails."""

    def __init__(self, durable=False):
        self._binaries = _binaries()
        self._durable = durable
        self._numbers = itertools.count(1)
        self.port = free_port()

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="kairo-postgres-"))
        self._data = self._folder / "data"
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.getuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        locale = ("--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US")
        self._run("initdb", "--username=kairo", "--auth=trust", "--no-sync", *locale)
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
                f"timezone = 'Asia/Kolkata'\nfsync = {self._durable}\n"
            )
        self.start()
        return self

    def __exit__(self, *exception):
        if (self._data / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def url(self, database):
        return f"postgresql://kairo:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """Return the URL of an empty database."""
        name = f"kairo{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def drop(self, url):
        """Files are far quicker to delete before they have reached the disk."""
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def processes(self):
        """The server, and the backends that serve Kairo."""
        with psycopg.connect(self.url("postgres")) as connection:
            backends = connection.execute("SELECT pid FROM pg_stat_activity WHERE application_name = 'kairo'")
            return [
                int((self._data / "postmaster.pid").read_text().split()[0]),
                *(pid for (pid,) in backends),
            ]

    def _run(self, program, *arguments):
        command = [self._binaries / program, "--pgdata", self._data, *arguments]
        result = subprocess.run(command, user=self._user, cwd=self._folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr


@contextlib.contextmanager
def pgbouncer(cluster, url):
    """PgBouncer in transaction mode, with fewer servers than Kairo has connections. Gives its URL."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if program is None:
        pytest.skip("PgBouncer is absent: install the package pgbouncer")
    port = free_port()
    pooled = url.replace(f":{cluster.port}/", f":{port}/")

    def answers():
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(pooled):
            return True

    with tempfile.NamedTemporaryFile("w", suffix=".ini") as settings:
        settings.write(
            f"[databases]\n* = host=127.0.0.1 port={cluster.port} user=kairo\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 3\n"
        )
        settings.flush()
        os.chmod(settings.name, 0o644)
        user = "nobody" if os.getuid() == 0 else None
        with subprocess.Popen([program, "--quiet", settings.name], user=user) as process:
            try:
                wait_for(answers)
                yield pooled
            finally:
                process.kill()
