import hmac

from invoicing_api.errors import BadSignature
from invoicing_api.models import PaymentsReceiveInput

from invoicing.books import AppContext, find_invoice
from invoicing.tables import InvoiceRow, PaymentRow


def payments_receive(ctx: AppContext, request: PaymentsReceiveInput) -> None:
    secret = ctx.state.bank_secret
    expected = secret and hmac.digest(secret.encode(), ctx.raw_body, "sha256").hex()
    if not expected or not hmac.compare_digest(expected.encode(), request.signature.encode()):
        raise BadSignature()
    invoice = find_invoice(ctx.scoped, request.invoice)
    if ctx.scoped.get(PaymentRow, request.reference) is None:  # A bank may deliver twice.
        ctx.scoped.add(PaymentRow(reference=request.reference, invoice=invoice.number, amount=request.amount))
        invoice.paid = InvoiceRow.paid + request.amount  # Added by the database, so no payment is lost.
