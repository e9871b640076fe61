"""OpenTelemetry, through its API alone. Until a program configures an SDK, none of it is imported."""

import os
import re
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from capsmith.runtime.service import Service

if TYPE_CHECKING:
    from capsmith.runtime.telemetry.spans import Telemetry

# Each signal's module in the API, its provider, and the variable that can name one.
_SIGNALS = (
    ("opentelemetry.trace", "get_tracer_provider", "OTEL_PYTHON_TRACER_PROVIDER"),
    ("opentelemetry.metrics", "get_meter_provider", "OTEL_PYTHON_METER_PROVIDER"),
)


def find_telemetry(service: Service) -> "Telemetry | None":
    for module, getter, variable in _SIGNALS:
        if module in sys.modules or variable in os.environ:
            provider = getattr(import_module(module), getter)()
            if not type(provider).__module__.startswith(module):  # The API's own providers do nothing.
                from capsmith.runtime.telemetry.spans import Telemetry

                return Telemetry(service)
    return None


def inherited_context() -> dict[str, str]:
    """What the parent process, such as a CI job, passed on in `TRACEPARENT` and its like."""
    values = {
        name: os.environ.get(name.upper(), "").strip() for name in ("traceparent", "tracestate", "baggage")
    }
    return {name: value for name, value in values.items() if re.fullmatch("[ -~]+", value)}
