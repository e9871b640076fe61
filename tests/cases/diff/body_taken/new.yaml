capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
types:
  Book:
    open: true
    fields: {content: {type: optional json, in: body}}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: Book
