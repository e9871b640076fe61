"""A module for each surface, whose context manager `drive` gives a function from a step to its answer."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from capsmith.verify.steps import Answer, Step

Driver: TypeAlias = Iterator[Callable[[Step], Answer]]
