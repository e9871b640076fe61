"""Kairo's prompts, features and settings, in the application's own process."""

from kairo_sdk.call import Call
from kairo_sdk.client import AsyncKairo, Kairo
from kairo_sdk.errors import KairoError

__all__ = ["AsyncKairo", "Call", "Kairo", "KairoError"]
