"""A stored login's token, refreshed when it runs out."""

import math
import time
from dataclasses import replace
from typing import Any

from capsmith.runtime.cli.logins import Login, Logins
from capsmith.runtime.portable.errors import Unauthenticated
from capsmith.runtime.portable.oauth import Asker, RenewingToken, renewal_time
from capsmith.runtime.portable.transport import BlockingConnection
from capsmith.runtime.service import Service


class LoginToken(RenewingToken):
    """It reads the file each time, since another command may have refreshed or ended the login."""

    def __init__(self, service: Service, login: Login) -> None:
        super().__init__()
        self._logins = Logins(service)
        self._login = login
        profile = f" --profile {login.profile}"
        self._ended = f"Your login has ended. Run `{service.name} login{profile}`."

    async def _renew(self, client: Asker) -> tuple[str, float]:
        login = self._stored()
        if self._is_due(login):
            with self._logins.locked():
                if self._is_due(login := self._stored()):
                    grant = await _refresh(login, client)
                    if grant is None:
                        raise Unauthenticated(self._ended)
                    login = replace(login, token=grant["access_token"], grant=grant)
                    self._logins.save(login)
        return login.token, _renewal_time(login)

    def _stored(self) -> Login:
        login = self._logins.get(self._login.profile)
        if login is None or not login.is_for(self._login.url):
            raise Unauthenticated(self._ended)
        return login

    def _is_due(self, login: Login) -> bool:
        """A token that was handed out before is back because it grew old, or was refused."""
        if not (login.grant and login.grant["refresh_token"]):
            return False
        return login.token == self._token or time.time() >= _renewal_time(login)


async def _refresh(login: Login, client: Asker) -> dict[str, Any] | None:
    import asyncio

    from capsmith.runtime.cli.provider import refresh

    # The provider's library needs an event loop, and a blocking call has none.
    is_blocking = isinstance(client.connection, BlockingConnection)
    return asyncio.run(refresh(login)) if is_blocking else await refresh(login)


def _renewal_time(login: Login) -> float:
    if not (login.grant and login.grant["expires_at"]):
        return math.inf
    return renewal_time(login.grant["issued_at"], login.grant["expires_at"] - login.grant["issued_at"])
