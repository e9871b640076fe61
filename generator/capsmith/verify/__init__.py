"""Runs a spec's examples through every surface. In a test: `verify(writes=True).raise_if_failed()`."""

from capsmith.verify.report import SURFACES, CannotVerify, Failure, Report
from capsmith.verify.run import verify

__all__ = ["SURFACES", "CannotVerify", "Failure", "Report", "verify"]
