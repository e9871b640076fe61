"""The files of share/ as a sync sees them. Needs no database, and parses nothing until asked."""

from collections.abc import Callable
from typing import Any, TypeVar

from capsmith.source.diagnostics import InvalidSource
from kairo.folder import fingerprint
from kairo_api import PERMISSIONS, ROLES
from kairo_api.errors import ShareInvalid

_T = TypeVar("_T")

LOADED_FILES = "loaded_files"  # The mark that holds the stamp of the last sync.
OWN_FOLDER = "own_folder"  # The mark of a database that has been synced from a user's folder.


def stamp() -> dict[str, Any]:
    """Changes whenever a sync would have work."""
    access = {role: sorted(permissions) for role, permissions in ROLES.items()}
    return {"files": or_share_invalid(fingerprint), "spec": [dict(PERMISSIONS), access]}


def or_share_invalid(read: Callable[[], _T]) -> _T:
    try:
        return read()
    except InvalidSource as error:
        from kairo.model_answers import file_diagnostics, first_error

        found = error.diagnostics
        raise ShareInvalid(first_error(found), diagnostics=file_diagnostics(found)) from error
