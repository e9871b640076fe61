"""Turns an OpenAPI document into the text of a spec."""

from capsmith.importer.conversion import Imported, convert, import_openapi
from capsmith.importer.document import Document
from capsmith.importer.stable_names import Earlier

__all__ = ["Document", "Earlier", "Imported", "convert", "import_openapi"]
