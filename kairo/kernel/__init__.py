"""The prompt kernel: validation, rendering and steps. It knows no storage, HTTP or file."""

from kairo.kernel.comparison import compare
from kairo.kernel.limits import TooLarge
from kairo.kernel.placeholders import InvalidValues, Placeholder
from kairo.kernel.prompt import NoOutputSchema, NotRenderable, NotRunnable, Prompt

__all__ = [
    "InvalidValues",
    "NoOutputSchema",
    "NotRenderable",
    "NotRunnable",
    "Placeholder",
    "Prompt",
    "TooLarge",
    "compare",
]
