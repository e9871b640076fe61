"""What `login`, `logout` and `whoami` do."""

import asyncio
import sys
from collections.abc import Sequence
from typing import Any

import click
from pydantic_core import from_json

from capsmith.runtime.backend import describe_caller, local_caller
from capsmith.runtime.cli import failures
from capsmith.runtime.cli.connection import Connection, chosen_profile, read_token
from capsmith.runtime.cli.logins import DEFAULT, LOCAL, Login, Logins
from capsmith.runtime.cli.options import Invocation
from capsmith.runtime.cli.output import json_text
from capsmith.runtime.portable.errors import Unauthenticated
from capsmith.runtime.portable.hosts import is_secure
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.remote import Remote, failures_of, problem_from
from capsmith.runtime.service import CALLER_PATH, METADATA_PATH, SetupError
from capsmith.source.diagnostics import printable


def run(word: str, invocation: Invocation, **options: Any) -> int:
    commands: dict[str, Any] = {"login": _login, "logout": _logout, "whoami": _whoami}
    try:
        asyncio.run(commands[word](invocation, **options))
    except failures_of(invocation.service) as error:
        return failures.report_problem(problem_from(error), invocation, None, {})
    return 0


async def _login(invocation: Invocation, device: bool | None, scope: Sequence[str], port: int) -> None:
    service, logins = invocation.service, Logins(invocation.service)
    profile = chosen_profile(invocation) or DEFAULT
    if profile == LOCAL:
        raise click.UsageError(f"The profile {LOCAL} stands for no login. Choose another name.")
    url, tenant = invocation.url or service.setting("URL"), invocation.tenant
    if url is None and (before := logins.get(profile)):
        url, tenant = before.url, tenant or before.tenant
    if not (url := (url or service.url or "").rstrip("/")):
        raise click.UsageError("Name the server with --url.")
    remote = Remote(service, url, tenant=tenant)
    try:
        metadata = None if invocation.token else await _provider_of(remote)
        if metadata is None and (invocation.tenant or scope):
            raise click.UsageError(
                "A pasted token decides its own tenant and permissions: leave out --tenant and --scope."
            )
        if metadata is None:
            login = Login(profile, url, read_token(invocation.token or "-"))
        else:
            from capsmith.runtime.cli.provider import sign_in

            grant = await sign_in(service, metadata, scope, device=device, port=port)
            login = Login(profile, url, grant["access_token"], tenant, grant)
        caller = await _ask(remote, CALLER_PATH, login.token) or {}
    finally:
        await remote.stop()
    if caller.get("subject", "") is None:
        why = (
            f" The provider gave it for {metadata['resource']}; the server's log says why."
            if metadata
            else ""
        )
        raise Unauthenticated(f"The server does not accept the token, so it was not stored.{why}")
    asked = {*scope, *(one.rpartition("/")[2] for one in scope)}  # Entra ID puts the API's URL first.
    if scope and (unasked := sorted(set(caller.get("permissions", ())) - asked)):
        raise SetupError(
            f"the token also allows {', '.join(unasked)}, so it was not stored. "
            "Each --scope must be a permission that the provider knows as a scope."
        )
    with logins.locked():
        logins.save(login)
    if service.setting("TOKEN"):
        click.echo(f"Warning: {service.env_prefix}_TOKEN is set, and is used in place of a login.", err=True)
    _show(invocation, caller, url, profile)


async def _provider_of(remote: Remote) -> dict[str, Any] | None:
    """The server's RFC 9728 metadata, if it names an identity provider."""
    url = remote.transport.url
    metadata = await _ask(remote, METADATA_PATH, None) if remote.service.auth == "bearer" else None
    if not (metadata and metadata.get("authorization_servers")):
        return None
    if not is_secure(url):
        raise SetupError("a provider's token goes only to an https:// server, or to one on loopback")
    # Or a server could have a token made for another service, and use it there.
    if str(metadata.get("resource")).rstrip("/").lower() not in (url.lower(), f"{url.lower()}/mcp"):
        raise SetupError(
            f"the server says that it is {metadata.get('resource')}: give that to --url, if you trust it"
        )
    return metadata


async def _logout(invocation: Invocation) -> None:
    logins, profile = Logins(invocation.service), chosen_profile(invocation)
    url = invocation.url or invocation.service.setting("URL")
    with logins.locked():
        login = logins.find(url) if url and not profile else logins.get(profile or DEFAULT)
        if login is None:
            return click.echo("No such login is stored.", err=True)
        logins.remove(login.profile)
    if login.grant:
        from capsmith.runtime.cli.provider import revoke

        await revoke(login)
    click.echo(printable(f"Signed out of {login.url}."), err=True)


async def _whoami(invocation: Invocation) -> None:
    connection = Connection(invocation)
    if connection.runs_here and not (connection.url or connection.token):
        return _show(invocation, describe_caller(local_caller(invocation.service, tenant=connection.tenant)))
    if not connection.token:
        raise Unauthenticated(f"You are not signed in to {connection.url or 'any server'}.")
    backend = connection.backend("cli")
    try:
        if isinstance(backend, Remote):
            caller = await _ask(backend, CALLER_PATH, connection.token) or {}
        else:
            caller = describe_caller(await backend.identify(connection.token))
    finally:
        await backend.stop()
    if caller.get("subject", "") is None:
        raise Unauthenticated("The token is not valid.")
    _show(invocation, caller, connection.url, connection.login.profile if connection.login else None)


async def _ask(remote: Remote, path: str, token: str | None) -> dict[str, Any] | None:
    """None if the server has no such page, as someone else's API has not."""
    page = Operation("GET", path, name="get", access="public", effect="read", input=None)
    try:
        document = from_json((await remote.transport_for(token).exchange(page, {})).content)
    except ValueError:
        return None
    except remote.service.api_errors as error:
        ours = token and error.code in ("unauthenticated", "forbidden")
        if ours or error.status >= 500:
            raise
        return None
    return document if isinstance(document, dict) else None


def _show(
    invocation: Invocation, caller: dict[str, Any], url: str | None = None, profile: str | None = None
) -> None:
    shown = {"url": url, "profile": profile} | caller
    if invocation.json or not sys.stdout.isatty():
        return click.echo(json_text(shown))
    for key, value in shown.items():
        if value:
            text = ", ".join(map(str, value)) if isinstance(value, list) else value
            label = "URL" if key == "url" else key.replace("_", " ").capitalize()
            click.echo(printable(f"{label:<14}{text}"))
