from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from invoicing_api.errors import AlreadyExists
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from capsmith.runtime import nonempty_env
from invoicing.books import AppContext, Books, open_books


def lifespan() -> AbstractContextManager[Books]:
    return open_books(Path(nonempty_env("INVOICING_DATA") or "data"), nonempty_env("INVOICING_BANK_SECRET"))


@contextmanager
def scratch_lifespan() -> Iterator[Books]:
    with TemporaryDirectory() as folder, open_books(Path(folder)) as books:
        yield books


@contextmanager
def around(ctx: AppContext, request: object) -> Iterator[Session]:
    """One transaction for each call. Only a call that writes commits."""
    try:
        with Session(ctx.state.engine) as session:
            yield session
            if ctx.effect != "read":
                session.commit()
    except IntegrityError:
        raise AlreadyExists() from None
