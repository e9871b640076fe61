"""Logging: one record for each call, which holds no input, output or URL, and the handlers' own records."""

import json
import logging
import os
import sys
import threading
import time
from contextlib import suppress
from functools import lru_cache
from typing import Any

from capsmith.runtime.context import Context, Outcome
from capsmith.runtime.portable.credentials import HIDDEN
from capsmith.runtime.runs import current_run
from capsmith.runtime.secrets import hide
from capsmith.runtime.service import Service, SetupError
from capsmith.source.diagnostics import printable

logger = logging.getLogger("capsmith")

_LEVELS = {
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warning": logging.WARNING,
    "error": logging.ERROR,
    "off": logging.CRITICAL + 1,
}
# What a record has without any `extra`. uvicorn adds a copy of its message in colour.
_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime", "fields", "color_message"}
_CALL = ("request_id", "capability")
_NO_SECRET = {*_BUILT_IN, *_CALL} - {"fields"}
# A pipe that several workers share keeps a write of this size in one piece.
_WHOLE_WRITE = 4096
_json_line = json.JSONEncoder(default=str, skipkeys=True).encode


def log_call(ctx: Context, outcome: Outcome, cause: str | None) -> None:
    level = logging.INFO if cause is None else logging.ERROR
    if not logger.isEnabledFor(level):
        return None
    fields = {
        "request_id": ctx.request_id,
        "surface": ctx.surface,
        "capability": ctx.capability,
        "subject": ctx.caller.subject,
        "tenant": ctx.caller.tenant,
        "status": outcome.status,
        "code": outcome.code,
        "duration_ms": round(outcome.duration * 1000, 2),
    }
    match logger.root.handlers:
        case [_StandardError(formatter=JsonLines()) as handler] if cause is None and _is_untouched(logger):
            # Making and routing a record would cost a third of a small call, and nobody else would see it.
            return handler.write(_json_line(_head(time.time(), "info", logger.name, "call") | fields))
    message = "call" if cause is None else f"{ctx.capability} failed\n{cause}"
    logger.log(level, "%s", message, extra={"fields": fields})


def _is_untouched(one: logging.Logger) -> bool:
    return one.propagate and not one.handlers and not one.filters


def _add_call(record: logging.LogRecord) -> bool:
    """Gives each record `request_id` and `capability`, or None for them, so that any format can name them."""
    run, given = current_run.get(), _given_fields(record)
    for name in _CALL:
        vars(record).setdefault(name, given.get(name, run and getattr(run.ctx, name)))
    if run and record.name != logger.name and (secrets := run.secrets()):
        _redact(record, secrets)
    return True


def _redact(record: logging.LogRecord, secrets: list[str]) -> None:
    """In the record itself, since a handler that sends it elsewhere uses no formatter of ours."""
    try:
        message = record.getMessage()
    except Exception:  # Reporting a wrong format, `logging` would print its arguments.
        record.msg, record.args = (message := f"{record.msg} % {record.args!r}"), ()
    if (hidden := hide(message, secrets)) != message:
        record.msg, record.args = hidden, ()
    if record.exc_info:
        trace = logging.Formatter().formatException(record.exc_info)
        if (hidden := hide(trace, secrets)) != trace:
            record.exc_info, record.exc_text = None, hidden
    for name in vars(record).keys() - _NO_SECRET:
        try:
            value = json.loads(_json_line(vars(record)[name]))
        except Exception:  # Logging must not fail the call.
            value = vars(record)[name] = HIDDEN
        if (hidden := hide(value, secrets)) != value:
            vars(record)[name] = hidden


def _given_fields(record: logging.LogRecord) -> dict[str, Any]:
    fields = getattr(record, "fields", None)
    return fields if isinstance(fields, dict) else {}


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    """The call's, and whatever was given as `extra`."""
    return {
        name: value for name, value in vars(record).items() if name not in _BUILT_IN and value is not None
    } | _given_fields(record)


def _head(created: float, level: str, name: str, message: str) -> dict[str, Any]:
    seconds, milliseconds = divmod(int(created * 1000), 1000)
    return {"time": f"{_utc(seconds)}.{milliseconds:03}Z", "level": level, "logger": name, "message": message}


@lru_cache(maxsize=1)
def _utc(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = _head(record.created, record.levelname.lower(), record.name, record.getMessage())
        if trace := record.exc_text or (record.exc_info and self.formatException(record.exc_info)):
            line["exception"] = trace
        return _json_line(line | _fields(record) | line)


class PlainLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = [f"{key}={value}" for key, value in _fields(record).items() if value is not None]
        first, *rest = super().format(record).splitlines() or [""]
        return printable("\n".join([" ".join([f"{record.levelname.lower()}: {first}", *fields]), *rest]))


class _StandardError(logging.StreamHandler[Any]):
    def __init__(self) -> None:
        super().__init__()
        self._start_afresh()
        # A forked child would repeat the held lines, or wait for the lock for ever.
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._start_afresh)

    def _start_afresh(self) -> None:
        self._held, self._writing = "", threading.RLock()

    @property
    def stream(self) -> Any:
        """Whatever it is by now: a progress bar stands in for it, to keep lines above itself."""
        return sys.stderr

    @stream.setter
    def stream(self, stream: Any) -> None:
        pass

    def write(self, line: str) -> None:
        """The lines of one turn of the event loop go out together, ahead of the answers gathered in it."""
        with self._writing:
            if len(self._held) + len(line) >= _WHOLE_WRITE:
                self.flush()
            first, self._held = not self._held, f"{self._held}{line}\n"
        if first:
            import asyncio  # A command that calls a server never needs it.

            try:
                asyncio.get_running_loop().call_soon(self.flush)
            except RuntimeError:  # This is a handler's thread.
                self.flush()

    def emit(self, record: logging.LogRecord) -> None:
        self.flush()
        super().emit(record)

    def flush(self) -> None:
        # As with any record, a full disk or a closed pipe must not fail the call.
        with self._writing, suppress(OSError, ValueError):
            held, self._held = self._held, ""
            sys.stderr.write(held)
            sys.stderr.flush()


def configure_logging(service: Service, default_level: str, *, structured: bool | None = None) -> None:
    """Send all logging to standard error: as JSON lines, unless a person is reading."""
    level = _level(service, default_level)
    if structured is None:
        structured = not sys.stderr.isatty()
    handler = _StandardError()
    handler.setFormatter(JsonLines() if structured else PlainLines())
    root = logging.getLogger()
    # Handlers that send elsewhere, such as OpenTelemetry's, stay.
    for earlier in [one for one in root.handlers if type(one) in (logging.StreamHandler, _StandardError)]:
        root.removeHandler(earlier)
    root.addHandler(handler)
    filter_handlers()
    # `debug` is for the service's own code: what libraries log there may hold secrets.
    root.setLevel(max(logging.INFO, level))
    if level == logging.DEBUG:
        _set_own_level(service, level)
    # At INFO these log URLs and messages, which may hold secrets.
    for library in ("httpx2", "httpcore2", "mcp"):
        logging.getLogger(library).setLevel(max(logging.WARNING, level))
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # Its warnings are the caller's 400.


def ensure_logging(service: Service) -> None:
    """Under any ASGI server. Logging that the program has set up itself keeps its handlers and formats."""
    root = logging.getLogger()
    if not root.handlers and not logger.handlers:
        configure_logging(service, "warning")
    elif service.setting("LOG") and not any(isinstance(one, _StandardError) for one in root.handlers):
        _set_own_level(service, _level(service, "warning"))
    filter_handlers()


def filter_handlers() -> None:
    """Whatever handlers there are by now get each record with its call, and without its secrets."""
    for handler in (*logger.root.handlers, *logger.handlers):
        handler.addFilter(_add_call)


def _level(service: Service, default: str) -> int:
    level = (service.setting("LOG") or default).lower()
    if level not in _LEVELS:
        raise SetupError(f"{service.env_prefix}_LOG must be one of: {', '.join(_LEVELS)}")
    return _LEVELS[level]


def _set_own_level(service: Service, level: int) -> None:
    logger.setLevel(level)
    if service.handlers:
        logging.getLogger(service.handlers.partition(".")[0]).setLevel(level)
