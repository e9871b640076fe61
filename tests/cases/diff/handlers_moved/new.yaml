capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
  handlers: shop.logic
capabilities:
  books.get:
    summary: Get a book.
    access: public
