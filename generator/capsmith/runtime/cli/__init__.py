"""A service's command line. Help and completion load neither pydantic nor asyncio."""

from capsmith.runtime.cli.main import run

__all__ = ["run"]
