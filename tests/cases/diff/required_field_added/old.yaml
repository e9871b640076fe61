capsmith: 1
service:
  name: shop
  version: 1.0.0
  summary: Sell books.
errors:
  gone: {status: 404}
types:
  Item:
    fields:
      id: uuid
  Book: {extends: Item}
  Pen: {extends: Item}
capabilities:
  books.get:
    summary: Get a book.
    access: public
    input: Book
    output: Book
    errors: [gone]
  pens.get: {summary: Another., access: public, output: Pen}
