"""The Cockpit: a web console that draws itself from the generated description of a service."""
