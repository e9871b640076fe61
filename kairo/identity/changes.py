"""The transaction of every change that a caller makes."""

from collections.abc import Iterator
from contextlib import contextmanager

from capsmith.runtime import Context
from kairo.idempotency import keyed_transaction
from kairo.identity.actors import Actor
from kairo.identity.single_sign_on import holder_of_identity
from kairo.identity.tokens import holder_of_session
from kairo.installation import database_of
from kairo.logs.audit import Change, Origin, changing
from kairo_api.errors import Forbidden, Unauthenticated


@contextmanager
def change_by(ctx: Context) -> Iterator[Change]:
    """The caller was authorised before the wait for the write lock, and may have lost rights since.

    So their rights are read again under the lock. Whatever was checked against `ctx.caller` then still holds.
    """
    with changing(database_of(ctx), Origin.of(ctx), keyed_transaction.get()) as change:
        if isinstance(caller := ctx.caller, Actor) and not caller.local:
            current = (
                holder_of_identity(change, caller.identity, caller.tenant)
                if caller.identity
                else holder_of_session(change, caller.session_id or "")
            )
            if current is None or current.id != caller.id:
                raise Unauthenticated("The token is no longer valid.")
            if not caller.permissions <= current.permissions:
                raise Forbidden("Your role changed during this call, so it changed nothing.")
        yield change
    ctx.scoped = change  # Where the answer to a call with an idempotency key is saved.
