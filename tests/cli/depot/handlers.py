"""The handlers of every group of spec.yaml."""

import itertools
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from depot_api.errors import ParcelLost


def parcel(number, note="Leave it with the neighbours if nobody answers the door."):
    return {
        "id": f"parcel-{number:03}-0123456789abcdef",
        "state": ["waiting", "shipped", "lost"][number % 3],
        "grams": number * 12_500,
        "note": note,
        "seen_at": datetime.now(UTC) - timedelta(hours=3, minutes=1),
        "shelf": "A7",
    }


def echo_fields(ctx, request):
    print("A handler may print.")
    return request.model_dump(mode="json", exclude_unset=True)


echo_names = echo_fields


def echo_secret(ctx, request):
    return len(request.password)


def echo_caller(ctx, request):
    return {"local": ctx.caller.local, "tenant": ctx.caller.tenant}


def parcels_list(ctx, request):
    start = int(request.cursor or 0)
    end = min(start + request.limit, 7)
    return {
        "items": [parcel(number) for number in range(start, end)],
        "next_cursor": str(end) if end < 7 else None,
    }


def parcels_report(ctx, request):
    return {
        "heaviest": parcel(7, request.note),
        "warnings": [request.note, "The scales are old."],
        "others": [parcel(1, request.note), parcel(2)],
        "by_shelf": {"top_left": {"width": 3}, request.note: {"width": 4, "height": 5}},
        "changes": f"@@ -1 +1 @@\n-before\n+{request.note}\n",
        "extra": {"raw_key": [{"deep": {"deeper": 123456}}], request.note: None},
    }


def parcels_find(ctx, request):
    if request.how == "lost":
        raise ParcelLost(last_seen=[parcel(2)])
    raise RuntimeError("the shelf fell over")


def parcels_remove(ctx, request):
    Path(f"removed-{request.id}").touch()


def parcels_scans_watch(ctx, request):
    try:
        for count in itertools.islice(itertools.count(1), request.times):
            yield {"count": count, "text": "two\nlines"}
            while request.gate and not Path(request.gate).exists():
                time.sleep(0.01)
        if request.fail:
            raise ParcelLost(last_seen=[])
    finally:
        Path("stream-closed").touch()


def files_copy(ctx, request):
    return request.file.model_copy(update={"name": request.rename or request.file.name})
