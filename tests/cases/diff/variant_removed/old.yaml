capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Card: {fields: {number: string}}
  Cash: {fields: {}}
  Payment: {tag: method, union: {card: Card, cash: Cash}}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: {payment: Payment}
