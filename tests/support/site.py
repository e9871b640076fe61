"""A Kairo with its own files and database, reached in process, by its command line or over HTTP."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from unittest import mock

import httpx2
import sqlalchemy

from capsmith.runtime import Launch
from capsmith.runtime.backend import Call, local_caller
from capsmith.runtime.executor import Executor
from capsmith.runtime.service import Service
from kairo_api.client import Client
from tests.support.servers import serving

SERVICE = Service.load("kairo_api")
COMMAND = [sys.executable, "-m", "kairo_api"]


class Refused(Exception):
    def __init__(self, problem):
        super().__init__(problem)
        self.problem = problem


@contextlib.contextmanager
def refused(code):
    """Expect a call to fail with this code. Gives a dict that then holds the problem."""
    problem = {}
    try:
        yield problem
    except Refused as refusal:
        problem.update(refusal.problem)
    assert problem.get("code") == code, problem or "the call succeeded"


class Site:
    """Without a URL it uses the default database, which lies inside its folder."""

    def __init__(self, folder, url=None):
        self.folder = Path(folder)
        self.share = self.folder / "share"
        (self.share / "prompts").mkdir(parents=True, exist_ok=True)
        self.url = url
        self.default_file = self.folder / "data" / "kairo" / "kairo.db"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("KAIRO_")}
        self.env |= {"KAIRO_SHARE": str(self.share), "XDG_DATA_HOME": str(self.folder / "data")}
        self.env |= {"KAIRO_DATABASE_URL": url} if url else {}
        self._runner = self._executor = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.restart()

    def restart(self):
        """The next call is that of a new process."""
        if self._runner:
            self._runner.run(self._executor.stop())
            self._runner.close()
        self._runner = self._executor = None

    def start(self, mode="cli"):
        self.restart()
        self._runner, self._executor = asyncio.Runner(), Executor(SERVICE, Launch(mode))
        with mock.patch.dict(os.environ, self.env, clear=True):
            self._runner.run(self._executor.start())

    def call(self, capability, token=None, acting_for=None, /, **fields):
        """As the token's holder, or else as the local operator."""
        if self._executor is None:
            self.start()
        caller = None if token is not None else local_caller(SERVICE, tenant=acting_for)
        with mock.patch.dict(os.environ, self.env, clear=True):
            no_command = ".mcp." in capability or capability in ("snapshot.get", "executions.record")
            call = Call(capability, "http" if no_command else "cli", lambda _: fields, token, caller)
            reply = self._runner.run(self._executor.execute(call))
        if reply.problem:
            raise Refused(reply.problem)
        return reply.body and json.loads(reply.body)

    def items(self, capability, token=None, /, **fields):
        return self.call(capability, token, **{"limit": 1000, **fields})["items"]

    def write(self, name, text):
        (self.share / name).write_text(dedent(text), "utf-8")

    def prompt(self, key, body, **more):
        """Write a prompt's file. JSON is YAML."""
        path = self.share / "prompts" / f"{key.replace('/', '-')}.yaml"
        path.write_text(json.dumps({"key": key, "name": key, "body": body, **more}), "utf-8")
        return path

    def sync(self):
        return [(change["key"], change["action"]) for change in self.call("registry.sync")["changes"]]

    def release(self, key, *bodies):
        for body in bodies:
            self.prompt(key, body)
            self.sync()

    def member(self, name, tenant=None, role="tenant_member", portal_role="portal_user"):
        """Make the user NAME@example.com and the tenant if they are new, and return a token."""
        email, place = f"{name}@example.com", {"tenant": tenant} if tenant else {}
        if not self.items("users.list", search=email):
            self.call("users.create", email=email, name=name.title(), portal_role=portal_role)
        if tenant:
            if tenant not in [known["id"] for known in self.items("tenants.list")]:
                self.call("tenants.create", id=tenant, name=tenant.title())
            self.call("memberships.set", email=email, role=role, **place)
        return self.call("sessions.create", email=email, **place)["token"]

    def run(self, *arguments, env=None):
        options = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL, "timeout": 300}
        return subprocess.run([*COMMAND, *arguments], env=self.env | (env or {}), cwd=self.folder, **options)

    def serve(self, *arguments):
        return serving([*COMMAND, "serve", *arguments], self.env, self.folder)

    @contextlib.contextmanager
    def connection(self):
        """Straight to the database, past Kairo."""
        engine = sqlalchemy.create_engine(self.url or f"sqlite:///{self.default_file}")
        try:
            with engine.begin() as connection:
                yield connection
        finally:
            engine.dispose()

    def dump(self):
        """Every row of every table."""
        with self.connection() as connection:
            names = sqlalchemy.inspect(connection).get_table_names()
            return {
                name: [
                    row._asdict()
                    for row in sorted(connection.exec_driver_sql(f"SELECT * FROM {name}"), key=repr)
                ]
                for name in names
            }


def client(server, token):
    return Client(str(server), token=token, retries=0)


def http(server, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.Client(base_url=str(server), headers=headers, timeout=60, trust_env=False)
