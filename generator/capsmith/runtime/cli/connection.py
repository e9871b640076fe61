"""Where a call runs, and as whom."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeAlias

import click

from capsmith.runtime.cli.logins import DEFAULT, LOCAL, Login, Logins, profile_name
from capsmith.runtime.cli.options import Invocation
from capsmith.runtime.context import Launch
from capsmith.runtime.service import nonempty_env

if TYPE_CHECKING:
    from capsmith.runtime.backend import Backend
    from capsmith.runtime.remote import Remote


class Connection:
    def __init__(self, invocation: Invocation, *, follow_login: bool = True) -> None:
        """Without `follow_login`, a login counts only if its server or its profile is named."""
        self._service = service = invocation.service
        self._handlers = invocation.handlers
        self.url = invocation.url or nonempty_env(f"{service.env_prefix}_URL")
        self.token = invocation.token or nonempty_env(f"{service.env_prefix}_TOKEN")
        self.tenant = invocation.tenant
        self.runs_here = self._handlers is not None or service.handlers is not None
        self.login = self._find_login(invocation, follow_login or not self.runs_here)
        if self.login:
            self.url, self.token = self.login.url, self.login.token
            self.tenant = self.tenant or self.login.tenant
        elif self.url is None and not self.runs_here:
            self.url = service.url
        if self.tenant and (self.token or self.url) and not (self.login and self.login.grant):
            token = "--token" if invocation.token else f"{service.env_prefix}_TOKEN"
            source = token if self.token else "a server"
            raise click.UsageError(
                "--tenant is for a provider's login or the local operator, so it cannot be used with "
                f"{source}: a token decides its own tenant."
            )
        if self.url and not self.url.lower().startswith(("http://", "https://")):
            raise click.UsageError(
                f"The server's URL (--url or {service.env_prefix}_URL) must start with http:// or https://."
            )
        if invocation.token:
            self.token = read_token(invocation.token)

    def _find_login(self, invocation: Invocation, follow_login: bool) -> Login | None:
        """A token that is given wins, and a stored one goes only to the server that it was got for."""
        profile, name = chosen_profile(invocation), self._service.name
        if self.token and profile not in (None, LOCAL):
            raise click.UsageError(f"The profile {profile} has a token, and so another cannot be given.")
        if self.token or profile == LOCAL:
            return None
        logins = Logins(self._service)
        if profile is None:
            return logins.find(self.url) if self.url else logins.get(DEFAULT) if follow_login else None
        if (login := logins.get(profile)) is None:
            known = ", ".join(logins.profiles()) or "none"
            raise click.UsageError(
                f"Run `{name} login --profile {profile}` first. The profiles are: {known}."
            )
        if self.url and not login.is_for(self.url):
            raise click.UsageError(
                f"The profile {profile} is for {login.url}, and its token goes to no other."
            )
        return login

    def backend(self, mode: Literal["cli", "mcp"]) -> "Backend":
        if self.url:
            return self.remote(self.url)
        from capsmith.runtime.executor import Executor

        return Executor(self._service, Launch(mode), self._handlers)

    def remote(self, url: str, *, blocking: bool = False) -> "Remote":
        from capsmith.runtime.cli.login_token import LoginToken
        from capsmith.runtime.remote import Remote

        login = LoginToken(self._service, self.login) if self.login and self.login.grant else None
        return Remote(self._service, url, login, self.tenant, blocking=blocking)


def chosen_profile(invocation: Invocation) -> str | None:
    name = invocation.profile or nonempty_env(f"{invocation.service.env_prefix}_PROFILE")
    return name and profile_name(name)


def read_token(given: str) -> str:
    """`-` stands for standard input."""
    if given != "-":
        return given
    from capsmith.runtime.cli.input_files import read_secret

    if not (token := read_secret("-", "Token").strip()):
        raise click.UsageError("--token - found no token on standard input.")
    return token


Connect: TypeAlias = Callable[[], Connection]
