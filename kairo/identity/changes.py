"""The transaction of every change that a caller makes."""

from collections.abc import Iterator
from contextlib import contextmanager

from capsmith.runtime import Context
from kairo.identity.actors import Actor
from kairo.identity.tokens import holder_of_session
from kairo.installation import database_of
from kairo.logs.audit import Change, Origin, changing
from kairo_api.errors import Forbidden, Unauthenticated


@contextmanager
def change_by(ctx: Context) -> Iterator[Change]:
    """The caller was authorised before the wait for the write lock, and may have lost rights since.

    So their rights are read again under the lock. Whatever was checked against `ctx.caller` then still holds.
    """
    with changing(database_of(ctx), Origin.of(ctx)) as change:
        if isinstance(ctx.caller, Actor) and ctx.caller.session_id:
            current = holder_of_session(change, ctx.caller.session_id)
            if current is None:
                raise Unauthenticated("The token is no longer valid.")
            if not ctx.caller.permissions <= current.permissions:
                raise Forbidden("Your role changed during this call, so it changed nothing.")
        yield change
