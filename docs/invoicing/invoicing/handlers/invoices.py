import logging
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal

from invoicing_api.errors import InvalidInput
from invoicing_api.models import (
    Invoice,
    InvoicesExportInput,
    InvoicesFindInput,
    InvoicesFindOutput,
    InvoicesGetInput,
    InvoicesGetOutput,
    InvoicesListInput,
    InvoicesListOutput,
    InvoicesLoadInput,
    NewInvoice,
)
from sqlalchemy import select

from invoicing.books import AppContext, find_invoice
from invoicing.tables import InvoiceRow

logger = logging.getLogger(__name__)
CENT = Decimal("0.01")
LARGEST_TOTAL = Decimal("999999999.99")


def invoices_create(ctx: AppContext, request: NewInvoice) -> Invoice:
    total = (request.net * (1 + request.tax_rate)).quantize(CENT, ROUND_HALF_UP)
    if total > LARGEST_TOTAL:
        raise InvalidInput.at("net", f"With tax, an invoice can be for {LARGEST_TOTAL} at most")
    row = InvoiceRow(number=request.number, customer=request.customer, total=total, paid=Decimal("0.00"))
    ctx.scoped.add(row)  # A number that is taken fails the commit, in `around`.
    logger.info("issuing an invoice", extra={"invoice": row.number})
    return _shown(row)


def invoices_load(ctx: AppContext, request: InvoicesLoadInput) -> int:
    for done, invoice in enumerate(request.invoices, 1):
        invoices_create(ctx, invoice)
        ctx.progress(done, len(request.invoices), "Issuing")
    return len(request.invoices)


def invoices_get(ctx: AppContext, request: InvoicesGetInput) -> InvoicesGetOutput:
    row = find_invoice(ctx.scoped, request.number)
    # A caller who holds this tag gets 304. Only a payment changes an invoice.
    return InvoicesGetOutput(invoice=_shown(row), etag=f'"{row.paid}"')


def invoices_list(ctx: AppContext, request: InvoicesListInput) -> InvoicesListOutput:
    later = select(InvoiceRow).where(InvoiceRow.number > (request.cursor or "")).order_by(InvoiceRow.number)
    rows = ctx.scoped.scalars(later.limit(request.limit + 1)).all()
    items = [_shown(row) for row in rows[: request.limit]]
    return InvoicesListOutput(items=items, next_cursor=items[-1].number if len(rows) > len(items) else None)


def invoices_export(ctx: AppContext, request: InvoicesExportInput) -> Iterator[Invoice]:
    everything = select(InvoiceRow).order_by(InvoiceRow.number).execution_options(yield_per=500)
    for row in ctx.scoped.scalars(everything):
        yield _shown(row)


def invoices_find(ctx: AppContext, request: InvoicesFindInput) -> InvoicesFindOutput:
    return InvoicesFindOutput(location=f"/invoices/{request.number}")


def _shown(row: InvoiceRow) -> Invoice:
    return Invoice(number=row.number, customer=row.customer, total=row.total, paid=row.paid)
