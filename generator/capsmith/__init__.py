"""Capsmith derives every surface of a service from one YAML spec."""
