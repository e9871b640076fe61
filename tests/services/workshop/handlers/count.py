import itertools
from collections.abc import AsyncIterator, Generator
from contextlib import closing

from workshop_api import models
from workshop_api.errors import TooHot

from capsmith.runtime import Context


def count_events(ctx: Context, request: models.CountEventsInput | models.CountLinesInput) -> Generator[int]:
    ctx.state.running += 1
    try:
        for number in itertools.count() if request.to is None else range(request.to):
            if number == request.fail_at:
                raise TooHot(degrees=number)
            yield number
    finally:
        ctx.state.running -= 1


async def count_lines(ctx: Context, request: models.CountLinesInput) -> AsyncIterator[models.Square]:
    with closing(count_events(ctx, request)) as numbers:
        for number in numbers:
            yield models.Square(side=number)


async def count_running(ctx: Context, request: models.CountRunningInput) -> int:
    return int(ctx.state.running)


def count_pages_list(ctx: Context, request: models.CountPagesListInput) -> models.CountPagesListOutput:
    start = int(request.cursor or 0)
    end = min(start + request.limit, request.to)
    items = [models.Square(side=number) for number in range(start, end)]
    return models.CountPagesListOutput(items=items, next_cursor=str(end) if end < request.to else None)
