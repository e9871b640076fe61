"""The files of share/ as a sync sees them. Needs no database, and parses nothing until asked."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from capsmith.source.diagnostics import InvalidSource
from kairo.folder import fingerprint
from kairo_api import PERMISSIONS, ROLES
from kairo_api.errors import ShareInvalid

if TYPE_CHECKING:
    from kairo.declarations import Declarations

LOADED_FILES = "loaded_files"  # The mark that holds the stamp of the last sync.
OWN_FOLDER = "own_folder"  # The mark of a database that has been synced from a user's folder.


def stamp() -> dict[str, Any]:
    """Changes whenever a sync would have work. Take it before reading the files, which may be edited."""
    access = {role: sorted(permissions) for role, permissions in ROLES.items()}
    return {
        "files": _reporting(fingerprint),
        "spec": [dict(PERMISSIONS), access],
    }


def read_files(*, strictly: bool = False) -> "Declarations":
    from kairo.declarations import check_declarations, read_declarations

    files: Declarations = _reporting(check_declarations if strictly else read_declarations)
    return files


def _reporting(read: Callable[[], Any]) -> Any:
    try:
        return read()
    except InvalidSource as error:
        from kairo.model_answers import file_diagnostics, first_error

        detail = first_error(error.diagnostics)
        raise ShareInvalid(detail, diagnostics=file_diagnostics(error.diagnostics)) from error
