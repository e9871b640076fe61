"""One record for each call, the same on every surface. Inputs, outputs and URLs are never in it."""

import json
import logging
import sys
import time
from typing import Any

from capsmith.runtime.context import Context, Outcome
from capsmith.runtime.service import Service, SetupError
from capsmith.source.diagnostics import printable

logger = logging.getLogger("capsmith")

_LEVELS = {
    "info": logging.INFO,
    "warning": logging.WARNING,
    "error": logging.ERROR,
    "off": logging.CRITICAL + 1,
}


def log_call(ctx: Context, outcome: Outcome, cause: str | None) -> None:
    level = logging.INFO if cause is None else logging.ERROR
    if not logger.isEnabledFor(level):
        return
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
    message = "call" if cause is None else f"{ctx.capability} failed\n{cause}"
    logger.log(level, "%s", message, extra={"fields": fields})


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created))
            + f".{int(record.msecs):03}Z",
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class PlainLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = [
            f"{key}={value}" for key, value in getattr(record, "fields", {}).items() if value is not None
        ]
        first, *rest = super().format(record).splitlines() or [""]
        return printable("\n".join([" ".join([f"{record.levelname.lower()}: {first}", *fields]), *rest]))


def configure_logging(service: Service, default_level: str, *, structured: bool | None = None) -> None:
    """Send all logging to standard error: as JSON lines, unless a person is reading."""
    level = (service.setting("LOG") or default_level).lower()
    if level not in _LEVELS:
        raise SetupError(f"{service.env_prefix}_LOG must be one of: {', '.join(_LEVELS)}")
    if structured is None:
        structured = not sys.stderr.isatty()
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if structured else PlainLines())
    logging.basicConfig(level=_LEVELS[level], handlers=[handler], force=True)
    # At INFO these log URLs and messages, which may hold secrets.
    for library in ("httpx2", "httpcore2", "mcp"):
        logging.getLogger(library).setLevel(max(logging.WARNING, _LEVELS[level]))
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # Its warnings are the caller's 400.
