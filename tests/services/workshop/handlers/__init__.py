from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from workshop_api.models import File


@dataclass
class Bench:
    files: dict[str, File] = field(default_factory=dict)
    running: int = 0


@asynccontextmanager
async def lifespan() -> AsyncIterator[Bench]:
    yield Bench()
