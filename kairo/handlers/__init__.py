"""Kairo's handlers, one module for each group of capabilities, and the hooks round every call.

The hooks import storage only when they need it: a local `models` command has no database.
"""

import atexit
import gc
import logging
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from capsmith.runtime import Caller, Context, Launch, Outcome, SetupError
from kairo.folder import own_folder
from kairo.installation import Installation, installation_of
from kairo_api.errors import ApiError, Unauthenticated

logger = logging.getLogger("kairo")


@contextmanager
def lifespan(launch: Launch, scratch: Path | None = None) -> Iterator[Installation]:
    own_folder()  # Refuses an empty variable, whether or not this command reads the files.
    if launch.mode == "cli":
        # All is closed below, and taking SQLAlchemy's classes apart at exit is a tenth of a command's time.
        atexit.register(gc.freeze)
    with closing(Installation(scratch)) as installation, ExitStack() as background:
        if launch.mode == "serve":
            from kairo.logs.retention import enforcing_retention

            try:
                installation.prepare(serving=True)
                installation.model_files.preload()
                if launch.url:
                    _welcome(installation, launch.url)
            except ApiError as error:
                raise SetupError(str(error.__cause__ or error.detail)) from None
            background.enter_context(enforcing_retention(installation.database))
        yield installation


@contextmanager
def scratch_lifespan(launch: Launch) -> Iterator[Installation]:
    with (
        tempfile.TemporaryDirectory(prefix="kairo-verify-") as folder,
        lifespan(launch, Path(folder)) as state,
    ):
        yield state


def _welcome(installation: Installation, url: str) -> None:
    from kairo.identity.links import first_link, note_server

    note_server(installation.database, url)
    if not installation.configured and (link := first_link(installation.database, url)):
        # Printed, not logged: a log is kept and shipped, and this is for the person at the terminal.
        print(
            f"Sign in to the Cockpit with this link. It works once, within an hour:\n  {link}",
            file=sys.stderr,
        )


def authenticate(installation: Installation, token: str) -> Caller | None:
    from kairo.identity.tokens import holder_of, suspended_tenant_of

    holder = holder_of(installation.database, token)
    if holder is None and (tenant := suspended_tenant_of(installation.database, token)):
        raise Unauthenticated(
            f"The tenant {tenant} is suspended. This token works again once a portal admin resumes it."
        )
    return holder


def caller_from_claims(
    installation: Installation, claims: Mapping[str, Any], tenant: str | None
) -> Caller | None:
    from kairo.identity.single_sign_on import holder_of_claims

    return holder_of_claims(installation.database, claims, tenant)


def ready(installation: Installation) -> bool:
    """Whether the database takes a write, as a render needs for its log."""
    from kairo.storage.marks import probe

    try:
        probe(installation.database)
    except ApiError:
        return False
    return True


def observe(ctx: Context, outcome: Outcome) -> None:
    """Audit each denial. Changes and renders write their own records, which say more."""
    if outcome.denied:
        try:
            installation_of(ctx).logs.denied(ctx, outcome)
        except ApiError as error:
            logger.error("A denial of %s could not be audited: %s", ctx.capability, error.detail)
