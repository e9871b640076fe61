"""Wheels that carry Capsmith, or its runtime alone.

No package index has Capsmith, and its name there is not ours. So no wheel requires it by name: each one
carries what it needs. A project's build imports this package from the wheel in `vendor/`, before any library
is installed.
"""
