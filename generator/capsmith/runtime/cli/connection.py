"""Where a call runs, and as whom."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeAlias

import click

from capsmith.runtime.cli.options import Invocation
from capsmith.runtime.context import Launch
from capsmith.runtime.service import nonempty_env

if TYPE_CHECKING:
    from capsmith.runtime.backend import Backend


class Connection:
    def __init__(self, invocation: Invocation) -> None:
        self._service = service = invocation.service
        self._handlers = invocation.handlers
        self.url = invocation.url or nonempty_env(f"{service.env_prefix}_URL")
        if self.url is None and self._handlers is None and service.handlers is None:
            self.url = service.url
        self.token = invocation.token or nonempty_env(f"{service.env_prefix}_TOKEN")
        self.tenant = invocation.tenant
        if self.tenant and (self.token or self.url):
            token = "--token" if invocation.token else f"{service.env_prefix}_TOKEN"
            source = token if self.token else "a server"
            raise click.UsageError(
                f"--tenant is for the local operator, so it cannot be used with {source}: "
                "a token decides its own tenant."
            )
        if self.url and not self.url.lower().startswith(("http://", "https://")):
            raise click.UsageError(
                f"The server's URL (--url or {service.env_prefix}_URL) must start with http:// or https://."
            )
        if invocation.token == "-":
            from capsmith.runtime.cli.input_files import read_secret

            self.token = read_secret("-", "Token").strip()
            if not self.token:
                raise click.UsageError("--token - found no token on standard input.")

    def backend(self, mode: Literal["cli", "mcp"]) -> "Backend":
        if self.url:
            from capsmith.runtime.remote import Remote

            return Remote(self._service, self.url)
        from capsmith.runtime.executor import Executor

        return Executor(self._service, Launch(mode), self._handlers)


Connect: TypeAlias = Callable[[], Connection]
