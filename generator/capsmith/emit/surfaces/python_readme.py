"""The README of the customers' Python package. As a surface, it is written while the package is."""

from capsmith.emit.readme import readme
from capsmith.spec.model import Spec
from capsmith.spec.public import http_part

OVERLAY = "python-client"


def emit(spec: Spec) -> dict[str, str]:
    return {f"{OVERLAY}/README.md": readme(http_part(spec), "python")}
