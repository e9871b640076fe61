capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
  handlers: shop.handlers
capabilities:
  books.get:
    summary: Get a book.
    access: public
