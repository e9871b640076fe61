"""What `login` stores: one file for each profile, which only the user can read."""

import glob
import json
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import click

from capsmith.runtime.service import Service, SetupError

DEFAULT = "default"
LOCAL = "local"  # The profile that stands for no login.

_LOCK_SECONDS = 60


@dataclass(frozen=True)
class Login:
    profile: str
    url: str
    token: str = field(repr=False)
    tenant: str | None = None
    # For a provider's token: its expiry, and what refreshes and revokes it. A pasted token has none.
    grant: dict[str, Any] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        times = (self.grant["issued_at"], self.grant["expires_at"] or 0) if self.grant else ()
        if not (type(self.url) is type(self.token) is str and all(type(at) in (int, float) for at in times)):
            raise TypeError("a login has a URL, a token and times in seconds")

    def is_for(self, url: str) -> bool:
        return self.url == url.rstrip("/")


def profile_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", text):
        raise click.UsageError(f"A profile's name is letters, digits and . _ -, but {text!r} is not.")
    return text.lower()  # Some file systems would not tell the difference.


class Logins:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._folder = Path(click.get_app_dir(service.name), "logins")

    def get(self, profile: str) -> Login | None:
        path = self._folder / f"{profile}.json"
        try:
            return Login(profile, **json.loads(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError, PermissionError):  # A container may have no home.
            return None
        except (ValueError, TypeError, KeyError):
            raise SetupError(f"{path} is damaged: delete it, and run `{self._service.name} login`") from None

    def profiles(self) -> list[str]:
        """The default comes first."""
        names = [name.removesuffix(".json") for name in glob.glob("*.json", root_dir=self._folder)]
        return sorted(names, key=lambda name: (name != DEFAULT, name))

    def find(self, url: str) -> Login | None:
        logins = filter(None, map(self.get, self.profiles()))
        return next((login for login in logins if login.is_for(url)), None)

    def save(self, login: Login) -> None:
        import tempfile

        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        stored = {key: value for key, value in asdict(login).items() if key != "profile"}
        # It is private from the start, and whole once it has its name.
        with tempfile.NamedTemporaryFile("w", dir=self._folder, delete=False) as file:
            json.dump(stored, file, indent=2)
        os.replace(file.name, self._folder / f"{login.profile}.json")

    def remove(self, profile: str) -> None:
        (self._folder / f"{profile}.json").unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against other commands. A provider may end the whole login if a refresh token is used twice."""
        import sqlite3  # The one file lock that the standard library has on every system.

        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        (path := self._folder / "lock").touch(0o600)
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            yield
