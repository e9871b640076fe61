capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
  auth: {header: X-API-Key}
capabilities:
  books.get:
    summary: Get a book.
    access: public
