"""From KAIRO_DATABASE_URL, or its absence, to a database. No message repeats the URL."""

from pathlib import Path

from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from kairo.storage.database import Database
from kairo.storage.sqlite import Sqlite
from kairo_api.errors import DatabaseUnavailable

_FORMS = "postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:///PATH"


def default(folder: Path | None) -> Database:
    from platformdirs import user_data_path

    return Sqlite((folder or user_data_path("kairo", appauthor=False).absolute()) / "kairo.db")


def database_at(text: str) -> Database:
    """Connects to nothing yet."""
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise DatabaseUnavailable(f"KAIRO_DATABASE_URL is not a URL. Write {_FORMS}.") from None
    if url.get_backend_name() == "sqlite":
        if url.host or url.database in (None, "", ":memory:"):
            raise DatabaseUnavailable(
                "KAIRO_DATABASE_URL must name a file: sqlite:///relative.db or sqlite:////absolute.db."
            )
        return Sqlite(Path(url.database or "").expanduser().absolute())
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise DatabaseUnavailable(
            f"KAIRO_DATABASE_URL names a database that Kairo cannot use. Write {_FORMS}."
        )
    if "@" in (url.host or ""):
        raise DatabaseUnavailable("The password in KAIRO_DATABASE_URL has an @. Write it as %40.")
    try:
        from kairo.storage.postgres import Postgres
    except ImportError:
        raise DatabaseUnavailable("PostgreSQL needs its driver: pip install 'psycopg[binary]'.") from None
    return Postgres(url)
