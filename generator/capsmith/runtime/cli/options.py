"""The global options, which are accepted before the group and after the command."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from capsmith.runtime.service import Service

if TYPE_CHECKING:
    from capsmith.runtime.handlers import Handlers

CONNECTION = ("url", "token", "tenant", "profile")
ALL = ("json", "jq", "input", "output", "null", "all", "yes", "dry-run", "idempotency-key", *CONNECTION)


class Invocation:
    """One run of the program, with the global options that have been read so far."""

    json = all = yes = dry_run = False
    jq: str | None = None
    idempotency_key: str | None = None
    url: str | None = None
    token: str | None = None
    tenant: str | None = None
    profile: str | None = None
    input: str | None = None
    output: str | None = None
    null: tuple[str, ...] = ()

    def __init__(self, service: Service, handlers: "Handlers | None") -> None:
        self.service = service
        self.handlers = handlers


class GlobalOption(click.Option):
    """Stores its value in the `Invocation`, wherever on the line it stands."""


def global_options(service: Service, names: Iterable[str], **overrides: dict[str, Any]) -> list[GlobalOption]:
    prefix = service.env_prefix
    declared: dict[str, dict[str, Any]] = {
        "json": {"is_flag": True, "help": "Print JSON, as in a pipe; errors too."},
        "jq": {"metavar": "FILTER", "help": "Print what this jq filter makes of the answer."},
        "input": {
            "metavar": "FILE",
            "type": click.Path(readable=False),
            "help": "The whole input, as JSON or YAML; - is standard input.",
        },
        "output": {"metavar": "FILE", "type": click.Path(readable=False), "help": "Save the answer there."},
        "null": {"metavar": "FLAG", "multiple": True, "help": "Set that flag's field to null."},
        "all": {"is_flag": True, "help": "Fetch every page."},
        "yes": {"is_flag": True, "help": "Do not ask before destroying something."},
        "dry-run": {"is_flag": True, "help": "Print the request, with secrets masked, and send nothing."},
        "idempotency-key": {
            "metavar": "KEY",
            "help": "Commands with the same key run once.",
            "hidden": not service.idempotent,
        },
        "url": {"metavar": "URL", "help": f"Call this server. [env: {prefix}_URL]"},
        "token": {"metavar": "TOKEN", "help": f"Act as its holder; - asks. [env: {prefix}_TOKEN]"},
        "tenant": {
            "metavar": "ID",
            "help": "Act for this tenant: one of your login's, or any as the local operator.",
            "hidden": service.handlers is None,
        },
        "profile": {"metavar": "NAME", "help": f"Use this login; `local` is none. [env: {prefix}_PROFILE]"},
    }
    return [
        GlobalOption(
            [f"--{name}"], expose_value=False, callback=_store, **declared[name] | overrides.get(name, {})
        )
        for name in names
    ]


def _store(ctx: click.Context, option: click.Parameter, value: Any) -> None:
    # Often an unset shell variable. Taken for absent, it would run the command as the local operator.
    if isinstance(value, str) and not value.strip():
        raise click.BadParameter("it is empty.")
    if value:
        name = str(option.name)
        setattr(ctx.obj, name, (*ctx.obj.null, *value) if name == "null" else value)
