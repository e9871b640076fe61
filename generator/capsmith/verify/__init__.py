"""Runs a spec's examples through every surface. In a test: `verify(writes=True).raise_if_failed()`."""

from typing import TYPE_CHECKING

from capsmith.runtime.portable.lazy import export_lazily

if TYPE_CHECKING:
    from capsmith.verify.report import SURFACES, CannotVerify, Failure, Report
    from capsmith.verify.run import verify

__all__ = ["SURFACES", "CannotVerify", "Failure", "Report", "verify"]

# Each surface's process imports this package, and has no use for the spec's loader.
export_lazily(__name__, {"report": ["SURFACES", "CannotVerify", "Failure", "Report"], "run": ["verify"]})
