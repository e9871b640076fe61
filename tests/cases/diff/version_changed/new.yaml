capsmith: 1
service:
  name: shop
  version: 1.10
  summary: Sell books.
capabilities:
  books.get:
    summary: Get a book.
    access: public
