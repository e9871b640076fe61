"""The Cockpit: a web console that draws itself from the generated description of a service."""

from capsmith.runtime.cockpit.routes import add_routes

__all__ = ["add_routes"]
