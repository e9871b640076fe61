"""Turns an OpenAPI document into the text of a spec."""

from capsmith.importer.conversion import Imported, import_openapi

__all__ = ["Imported", "import_openapi"]
