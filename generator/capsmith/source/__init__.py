"""Files that people write: YAML with positions, and diagnostics that point into it.

Build time, the runtime and services may all import this package; it imports none of them.
"""
