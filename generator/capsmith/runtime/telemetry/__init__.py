"""OpenTelemetry, through its API alone. Until a program configures an SDK, none of it is imported."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from capsmith.runtime.service import Service
from capsmith.runtime.telemetry.environment import inherited_context

if TYPE_CHECKING:
    from capsmith.runtime.telemetry.spans import Telemetry

__all__ = ["find_telemetry", "inherited_context"]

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
