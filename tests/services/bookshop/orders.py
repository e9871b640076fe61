from datetime import UTC, datetime
from uuid import uuid4

from bookshop_api.models import OrdersPlaceInput, OrdersPlaceOutput

from capsmith.runtime import Context

from .books import find


def orders_place(ctx: Context, request: OrdersPlaceInput) -> OrdersPlaceOutput:
    total = find(ctx, request.isbn).price_cents * request.quantity
    return OrdersPlaceOutput(id=uuid4(), total_cents=total, placed_at=datetime.now(UTC))
