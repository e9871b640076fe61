capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
  tenant: required
capabilities:
  books.get:
    summary: Get a book.
    access: authenticated
