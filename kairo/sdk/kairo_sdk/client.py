"""`Kairo` and `AsyncKairo`."""

import asyncio
import json
import os
import weakref
from collections.abc import Mapping
from time import time
from typing import Any, Self

from pydantic_core import from_json, to_json

from kairo import kernel
from kairo.evaluation.features import is_on
from kairo.evaluation.settings import value_for
from kairo.kernel.results import Rendered
from kairo_sdk import background, errors
from kairo_sdk.call import Call
from kairo_sdk.files import Files
from kairo_sdk.server import Server
from kairo_sdk.state import Outcome, Plan, State

_NO_DEFAULT: Any = object()
_NO_VALUES: Mapping[str, Any] = {}
_MISSING: dict[str, tuple[type[errors.KairoError], str]] = {
    "features": (errors.FeatureNotFound, "No feature has the key {!r}."),
    "settings": (errors.ConfigNotFound, "{} has no value."),
}


class Kairo:
    """Answers from memory, and refreshes in the background. Make one, and share it between threads.

    `url` and `token` default to KAIRO_URL and KAIRO_TOKEN. `snapshot` is a file that keeps the last good
    state for the next start.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        snapshot: str | os.PathLike[str] | None = None,
    ) -> None:
        url = os.environ.get("KAIRO_URL", "") if url is None else url
        token = os.environ.get("KAIRO_TOKEN", "") if token is None else token
        server = Server(url.strip(), token.strip())
        files = None if snapshot is None else Files(snapshot, server.fingerprint)
        self._background = background.Background(server, files)
        self._refresher, self._reporter = self._background.refresher, self._background.reporter
        weakref.finalize(self, self._background.stop)

    def render(
        self,
        key: str,
        values: Mapping[str, Any] | None = None,
        *,
        label: str | None = None,
        tenant: str | None = None,
        subject: str | None = None,
    ) -> Call:
        """What `prompts.render` gives. Raises a `KairoError` with the same `code` where that fails."""
        state = self._refresher.state or self._refresher.require()
        started = time()
        plan = state.plans.get((key, label, tenant)) or self._plan(state, key, label, tenant, started)
        if plan.rollout and subject is not None:
            plan = state.side(plan, str(subject))
        values = values or _NO_VALUES
        rendered = plan.shortcut(values, plan.context) or self._render(plan, values, started)
        self._reporter.add(plan.outcome, started)
        return Call(plan, rendered)

    def feature(
        self, key: str, *, tenant: str | None = None, subject: str | None = None, default: bool = _NO_DEFAULT
    ) -> bool:
        """Whether it is on. `default` answers if it is not declared, or if there is no state yet."""
        found = self._find("features", key, tenant, required=default is _NO_DEFAULT)
        if found is None:
            return default
        switch, tenant = found
        return is_on(key, switch, None if subject is None else str(subject), tenant)

    def setting(
        self, key: str, *, tenant: str | None = None, subject: str | None = None, default: Any = _NO_DEFAULT
    ) -> Any:
        """The value that applies. `default` answers if there is none, or no state yet."""
        found = self._find("settings", key, tenant, required=default is _NO_DEFAULT)
        if found is None:
            return default
        text, tenant = found
        return value_for(key, json.loads(text), None if subject is None else str(subject), tenant)[0]

    def wait_until_fresh(self, timeout: float = 2) -> bool:
        """Wait for the first poll, and say whether the server answers. For a script that has a snapshot."""
        return self._refresher.is_fresh(timeout)

    def flush(self) -> bool:
        """Send the renders so far to the execution log, and say whether they arrived."""
        return self._reporter.send()

    def close(self) -> None:
        """Flush, for two seconds at most, and stop the threads. This also happens at exit."""
        background.close(self._background)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _find(
        self, part: str, key: str, tenant: str | None, *, required: bool
    ) -> tuple[Any, str | None] | None:
        """What is stored for a feature or a setting, and the tenant that the call is for."""
        missing, message = _MISSING[part]
        try:
            state = self._refresher.require()
            tenant = state.tenant(tenant)
            values = state.values(part, tenant)
            if key not in values:
                raise missing(message.format(key))
        except (missing, errors.Unavailable):
            if required:
                raise
            return None
        return values[key], tenant

    def _plan(self, state: State, key: str, label: str | None, tenant: str | None, started: float) -> Plan:
        try:
            return state.plan(key, label, tenant)
        except (errors.PromptNotFound, errors.LabelNotFound, errors.PromptArchived) as error:
            printable = "".join(filter(str.isprintable, str(key)[:200])) or "?"
            self._reporter.add(Outcome(printable, state.tenant(tenant), error=error.code), started)
            raise

    def _render(self, plan: Plan, values: Mapping[str, Any], started: float) -> Rendered:
        error: errors.KairoError
        try:
            # As a request would carry them: a tuple is a list, a date is text, a vendor's message an object.
            sent = from_json(to_json(dict(values), exclude_none=True), allow_inf_nan=False)
        except ValueError as failure:
            raise errors.InvalidInput(
                f"The values must be JSON, which has no NaN or infinity: {failure}"
            ) from None
        try:
            return plan.prompt.render(sent, plan.context)
        except kernel.InvalidValues as invalid:
            error = errors.PlaceholderValidationFailed(str(invalid))
            vars(error).update(vars(invalid))
        except kernel.TooLarge as failure:
            error = errors.RenderTooLarge(str(failure))
        except kernel.NotRenderable as failure:
            error = errors.ModeNotImplemented(str(failure))
        self._reporter.add(plan.outcome._replace(error=error.code), started)
        raise error


class AsyncKairo:
    """The same for asyncio. Where a first call has to wait, the event loop goes on."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        snapshot: str | os.PathLike[str] | None = None,
    ) -> None:
        self._kairo = Kairo(url, token, snapshot)

    async def render(
        self,
        key: str,
        values: Mapping[str, Any] | None = None,
        *,
        label: str | None = None,
        tenant: str | None = None,
        subject: str | None = None,
    ) -> Call:
        return (await self._ready()).render(key, values, label=label, tenant=tenant, subject=subject)

    async def feature(
        self, key: str, *, tenant: str | None = None, subject: str | None = None, default: bool = _NO_DEFAULT
    ) -> bool:
        return (await self._ready()).feature(key, tenant=tenant, subject=subject, default=default)

    async def setting(
        self, key: str, *, tenant: str | None = None, subject: str | None = None, default: Any = _NO_DEFAULT
    ) -> Any:
        return (await self._ready()).setting(key, tenant=tenant, subject=subject, default=default)

    async def wait_until_fresh(self, timeout: float = 2) -> bool:
        return await asyncio.to_thread(self._kairo.wait_until_fresh, timeout)

    async def flush(self) -> bool:
        return await asyncio.to_thread(self._kairo.flush)

    async def close(self) -> None:
        await asyncio.to_thread(self._kairo.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _ready(self) -> Kairo:
        # Not in a thread: each of a thousand first calls would take one from the loop's pool.
        while patience := self._kairo._refresher.patience():
            await asyncio.sleep(min(patience, 0.01))
        return self._kairo
