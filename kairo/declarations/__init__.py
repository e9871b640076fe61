"""Reads and checks all of share/, without a database."""

from kairo.declarations.loader import Declarations, check_declarations, read_declarations

__all__ = ["Declarations", "check_declarations", "read_declarations"]
