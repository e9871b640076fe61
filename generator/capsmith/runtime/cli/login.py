"""The built-in commands `login`, `logout` and `whoami`. Shell completion loads this, so it is light."""

from typing import Any

import click

from capsmith.runtime.cli import options
from capsmith.runtime.service import Service


def command(service: Service, word: str) -> click.Command:
    @click.command("login")
    @click.option(
        "--device/--browser",
        default=None,
        help="Sign in with a code on another device, or in a browser here.",
    )
    @click.option("--scope", multiple=True, metavar="PERMISSION", help="Ask for only this. Repeatable.")
    @click.option(
        "--port",
        type=click.IntRange(0, 65535),
        default=0,
        help="Where the browser comes back to; any free one.",
    )
    def login() -> None:
        """Sign in to a server, which later commands then call.

        It goes through the server's identity provider. Without one, or with --token, it takes a pasted token.
        """

    @click.command("logout")
    def logout() -> None:
        """Forget a stored login, and have its provider revoke it."""

    @click.command("whoami")
    def whoami() -> None:
        """Show who commands run as, where, and with which permissions."""

    def run(**given: Any) -> int:
        from capsmith.runtime.cli.account import run

        return run(word, click.get_current_context().obj, **given)

    found = {"login": login, "logout": logout, "whoami": whoami}[word]
    found.callback = run
    names = ("url", "profile") if word == "logout" else ("json", *options.CONNECTION)
    found.params += options.global_options(service, names, tenant={"hidden": False})
    return found
