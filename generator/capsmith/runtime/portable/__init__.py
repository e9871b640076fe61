"""The part of the runtime that is copied, unchanged, into every generated package as `_core`.

It lets a client stand alone, so it may import only pydantic, httpx2 and the standard library.
"""
