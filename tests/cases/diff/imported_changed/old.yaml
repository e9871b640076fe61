capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Book:
    open: true
    fields: {}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: Book
