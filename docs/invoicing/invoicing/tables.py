from decimal import Decimal

from sqlalchemy import BigInteger, Dialect, ForeignKey, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Cents(TypeDecorator[Decimal]):
    """SQLite would keep a `Numeric` as a float."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> int | None:
        return None if value is None else int(value.scaleb(2))

    def process_result_value(self, value: int | None, dialect: Dialect) -> Decimal | None:
        return None if value is None else Decimal(value).scaleb(-2)


class Base(DeclarativeBase):
    pass


class InvoiceRow(Base):
    __tablename__ = "invoices"

    number: Mapped[str] = mapped_column(primary_key=True)
    customer: Mapped[str]
    total: Mapped[Decimal] = mapped_column(Cents)
    paid: Mapped[Decimal] = mapped_column(Cents)


class AttachmentRow(Base):
    __tablename__ = "attachments"

    invoice: Mapped[str] = mapped_column(ForeignKey(InvoiceRow.number), primary_key=True)
    name: Mapped[str]
    media_type: Mapped[str]
    stored_as: Mapped[str]


class PaymentRow(Base):
    __tablename__ = "payments"

    reference: Mapped[str] = mapped_column(primary_key=True)
    invoice: Mapped[str] = mapped_column(ForeignKey(InvoiceRow.number))
    amount: Mapped[Decimal] = mapped_column(Cents)
